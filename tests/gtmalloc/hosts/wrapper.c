/* A preloaded library that allocates in its open, read and mmap, as tracers and sandboxes do. It
 * also holds a lock of its own across fork, which its wrappers allocate under. */
#include "check.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void start(void) {
    pthread_atfork(lock, unlock, unlock);
}

/* An allocator that came back here from inside would wait for ever. */
static void *allocate_and_find(const char *name) {
    lock();
    for (size_t size = 10; size < 200 * MIB; size *= 10) free(malloc(size));
    unlock();
    CHECK(write(STDERR_FILENO, "wrapped\n", 8) == 8);
    return dlsym(RTLD_NEXT, name);
}

#define NEXT(name) ((__typeof__(&(name)))allocate_and_find(#name))

int open(const char *path, int flags, ...) {
    va_list list;
    va_start(list, flags);
    mode_t mode = va_arg(list, mode_t);
    va_end(list);
    return NEXT(open)(path, flags, mode);
}

ssize_t read(int fd, void *buffer, size_t size) {
    return NEXT(read)(fd, buffer, size);
}

void *mmap(void *start, size_t bytes, int protection, int flags, int fd, off_t offset) {
    return NEXT(mmap)(start, bytes, protection, flags, fd, offset);
}

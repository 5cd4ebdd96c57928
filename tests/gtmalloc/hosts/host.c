/* A C program that is not linked to gtmalloc, and loads libraries.
 *
 *   host plugin FILE [ARG]    runs FILE's plugin_main, outside the global scope
 *   host foreign VERSION      frees and resizes blocks of glibc's malloc, found by its version
 *   host unload FILE          loads and closes gtmalloc while threads run, then ends them
 */
#include "check.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>

static void *load(const char *file, int flags) {
    void *library = dlopen(file, RTLD_NOW | flags);
    if (!library) fprintf(stderr, "%s\n", dlerror());
    CHECK(library);
    return library;
}

static void *find(void *library, const char *name) {
    void *symbol = dlsym(library, name);
    CHECK(symbol);
    return symbol;
}

static void adopt_foreign_blocks(const char *version) {
    void *(*allocate)(size_t) = (void *(*)(size_t))dlvsym(RTLD_DEFAULT, "malloc", version);
    struct mallinfo2 (*glibc_info)(void) =
        (struct mallinfo2(*)(void))dlvsym(RTLD_DEFAULT, "mallinfo2", "GLIBC_2.33");
    CHECK(allocate && glibc_info && allocate != malloc);
    load("libm.so.6", 0); /* From here on, libc's table names our functions. */
    for (size_t size = 1; size < 100 * MIB; size *= 3) {
        char *block = allocate(size), *other = allocate(size);
        CHECK(malloc_usable_size(block) >= size);
        block[0] = block[size - 1] = 7;
        CHECK(size < MIB || glibc_info().uordblks + glibc_info().hblkhd > 2 * size);
        block = realloc(block, 2 * size);
        CHECK(block[0] == 7 && block[size - 1] == 7);
        errno = EDOM;
        free(block);
        free(other);
        CHECK(errno == EDOM && glibc_info().uordblks + glibc_info().hblkhd < 64 * KIB);
    }
}

enum { THREADS = 4 };

static pthread_barrier_t step;
static void *(*its_malloc)(size_t);
static void (*its_free)(void *);

static void *use_between_load_and_close(void *unused) {
    pthread_barrier_wait(&step);
    /* Enough calls for a cache, which a destructor in the library parks when the thread ends. */
    for (size_t size = 1; size < 5000; size++) its_free(memset(its_malloc(size), 1, size));
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return unused;
}

static void load_and_close(const char *file) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&step, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, use_between_load_and_close, NULL) == 0);
    void *library = load(file, RTLD_LOCAL);
    its_malloc = (void *(*)(size_t))find(library, "gt_malloc");
    its_free = (void (*)(void *))find(library, "gt_free");
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    CHECK(dlclose(library) == 0);
    pthread_barrier_wait(&step);
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

int main(int argc, char **argv) {
    CHECK(argc >= 3);
    if (strcmp(argv[1], "plugin") == 0) {
        void *entry = find(load(argv[2], RTLD_LOCAL), "plugin_main");
        return ((int (*)(int, char **))entry)(argc - 2, argv + 2);
    }
    if (strcmp(argv[1], "foreign") == 0)
        adopt_foreign_blocks(argv[2]);
    else
        for (int round = 0; round < 3; round++) load_and_close(argv[2]);
    return 0;
}

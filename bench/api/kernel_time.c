/* The program's definitions outrank libc's. gtmalloc calls syscall, and mimalloc the other two. */
#include "kernel_time.h"

#include "timing.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static double seconds;

double kernel_seconds(void) {
    return seconds;
}

long syscall(long number, ...) {
    static long (*next)(long, ...);
    if (!next) next = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long arguments[6];
    va_list list;
    va_start(list, number);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is just above
    for (int i = 0; i < 6; i++) arguments[i] = va_arg(list, long);
    va_end(list);
    double start = seconds_now();
    long result = next(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                       arguments[5]);
    if (number == SYS_madvise || number == SYS_munmap) seconds += seconds_now() - start;
    return result;
}

int madvise(void *start, size_t bytes, int advice) {
    return (int)syscall(SYS_madvise, start, bytes, (long)advice, 0L, 0L, 0L);
}

int munmap(void *start, size_t bytes) {
    return (int)syscall(SYS_munmap, start, bytes, 0L, 0L, 0L, 0L);
}

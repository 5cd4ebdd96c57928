/* The allocator reaches the kernel through syscall(). A program that includes this replaces that
 * function, and sees each call in its own on_kernel_call. */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct kernel_call {
    long number;
    void *start;
    size_t bytes;
    long third, fourth;
};

static long on_kernel_call(struct kernel_call call);

static bool is_mapped(char *address) {
    return msync(address - (size_t)address % (size_t)getpagesize(), 1, MS_ASYNC) == 0;
}

/* Makes a call on memory for real, and refuses most others. */
static long pass_to_kernel(struct kernel_call call) {
    switch (call.number) {
    case SYS_mmap:
        return (long)mmap(call.start, call.bytes, (int)call.third, (int)call.fourth, -1, 0);
    case SYS_mremap:
        return (long)mremap(call.start, call.bytes, (size_t)call.third, (int)call.fourth);
    case SYS_munmap:
        return munmap(call.start, call.bytes);
    case SYS_madvise:
        return madvise(call.start, call.bytes, (int)call.third);
    case SYS_futex: /* With one thread, only the test for a filled page: see os_look_at_word. */
        if (is_mapped(call.start) && !*(int *)call.start) return 0;
        errno = is_mapped(call.start) ? EAGAIN : EFAULT;
        return -1;
    default:
        errno = ENOSYS;
        return -1;
    }
}

long syscall(long number, ...) { // NOLINT(misc-definitions-in-headers): one file includes it
    struct kernel_call call = {.number = number};
    va_list list;
    va_start(list, number);
    call.start = va_arg(list, void *);
    call.bytes = va_arg(list, size_t);
    call.third = va_arg(list, long);
    call.fourth = va_arg(list, long);
    va_end(list);
    return on_kernel_call(call);
}

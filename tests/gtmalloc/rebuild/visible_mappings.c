/* ThreadSanitizer forgets the accesses to a range only when it sees libc's mmap or munmap, and it
 * does not see mremap at all. This sends the allocator's raw calls that way. */
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

long __real_syscall(long call, ...);
long __wrap_syscall(long call, ...);

static void *grow_by_copying(void *start, size_t bytes, size_t new_bytes) {
    void *moved = mmap(NULL, new_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (moved == MAP_FAILED) return moved;
    memcpy(moved, start, bytes);
    munmap(start, bytes);
    return moved;
}

long __wrap_syscall(long call, ...) {
    va_list list;
    va_start(list, call);
    void *start = va_arg(list, void *);
    size_t bytes = va_arg(list, size_t);
    long third = va_arg(list, long), fourth = va_arg(list, long);
    va_end(list);
    if (call == SYS_mmap) return (long)mmap(start, bytes, (int)third, (int)fourth, -1, 0);
    if (call == SYS_munmap) return munmap(start, bytes);
    /* A page that is taken keeps its address too, so the sanitizer need not know. */
    if (call == SYS_mremap && !(fourth & MREMAP_DONTUNMAP))
        return (long)grow_by_copying(start, bytes, (size_t)third);
    return __real_syscall(call, start, bytes, third, fourth, 0L, 0L);
}

/* A private program break. The real one is left alone: the program or libc may be using it. */
#include "classic.h"

#include <sys/mman.h>

enum { STEP = 1 << 16 }; /* a multiple of every page size */

static char *start;
static size_t used, writable, reserved; /* used <= writable <= reserved */

/* Settles for less where address space is limited. */
static void reserve(void) {
    for (size_t size = HEAP_LIMIT; !start && size >= STEP; size /= 2) {
        void *range = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (range == MAP_FAILED) continue;
        start = range;
        reserved = size;
    }
}

char *heap_extend(size_t bytes) {
    reserve();
    if (bytes > reserved - used) return NULL;
    if (used + bytes > writable) {
        size_t more = round_up(used + bytes - writable, STEP);
        if (mprotect(start + writable, more, PROT_READ | PROT_WRITE)) return NULL;
        writable += more;
    }
    used += bytes;
    return start + used - bytes;
}

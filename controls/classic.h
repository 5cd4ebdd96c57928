/* The classic allocators: four old designs, written afresh from their descriptions. None is the
 * original code. They are controls with known faults, and are not for real use.
 *
 * Each design is one file that defines these three functions. entries.c makes a malloc of them: it
 * holds one lock around every call, and adds alignment, calloc and realloc.
 */
#ifndef CLASSIC_H
#define CLASSIC_H

#include <stddef.h>

enum { ALIGNMENT = 16, PAGE = 4096 }; /* PAGE is the designs' unit, and need not be the kernel's */

/* A block of at least `size` bytes, on an ALIGNMENT boundary, or NULL. 0 < size < 4 * HEAP_LIMIT.
 */
void *classic_alloc(size_t size);
void classic_free(void *block);
size_t classic_usable_size(void *block);

/* Like sbrk, which these designs were made for: adds `bytes` to the end of one contiguous heap and
 * returns the old end, or NULL. The heap starts on a PAGE boundary, and never shrinks. */
char *heap_extend(size_t bytes);

/* The most that the heap can ever hold. */
#define HEAP_LIMIT ((size_t)1 << 35)

static inline size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

#endif

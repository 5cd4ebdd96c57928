/* The three ranges of block size.
 *
 * Small blocks have classes 16 bytes apart and no header, so they fit at least as closely as
 * glibc's. Above that, classes would waste 10 to 20% on sizes such as a page plus a header, so
 * medium blocks are cut to size. Large blocks take whole units.
 */
#pragma once

#include "base/common.h"

enum {
    CLASS_STEP = MIN_ALIGNMENT,
    SMALL_MAX = 1 << 10,
    LAST_CLASS = SMALL_MAX / CLASS_STEP, /* Classes count from 1. */
    MEDIUM_MAX = 128 << 10,
    /* Up to here, large blocks that will be filled are cut to size too: in resident memory, their
     * rounding to units would be a real loss. */
    FITTED_MAX = 1 << 20,
};

/* More than the address space holds, and small enough that no rounding can wrap. */
#define SIZE_BEYOND_HOPE ((size_t)1 << 48)

/* The class of a size up to SMALL_MAX. Size 0 gives 0, which is no class. */
static inline size_t class_of(size_t size) {
    return (size + CLASS_STEP - 1) / CLASS_STEP;
}

static inline size_t class_size(size_t size_class) {
    return size_class * CLASS_STEP;
}

/* Callers rely on a block being aligned to each power of two that divides its class's size. */
static inline size_t natural_alignment(size_t size) {
    return size & -size;
}

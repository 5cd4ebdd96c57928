/* libc's allocation functions, over whichever classic design this is linked with. */
#include "classic.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(lock, unlock, unlock);
}

/* The designs know one alignment. A block with more is cut from a larger one, and noted in a table
 * that every free consults. The note lies at the start of the larger block. */
struct cut {
    struct cut *next;
    char *block;
};

enum { CUT_LISTS = 1021 };
static struct cut *cuts[CUT_LISTS];

/* The link that points to the block's note, or to NULL if it has none. */
static struct cut **find_cut(const void *block) {
    struct cut **link = &cuts[(uintptr_t)block % CUT_LISTS];
    while (*link && (*link)->block != block) link = &(*link)->next;
    return link;
}

static void *cut_aligned(size_t alignment, size_t size) {
    struct cut *cut = classic_alloc(sizeof *cut + alignment + size);
    if (!cut) return NULL;
    char *first = (char *)(cut + 1);
    *cut = (struct cut){.block = first + (-(uintptr_t)first & (alignment - 1))};
    *find_cut(cut->block) = cut;
    return cut->block;
}

/* `alignment` is a power of two. */
static void *allocate(size_t alignment, size_t size) {
    void *block = NULL;
    if (size == 0) size = 1;
    if (size <= HEAP_LIMIT && alignment <= HEAP_LIMIT) {
        lock();
        block = alignment <= ALIGNMENT ? classic_alloc(size) : cut_aligned(alignment, size);
        unlock();
    }
    if (!block) errno = ENOMEM;
    return block;
}

static void release(void *block) {
    if (!block) return;
    lock();
    struct cut **link = find_cut(block), *cut = *link;
    if (cut) *link = cut->next;
    classic_free(cut ? cut : block);
    unlock();
}

static size_t usable_size(void *block) {
    if (!block) return 0;
    lock();
    struct cut *cut = *find_cut(block);
    size_t size = cut ? classic_usable_size(cut) - (size_t)(cut->block - (char *)cut)
                      : classic_usable_size(block);
    unlock();
    return size;
}

static bool is_power_of_two(size_t number) {
    return number && !(number & (number - 1));
}

EXPORT void *malloc(size_t size) {
    return allocate(ALIGNMENT, size);
}

EXPORT void free(void *block) {
    release(block);
}

EXPORT size_t malloc_usable_size(void *block) {
    return usable_size(block);
}

EXPORT void *calloc(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) bytes = SIZE_MAX;
    void *block = allocate(ALIGNMENT, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

EXPORT void *realloc(void *block, size_t size) {
    size_t usable = usable_size(block);
    if (block && size == 0) {
        release(block);
        return NULL;
    }
    if (block && size <= usable) return block;
    void *moved = allocate(ALIGNMENT, size);
    if (!moved || !block) return moved;
    memcpy(moved, block, usable);
    release(block);
    return moved;
}

EXPORT void *memalign(size_t alignment, size_t size) {
    size_t power = ALIGNMENT;
    while (power < alignment && power <= HEAP_LIMIT) power *= 2;
    return allocate(power, size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    if (is_power_of_two(alignment)) return allocate(alignment, size);
    errno = EINVAL;
    return NULL;
}

EXPORT int posix_memalign(void **result, size_t alignment, size_t size) {
    if (!is_power_of_two(alignment) || alignment < sizeof(void *)) return EINVAL;
    void *block = allocate(alignment, size);
    if (!block) return ENOMEM;
    *result = block;
    return 0;
}

EXPORT void *valloc(size_t size) {
    return allocate(getpagesize(), size);
}

EXPORT void *pvalloc(size_t size) {
    return allocate(getpagesize(), size <= HEAP_LIMIT ? round_up(size, getpagesize()) : size);
}

/* libc's allocation functions, over whichever classic design this is linked with. */
#include "classic.h"

#include "entry/define.h"

#include <malloc.h>
#include <pthread.h>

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

/* `alignment` is a power of two, or 0. */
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

static void *resize(void *block, size_t size) {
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

ENTRY_INLINE void *entry_serve(struct entry_call call) {
    if (call.action == ENTRY_RESIZE) return resize(call.block, call.size);
    if (call.action == ENTRY_RELEASE) {
        release(call.block);
        return NULL;
    }
    void *block = allocate(call.alignment, call.size);
    return block && call.zeroed ? memset(block, 0, call.size) : block;
}

ENTRY_BASIC_FUNCTIONS(ENTRY_DEFINE)
ENTRY_ALIASES(ENTRY_DEFINE_ALIAS)

ENTRY_EXPORT size_t malloc_usable_size(void *block) {
    return usable_size(block);
}

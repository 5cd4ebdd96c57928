#include "alloc/foreign.h"

#include "alloc/bypass.h"
#include "arena/buffer.h"
#include "base/os.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>

/* A static program has no other malloc, and need not link the loader for this. */
#pragma weak dlsym

static _Alignas(GRAIN) char reserve_memory[64 << 10] BULKY;

static struct {
    struct lock lock;
    struct buffer buffer;
} reserve;

static THREAD_LOCAL bool reserve_is_open;

void foreign_open_reserve(bool open) {
    reserve_is_open = open;
}

void *foreign_alloc_from_reserve(size_t size, size_t alignment) {
    if (!reserve_is_open) return NULL;
    lock_acquire(&reserve.lock);
    if (!reserve.buffer.first) buffer_init(&reserve.buffer, reserve_memory, sizeof reserve_memory);
    void *block = buffer_alloc(&reserve.buffer, size, alignment);
    lock_release(&reserve.lock);
    return block;
}

static bool is_in_reserve(const void *block) {
    return (uintptr_t)block - (uintptr_t)reserve_memory < sizeof reserve_memory;
}

/* Caches of answers that are the same for every thread, so they need no ordering. */
static void *_Atomic next_free, *_Atomic next_usable_size;

void foreign_find_next_malloc(void) {
    if (!dlsym) return;
    atomic_compare_exchange_strong(&next_usable_size, &(void *){NULL},
                                   dlsym(RTLD_NEXT, "malloc_usable_size"));
    atomic_compare_exchange_strong(&next_free, &(void *){NULL}, dlsym(RTLD_NEXT, "free"));
}

static void *next_malloc_function(const void *block, void *_Atomic *known) {
    /* A big block of ours that is freed twice has been unmapped. */
    if ((uintptr_t)block % MIN_ALIGNMENT || os_is_unmapped(block)) die_not_a_block(block);
    if (!load_relaxed(known)) foreign_find_next_malloc();
    if (!load_relaxed(known)) die_not_a_block(block);
    return load_relaxed(known);
}

void foreign_free(void *block) {
    if (is_in_reserve(block)) {
        lock_acquire(&reserve.lock);
        buffer_free(&reserve.buffer, block);
        lock_release(&reserve.lock);
        return;
    }
    if (bypass_usable_size(block)) {
        bypass_unmap(block);
        return;
    }
    int saved = errno;
    ((void (*)(void *))next_malloc_function(block, &next_free))(block);
    errno = saved;
}

size_t foreign_usable_size(const void *block) {
    if (is_in_reserve(block)) return chunk_usable(chunk_of(block));
    size_t bypassed = bypass_usable_size(block);
    if (bypassed) return bypassed;
    return ((size_t(*)(const void *))next_malloc_function(block, &next_usable_size))(block);
}

void foreign_at_fork(enum fork_step step) {
    lock_at_fork(&reserve.lock, step);
}

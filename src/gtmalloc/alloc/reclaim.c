#include "alloc/reclaim.h"

#include "arena/block.h"
#include "arena/tenancy.h"
#include "thread/thread.h"

#include <errno.h>

/* A program that trims after each request would fault this much in again each time. */
#define KEPT_IN_CONSTANT_REUSE (256 * KIB)

enum { TRIMS_TO_SHOW_REUSE = 8 };

struct handler {
    void (*call)(size_t size, void *context);
    void *context;
};

static struct lock handler_lock;
static struct handler handler;

static THREAD_LOCAL bool in_handler;

static bool release_free(struct arena *arena, void *unused) {
    (void)unused;
    block_release_free(arena);
    return true;
}

static bool trim(struct arena *arena, void *released) {
    *(bool *)released |= block_trim(arena);
    return true;
}

static bool add_freed(struct arena *arena, void *bytes) {
    *(size_t *)bytes += block_freed_since_trim(arena);
    return true;
}

/* The most that has become free since everything was last given back. */
static size_t freed_since_trim(void) {
    size_t bytes = thread_cached_bytes() + load_relaxed(&page_hints.longest_cached);
    if (bytes <= KEPT_IN_CONSTANT_REUSE) arena_for_each(add_freed, &bytes);
    return bytes;
}

bool reclaim_all(void) {
    static _Atomic int little_trims;
    bool is_little = freed_since_trim() <= KEPT_IN_CONSTANT_REUSE, released = false;
    int count = load_relaxed(&little_trims);
    if (is_little && count == TRIMS_TO_SHOW_REUSE) return false;
    if (is_little) store_relaxed(&little_trims, count + 1);
    thread_flush_caches();
    arena_for_each(trim, &released);
    return pages_release_cached(false) || released;
}

void reclaim_for_growth(void) {
    size_t growth = atomic_exchange_explicit(&page_hints.growth, 0, memory_order_relaxed);
    if (!growth || lock_all_held) return;
    thread_flush_large();
    thread_flush_stale();
    size_t out = 0, count = tenancy_count();
    struct tidying tidying = {growth, count, .trusts_idleness = !takeback_is_resting()};
    for (size_t i = 0; i < count; i++) {
        struct arena *arena = tenancy_arena(i);
        if (!arena || !lock_acquire_if_free(&arena->lock)) continue;
        block_tidy(arena, tidying);
        out += arena_out_without_large(arena);
        arena_unlock(arena);
    }
    thread_flush_idle(out);
}

void reclaim_debt(void) {
    if (instalment_is_spent() || lock_all_held || !atomic_exchange(&page_hints.has_debt, false))
        return;
    pages_pay_debt();
    for (size_t i = 0; i < tenancy_count(); i++) {
        struct arena *arena = tenancy_arena(i);
        /* One that is busy keeps its debt until the heap next grows. */
        if (!arena || !lock_acquire_if_free(&arena->lock)) continue;
        block_pay_debt(arena);
        arena_unlock(arena);
    }
}

static bool call_handler(size_t size) {
    lock_acquire(&handler_lock);
    struct handler current = handler;
    lock_release(&handler_lock);
    if (!current.call || in_handler) return false;
    int saved = errno;
    in_handler = true;
    current.call(size, current.context);
    in_handler = false;
    errno = saved;
    return true;
}

bool reclaim_for_retry(size_t size, int attempt) {
    if (size >= SIZE_BEYOND_HOPE || attempt > 1) return false;
    if (attempt == 1 && !call_handler(size)) return false;
    /* Only whole units make room, under a limit or in the address space. */
    thread_flush_caches();
    arena_for_each(release_free, NULL);
    pages_release_cached(true);
    return true;
}

void reclaim_set_handler(void (*call)(size_t size, void *context), void *context) {
    lock_acquire(&handler_lock);
    handler = (struct handler){call, context};
    lock_release(&handler_lock);
}

void reclaim_at_fork(enum fork_step step) {
    lock_at_fork(&handler_lock, step);
}

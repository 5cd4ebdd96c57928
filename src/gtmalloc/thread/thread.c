#include "thread/thread.h"

#include "arena/block.h"
#include "base/meta.h"

#include <errno.h>
#include <pthread.h>

enum {
    /* A cache costs a page for each class that it uses, which fewer calls would not repay. */
    CALLS_TO_EARN_CACHE = 48,
    /* Parked caches past this many are emptied first. */
    MOST_PARKED_WHOLE = 4,
    BUCKET_BITS = 8,
};

/* All but `cache` and `arena` is under the registry's lock. Never freed, since blocks outlive their
 * threads. */
struct seat {
    struct cache cache;
    struct seat *next;           /* In the list of all seats. */
    struct seat *next_in_state;  /* In its thread's bucket, or in a list of parked seats. */
    struct cache *const *holder; /* Its thread's `thread_cache`; NULL while parked. */
    struct arena arena;          /* Last, away from the stacks: other threads write here. */
};

const struct cache no_cache;
THREAD_LOCAL struct cache *thread_cache = (struct cache *)&no_cache;

static THREAD_LOCAL struct {
    uint8_t calls;
    bool has_ended;
} this_thread;

static struct {
    struct lock lock;
    struct seat *all, *parked_whole, *parked_empty;
    _Atomic size_t parked_whole_count; /* Read without the lock, as a hint only. */
    bool has_key, watching;
    pthread_key_t key;
    struct seat *held[1 << BUCKET_BITS];
} registry;

static struct seat **slot_of(struct cache *const *holder) {
    struct seat **slot = &registry.held[hash_address(holder, BUCKET_BITS)];
    while (*slot && (*slot)->holder != holder) slot = &(*slot)->next_in_state;
    return slot;
}

static void push(struct seat **list, struct seat *seat) {
    seat->next_in_state = *list;
    *list = seat;
}

static struct seat *pop(struct seat **list) {
    struct seat *seat = *list;
    if (seat) *list = seat->next_in_state;
    return seat;
}

static void count_parked_whole(int change) {
    size_t count = load_relaxed(&registry.parked_whole_count);
    store_relaxed(&registry.parked_whole_count, count + (size_t)change);
}

static void vacate(struct seat *seat, bool whole) {
    pop(slot_of(seat->holder));
    seat->holder = NULL;
    push(whole ? &registry.parked_whole : &registry.parked_empty, seat);
    count_parked_whole(whole);
}

static void empty_out(struct seat *seat) {
    cache_flush(&seat->cache);
    lock_acquire(&seat->arena.lock);
    block_release_free(&seat->arena);
    lock_release(&seat->arena.lock);
}

static void on_thread_end(void *value) {
    this_thread.has_ended = true;
    /* glibc leaves a value that was set after the destructors to the stack's next thread. */
    if (value != thread_cache) return;
    struct seat *seat = container_of(value, struct seat, cache);
    thread_cache = (struct cache *)&no_cache;
    own_arena = NULL;
    lock_acquire(&registry.lock);
    bool whole = load_relaxed(&registry.parked_whole_count) < MOST_PARKED_WHOLE;
    if (!whole) {
        lock_release(&registry.lock);
        empty_out(seat);
        lock_acquire(&registry.lock);
    }
    vacate(seat, whole);
    lock_release(&registry.lock);
}

static void make_key(void) {
    if (!registry.has_key) registry.has_key = pthread_key_create(&registry.key, on_thread_end) == 0;
}

void thread_prepare(void) {
    lock_acquire(&registry.lock);
    make_key();
    lock_release(&registry.lock);
}

static struct seat *new_seat(void) {
    struct seat *seat = meta_alloc(sizeof *seat);
    if (!seat) return NULL;
    cache_reset(&seat->cache);
    store_relaxed(&seat->cache.fast_max, registry.watching ? 0 : SMALL_MAX);
    seat->cache.arena = &seat->arena;
    arena_register(&seat->arena, ARENA_THREAD);
    seat->next = registry.all;
    registry.all = seat;
    return seat;
}

static struct seat *find_seat(void) {
    /* A thread that got its cache in its last round of destructors never parked it. Whoever has its
     * thread-local storage now knows that it has ended. */
    struct seat **slot = slot_of(&thread_cache);
    if (*slot) return *slot;
    struct seat *seat = pop(&registry.parked_whole);
    if (seat) count_parked_whole(-1);
    if (!seat) seat = pop(&registry.parked_empty);
    if (!seat) seat = new_seat();
    if (!seat) return NULL;
    seat->holder = &thread_cache;
    push(slot, seat);
    return seat;
}

bool thread_earn_cache(bool allocating) {
    if (this_thread.has_ended) return false;
    /* A parked cache is already paid for. Frees do not claim one: libc makes a few after the
     * destructors have run. */
    bool can_inherit = allocating && load_relaxed(&registry.parked_whole_count);
    if (!can_inherit && !process_has_one_thread() && ++this_thread.calls < CALLS_TO_EARN_CACHE)
        return false;
    this_thread.calls = 0;
    lock_acquire(&registry.lock);
    make_key();
    struct seat *seat = find_seat();
    bool has_key = registry.has_key;
    lock_release(&registry.lock);
    if (!seat) return false;
    thread_cache = &seat->cache;
    own_arena = &seat->arena;
    int saved = errno;
    /* Last, and with no lock held: it may allocate. Should it fail, find_seat recovers the seat. */
    if (has_key) pthread_setspecific(registry.key, &seat->cache);
    errno = saved;
    return true;
}

void thread_watch_allocations(void) {
    lock_acquire(&registry.lock);
    registry.watching = true;
    for (struct seat *seat = registry.all; seat; seat = seat->next)
        store_relaxed(&seat->cache.fast_max, 0);
    lock_release(&registry.lock);
}

void thread_flush_idle_caches(void) {
    if (thread_has_cache()) cache_flush(thread_cache);
    lock_acquire(&registry.lock);
    for (struct seat *seat; (seat = pop(&registry.parked_whole)); count_parked_whole(-1)) {
        cache_flush(&seat->cache);
        push(&registry.parked_empty, seat);
    }
    lock_release(&registry.lock);
}

void thread_for_each_cache(void (*visit)(struct cache *cache, void *context), void *context) {
    lock_acquire(&registry.lock);
    for (struct seat *seat = registry.all; seat; seat = seat->next) visit(&seat->cache, context);
    lock_release(&registry.lock);
}

void thread_at_fork(enum fork_step step) {
    lock_at_fork(&registry.lock, step);
}

/* Their stacks may be half updated, so those blocks are lost. Their arenas were locked, and are
 * sound. */
void thread_forget_others(void) {
    for (struct seat *seat = registry.all; seat; seat = seat->next) {
        if (!seat->holder || &seat->cache == thread_cache) continue;
        cache_reset(&seat->cache);
        vacate(seat, false);
    }
}

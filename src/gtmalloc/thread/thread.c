#include "thread/thread.h"

#include "arena/tenancy.h"
#include "base/meta.h"
#include "base/os.h"
#include "thread/depot.h"

#include <errno.h>
#include <pthread.h>

enum {
    /* A cache costs a page for each class that it uses, which fewer calls would not repay. */
    CALLS_TO_EARN_CACHE = 48,
    BUCKET_BITS = 8,
};

const struct cache no_cache;
static struct gate no_gate;
THREAD_LOCAL struct this_thread this_thread = {&no_gate, (struct cache *)&no_cache};

static THREAD_LOCAL struct {
    uint8_t calls;
    bool has_ended;
} progress;

/* Under the lock of `seats`, but for the two atomics, which are also read without it. */
static struct {
    struct seat *_Atomic parked;
    _Atomic bool is_watching;
    bool has_key;
    pthread_key_t key;
    struct gate *next_gate, *end_of_gates;
    struct seat *held[1 << BUCKET_BITS];
} registry;

static struct seat **slot_of(const void *holder) {
    struct seat **slot = &registry.held[hash_address(holder, BUCKET_BITS)];
    while (*slot && (*slot)->holder != holder) slot = &(*slot)->next_in_state;
    return slot;
}

static void park(struct seat *seat) {
    *slot_of(seat->holder) = seat->next_in_state;
    seat->holder = NULL;
    seat->next_in_state = load_relaxed(&registry.parked);
    store_relaxed(&registry.parked, seat);
}

static void on_thread_end(void *value) {
    progress.has_ended = true;
    /* glibc leaves a value that was set after the destructors to the stack's next thread. */
    if (value != this_thread.cache) return;
    this_thread = (struct this_thread){&no_gate, (struct cache *)&no_cache};
    lock_acquire(&seats.lock);
    park(seat_of(value));
    lock_release(&seats.lock);
}

static void make_key(void) {
    if (!registry.has_key) registry.has_key = pthread_key_create(&registry.key, on_thread_end) == 0;
}

void thread_prepare(void) {
    lock_acquire(&seats.lock);
    make_key();
    lock_release(&seats.lock);
}

static struct seat *new_seat(void) {
    if (registry.next_gate == registry.end_of_gates) {
        char *page = os_map(os_page_size(), 1);
        if (!page) return NULL;
        registry.next_gate = (struct gate *)page;
        registry.end_of_gates = (struct gate *)(page + os_page_size());
    }
    struct seat *seat = meta_alloc(sizeof *seat);
    if (!seat) return NULL;
    cache_init(&seat->cache, registry.next_gate++);
    seat->next = seats.all;
    seats.all = seat;
    return seat;
}

static struct seat *find_seat(void) {
    /* A thread that got its cache in its last round of destructors never parked it. Whoever has its
     * thread-local storage now knows that it has ended. */
    struct seat **slot = slot_of(&this_thread);
    if (*slot) return *slot;
    struct seat *seat = load_relaxed(&registry.parked);
    if (seat) store_relaxed(&registry.parked, seat->next_in_state);
    if (!seat) seat = new_seat();
    if (!seat) return NULL;
    seat->holder = &this_thread;
    seat->next_in_state = NULL;
    return *slot = seat;
}

void thread_open_gate(void) {
    struct seat *seat = seat_of(this_thread.cache);
    struct gate *gate = this_thread.gate;
    lock_acquire_local(&seat->lock);
    seat->is_closed = false;
    takeback_note_return(seat);
    gate_enter(gate);
    /* In this order, so that a swap of the page between them leaves the gate to be opened again. */
    store_relaxed(&gate->open, UINT32_MAX);
    atomic_signal_fence(memory_order_seq_cst);
    bool is_watched = load_relaxed(&registry.is_watching);
    store_relaxed(&gate->fast_max, is_watched ? 0 : cache_fast_max(&seat->cache));
    lock_release(&seat->lock);
}

bool thread_earn_cache(bool allocating) {
    if (progress.has_ended) return false;
    /* A parked cache is already paid for. Frees do not claim one: libc makes a few after the
     * destructors have run. */
    bool can_inherit = allocating && load_relaxed(&registry.parked);
    if (!can_inherit && !process_has_one_thread() && ++progress.calls < CALLS_TO_EARN_CACHE)
        return false;
    progress.calls = 0;
    lock_acquire(&seats.lock);
    make_key();
    struct seat *seat = find_seat();
    bool has_key = registry.has_key;
    lock_release(&seats.lock);
    if (!seat) return false;
    this_thread = (struct this_thread){seat->cache.gate, &seat->cache};
    int saved = errno;
    /* Last, and with no lock held: it may allocate. Should it fail, find_seat recovers the seat. */
    if (has_key) pthread_setspecific(registry.key, &seat->cache);
    errno = saved;
    return true;
}

void thread_charge_and_leave(struct cache *cache) {
    bool is_over_budget = takeback_charge(cache);
    gate_leave(cache->gate);
    if (is_over_budget) takeback_idle(cache);
}

void thread_watch_allocations(void) {
    lock_acquire(&seats.lock);
    store_relaxed(&registry.is_watching, true);
    for (struct seat *seat = seats.all; seat; seat = seat->next) {
        lock_acquire_local(&seat->lock);
        store_relaxed(&seat->cache.gate->fast_max, 0);
        lock_release(&seat->lock);
    }
    lock_release(&seats.lock);
}

void thread_flush_caches(void) {
    if (thread_has_cache()) {
        struct cache *cache = thread_enter_cache();
        cache_flush(cache);
        takeback_credit(cache);
        thread_leave_cache(cache);
    }
    takeback_all(this_thread.cache);
    depot_flush();
}

void thread_flush_large(void) {
    if (!load_relaxed(&this_thread.cache->large.bytes)) return;
    struct cache *cache = thread_enter_cache();
    large_cache_flush(&cache->large);
    thread_leave_cache(cache);
}

void thread_flush_stale(void) {
    if (!thread_has_cache()) return;
    struct cache *cache = thread_enter_cache();
    cache_review(cache);
    bool lacks_room = takeback_review(cache);
    thread_leave_cache(cache);
    if (lacks_room) takeback_for_room(cache, load_relaxed(&registry.parked) != NULL);
}

void thread_flush_idle(size_t out) {
    size_t own_charge = 0;
    if (thread_has_cache()) {
        struct cache *cache = thread_enter_cache();
        own_charge = cache->charged;
        thread_leave_cache(cache);
    }
    takeback_for_growth(this_thread.cache, own_charge, out);
    depot_flush();
}

size_t thread_cached_bytes(void) {
    if (!thread_has_cache()) return takeback_charged() + depot_bytes();
    struct cache *cache = thread_enter_cache();
    size_t bytes = excess_over(takeback_charged(), cache->charged) + cache_bytes(cache);
    thread_leave_cache(cache);
    return bytes + depot_bytes();
}

void thread_for_each_cache(void (*visit)(struct cache *cache, void *context), void *context) {
    lock_acquire(&seats.lock);
    for (struct seat *seat = seats.all; seat; seat = seat->next) visit(&seat->cache, context);
    lock_release(&seats.lock);
}

void thread_at_fork(enum fork_step step) {
    /* Another library's fork handler may have opened the gate, while releases did nothing. */
    if (step == AFTER_FORK && thread_has_cache()) lock_release(&seat_of(this_thread.cache)->lock);
    lock_at_fork(&seats.lock, step);
}

/* Their stacks may be half updated, so those blocks are lost. The arenas were locked, and are
 * sound. */
void thread_forget_others(void) {
    for (struct seat *seat = seats.all; seat; seat = seat->next) {
        if (!seat->holder || &seat->cache == this_thread.cache) continue;
        store_relaxed(&seat->lock.state, LOCK_FREE);
        cache_reset(&seat->cache);
        takeback_credit(&seat->cache);
        tenancy_end(&seat->cache.arena);
        park(seat);
    }
}

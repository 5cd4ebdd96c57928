#include "thread/takeback.h"

#include "arena/tenancy.h"
#include "base/os.h"

/* Idle caches are left alone while the sum is below this, plus 1/n of the heap. */
#define BUDGET_PER_PROCESSOR (1 * MIB)
#define HEAP_SHARE 4
/* Busy caches stop learning to keep more at this sum, plus 1/n of the heap. */
#define ROOM_PER_PROCESSOR (4 * MIB)
#define ROOM_SHARE 8
/* Past the budget, the next round comes when the sum has grown by this much, or by 1/n. */
#define LEAST_RISE (512 * KIB)
#define RISE_SHARE 8
/* When the heap grows, others' caches are left only if they hold less than this, plus 1/n of it. */
#define WORTH_TAKING (256 * KIB)
#define WORTH_TAKING_SHARE 16
/* A charge is rounded up to this, so that the shared sum is seldom written. */
#define CHARGE_STEP (32 * KIB)

/* A thread that is back this soon was only waiting for a processor. The budget then rests for a
 * while, though caches are still taken back when the heap grows. */
enum { TOO_SOON_MS = 500, REST_MS = 5000 };
/* How often busy threads that lack room look for idle caches that hold it. */
enum { SEARCH_EVERY_MS = 20 };

struct seats seats;

static _Atomic size_t sum, room_taken, live_bytes, next_round_at;
static _Atomic uint64_t rests_until, next_search_at;

static void set_room_taken(struct cache *cache, size_t bytes) {
    if (bytes == cache->room_taken) return;
    atomic_fetch_add_explicit(&room_taken, bytes - cache->room_taken, memory_order_relaxed);
    cache->room_taken = bytes;
}

static void recount_room(struct cache *cache) {
    set_room_taken(cache, round_up(cache->capacity + cache->medium.budget, CHARGE_STEP));
}

bool takeback_review(struct cache *cache) {
    recount_room(cache);
    if (takeback_has_room() || cache->room_taken == load_relaxed(&room_taken)) return false;
    uint64_t now = os_milliseconds();
    if (now < load_relaxed(&next_search_at)) return false;
    store_relaxed(&next_search_at, now + SEARCH_EVERY_MS);
    return true;
}

bool takeback_charge(struct cache *cache) {
    recount_room(cache);
    size_t more = round_up(cache_footprint(cache), CHARGE_STEP) - cache->charged;
    cache->charged += more;
    size_t total = atomic_fetch_add_explicit(&sum, more, memory_order_relaxed) + more;
    size_t budget = BUDGET_PER_PROCESSOR * os_processors();
    return total > cache->charged && total > load_relaxed(&next_round_at) &&
           total > budget + load_relaxed(&live_bytes) / HEAP_SHARE && !takeback_is_resting();
}

void takeback_note_return(struct seat *seat) {
    if (!seat->emptied_at) return;
    uint64_t now = os_milliseconds();
    if (now - seat->emptied_at < TOO_SOON_MS) store_relaxed(&rests_until, now + REST_MS);
    seat->emptied_at = 0;
}

void takeback_credit(struct cache *cache) {
    if (cache->charged) atomic_fetch_sub_explicit(&sum, cache->charged, memory_order_relaxed);
    cache->charged = 0;
    set_room_taken(cache, 0);
}

bool takeback_has_room(void) {
    return load_relaxed(&room_taken) <
           ROOM_PER_PROCESSOR * os_processors() + load_relaxed(&live_bytes) / ROOM_SHARE;
}

size_t takeback_charged(void) {
    return load_relaxed(&sum);
}

/* Needs the seat's lock. */
static bool is_idle(const struct seat *seat) {
    return !seat->holder || (seat->is_closed && seat->was_outside);
}

static void empty_if_idle(struct seat *seat) {
    lock_acquire_local(&seat->lock);
    if (is_idle(seat)) {
        if (seat->cache.charged && seat->holder) seat->emptied_at = os_milliseconds();
        if (seat->cache.charged) cache_flush(&seat->cache);
        takeback_credit(&seat->cache);
        /* A thread that comes back to another arena moves its whole heap there, block by block. */
        if (!seat->holder || !takeback_is_resting()) tenancy_end(&seat->cache.arena);
    }
    lock_release(&seat->lock);
}

static void empty_idle(const struct cache *own) {
    for (struct seat *seat = seats.all; seat; seat = seat->next)
        if (&seat->cache != own) empty_if_idle(seat);
}

static char *page_of(const struct seat *seat) {
    return align_down((char *)seat->cache.gate, os_page_size());
}

/* Closes the gates of the seats from `first` up to `end`, which share a page. */
static void close_row(struct seat *first, struct seat *end) {
    /* Before the swap: a holder that opens its gate in the new page then undoes this. */
    for (struct seat *seat = first; seat != end; seat = seat->next) {
        lock_acquire_local(&seat->lock);
        seat->is_closed = true;
        lock_release(&seat->lock);
    }
    char *page = page_of(first), *old_page = os_take_page(page);
    for (struct seat *seat = first; seat != end; seat = seat->next) {
        struct gate *gate = seat->cache.gate;
        struct gate *old = old_page ? (struct gate *)(old_page + ((char *)gate - page)) : NULL;
        int presence = old ? load_relaxed(&old->presence) : GATE_INSIDE;
        if (presence != GATE_UNVISITED) seat->was_outside = presence == GATE_OUTSIDE;
        /* Pairs with gate_leave, at the address that the holder used. */
        if (presence == GATE_OUTSIDE) atomic_load_explicit(&gate->presence, memory_order_acquire);
    }
    if (old_page) os_unmap(old_page, os_page_size());
}

static bool needs_closing(struct seat *seat) {
    lock_acquire_local(&seat->lock);
    bool is_needed = !is_idle(seat);
    lock_release(&seat->lock);
    return is_needed;
}

static void close_gates(const struct cache *own) {
    for (struct seat *first = seats.all, *end; first; first = end) {
        bool is_needed = false;
        for (end = first; end && page_of(end) == page_of(first); end = end->next)
            is_needed = is_needed || (&end->cache != own && needs_closing(end));
        if (is_needed) close_row(first, end);
    }
}

/* Whoever holds the lock is doing the same, or soon lets the next caller do it. */
static bool try_to_lock_seats(void) {
    if (lock_all_held || !lock_acquire_if_free(&seats.lock)) return false;
    lock_count_shared();
    return true;
}

void takeback_idle(const struct cache *own) {
    if (!try_to_lock_seats()) return;
    empty_idle(own);
    close_gates(own);
    size_t left = load_relaxed(&sum);
    store_relaxed(&next_round_at, left + max_size(LEAST_RISE, left / RISE_SHARE));
    lock_release(&seats.lock);
}

void takeback_for_room(const struct cache *own, bool have_any_ended) {
    if (!takeback_is_resting()) {
        takeback_idle(own);
        return;
    }
    if (!have_any_ended || !try_to_lock_seats()) return;
    for (struct seat *seat = seats.all; seat; seat = seat->next)
        if (!seat->holder) empty_if_idle(seat);
    lock_release(&seats.lock);
}

void takeback_for_growth(const struct cache *own, size_t own_charge, size_t out) {
    size_t total = load_relaxed(&sum), live = excess_over(out, total);
    store_relaxed(&live_bytes, live);
    if (excess_over(total, own_charge) > WORTH_TAKING + live / WORTH_TAKING_SHARE)
        takeback_idle(own);
}

bool takeback_is_resting(void) {
    return os_milliseconds() < load_relaxed(&rests_until);
}

void takeback_all(const struct cache *own) {
    if (lock_all_held || !load_relaxed(&sum)) return;
    lock_acquire(&seats.lock);
    close_gates(own);
    empty_idle(own);
    store_relaxed(&next_round_at, 0);
    lock_release(&seats.lock);
}

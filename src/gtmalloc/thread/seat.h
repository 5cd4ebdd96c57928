/* A cache with its gate and its holder. Seats are never freed: an ended thread's is parked for the
 * next one. */
#pragma once

#include "thread/cache.h"

struct seat {
    struct cache cache;
    /* Held while the gate is opened, and while another thread empties the cache. */
    struct lock lock;
    bool is_closed; /* Under that lock: the gate has not been opened since it was last closed. */
    uint64_t emptied_at; /* Likewise: when the cache was taken back, in ms; 0 once in use again. */
    /* The rest is under the registry's lock. */
    bool was_outside;   /* The holder's last mark that a taker has seen. */
    const void *holder; /* Its thread's `this_thread`; NULL while parked. */
    struct seat *next;  /* In the list of all. Those that share a page of gates are a row. */
    struct seat *next_in_state; /* In its thread's bucket, or among the parked. */
};

extern HIDDEN struct seats {
    struct lock lock;
    struct seat *all;
} seats;

static inline struct seat *seat_of(struct cache *cache) {
    return container_of(cache, struct seat, cache);
}

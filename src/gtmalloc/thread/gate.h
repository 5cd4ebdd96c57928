/* How another thread can take a cache from its owner, whose fast paths use no atomic instruction.
 *
 * The owner marks itself inside its gate, checks that the gate is open, uses the cache, and marks
 * itself outside. Gates share pages of their own. The taker has the kernel swap such a page for one
 * of zeros, which closes its gates, and reads the old page. A mark is in the old page or the new
 * one, so an owner that was last seen outside will find its gate closed when it next comes.
 */
#pragma once

#include "base/common.h"

enum presence { GATE_UNVISITED, GATE_INSIDE, GATE_OUTSIDE };

/* Zeros are a closed gate. */
struct gate {
    /* Larger sizes leave the fast path. It is SMALL_MAX; or 1 during a long run of frees, so that
     * the next allocation sees the run end; or 0, when closed and under the profile. Other threads
     * store the 0, so the owner changes it only by exchange, or while it opens the gate. */
    _Alignas(CACHE_LINE) _Atomic size_t fast_max;
    _Atomic uint32_t open; /* All bits, or none. */
    /* Set apart, since on some processors a load waits for a store to the bytes beside it. */
    _Alignas(CACHE_LINE / 2) _Atomic uint32_t presence;
};

ALWAYS_INLINE void gate_enter(struct gate *gate) {
    store_relaxed(&gate->presence, GATE_INSIDE);
    /* Only the compiler needs telling: a load cannot see an older page than the store did. */
    atomic_signal_fence(memory_order_seq_cst);
}

ALWAYS_INLINE bool gate_is_open(struct gate *gate) {
    return load_relaxed(&gate->open) != 0;
}

ALWAYS_INLINE void gate_leave(struct gate *gate) {
    atomic_store_explicit(&gate->presence, GATE_OUTSIDE, memory_order_release);
}

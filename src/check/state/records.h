/* What is known of each block. Records lie in tables of their own, indexed by address, so no stray
 * write near a block can reach them, and any pointer at all can be asked about. */
#pragma once

#include "check/state/stacks.h"

/* No two blocks start closer than this. */
enum { RECORD_SPACING = 64, SIZE_BITS = 48 };

/* A record goes round these in order. A failed realloc goes back from CLAIMED to LIVE. */
enum state {
    STATE_NONE,
    STATE_LIVE,
    STATE_CLAIMED,     /* One thread is freeing or resizing it. */
    STATE_QUARANTINED, /* Freed and poisoned. It leaves this state under the quarantine's lock. */
    STATE_RECYCLED     /* The core has the memory again; the record stays until it is replaced. */
};

enum family { FAMILY_MALLOC, FAMILY_NEW, FAMILY_NEW_ARRAY, FAMILY_IN_HEAP, FAMILY_HEAP_ITSELF };

union facts {
    struct {
        uint64_t size : SIZE_BITS;
        uint64_t state : 3, family : 3;
        uint64_t alignment_bits : 6; /* log2 of the alignment asked for, plus 1; 0 if none was. */
        uint64_t place : 2;          /* Which of its record's four aligned addresses it has. */
        uint64_t takes_any_release : 1;
    };
    uint64_t word;
};

/* Writing the facts is a release, which publishes the stacks and the block's guards or poison. */
struct record {
    _Atomic uint64_t facts;
    stack_id allocated, released;
};

/* A block, with its facts as they were when it was looked up. */
struct block {
    char *start;
    struct record *record;
    union facts facts;
};

static inline size_t block_alignment(const struct block *block) {
    return block->facts.alignment_bits ? (size_t)1 << (block->facts.alignment_bits - 1) : 0;
}

/* The block that starts, or last started, exactly there. Its state is STATE_NONE if none did. */
struct block record_find(const void *start);

/* Finds a home for a new block's record, and leaves it to record_set_state to fill. */
bool record_prepare(struct block *block);

static inline void record_set_state(struct block *block, enum state state) {
    block->facts.state = state;
    atomic_store_explicit(&block->record->facts, block->facts.word, memory_order_release);
}

/* Moves a live block to STATE_CLAIMED. Of two threads that try, one fails, and sees why. */
bool record_claim(struct block *block);

/* Visits the blocks whose memory is still the checker's, in order of address. */
void records_for_each(void (*visit)(const struct block *block, void *context), void *context);

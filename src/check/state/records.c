#include "check/state/records.h"

#include "check/base/locks.h"
#include "check/base/mappings.h"

/* An address is, from the top: a branch, a leaf in it, a record in that, and a place. */
enum {
    LEVEL_BITS = 14,
    FANOUT = 1 << LEVEL_BITS,
    RECORD_SHIFT = 6,
    LEAF_SHIFT = RECORD_SHIFT + LEVEL_BITS,
    BRANCH_SHIFT = LEAF_SHIFT + LEVEL_BITS,
    PLACES = RECORD_SPACING / MIN_ALIGNMENT
};
_Static_assert(1 << RECORD_SHIFT == RECORD_SPACING, "a record for each place that a block can be");

/* Each pointer is set once, to zeroed memory, so a relaxed load sees all that there is to see. */
typedef void *_Atomic slot;
static slot root[FANOUT];

static size_t index_at(const void *address, unsigned shift) {
    return ((uintptr_t)address >> shift) % FANOUT;
}

static unsigned place_of(const void *address) {
    return (uintptr_t)address / MIN_ALIGNMENT % PLACES;
}

static struct record *existing_record(const void *address) {
    if ((uintptr_t)address >> (BRANCH_SHIFT + LEVEL_BITS)) return NULL;
    slot *branch = load_relaxed(&root[index_at(address, BRANCH_SHIFT)]);
    struct record *leaf = branch ? load_relaxed(&branch[index_at(address, LEAF_SHIFT)]) : NULL;
    return leaf ? &leaf[index_at(address, RECORD_SHIFT)] : NULL;
}

static union facts facts_in(struct record *record) {
    return (union facts){.word = atomic_load_explicit(&record->facts, memory_order_acquire)};
}

struct block record_find(const void *start) {
    struct block block = {.start = (char *)start, .record = existing_record(start)};
    if (block.record) block.facts = facts_in(block.record);
    if ((uintptr_t)start % MIN_ALIGNMENT || block.facts.place != place_of(start))
        block.facts.word = 0;
    return block;
}

static void *table_in(slot *parent, size_t entry_size) {
    if (!load_relaxed(parent)) store_relaxed(parent, map_table(FANOUT * entry_size));
    return load_relaxed(parent);
}

bool record_prepare(struct block *block) {
    block->facts.place = place_of(block->start);
    block->record = existing_record(block->start);
    if (likely(block->record)) return true;
    take_lock(RECORDS_LOCK);
    slot *branch = table_in(&root[index_at(block->start, BRANCH_SHIFT)], sizeof(slot));
    if (branch) table_in(&branch[index_at(block->start, LEAF_SHIFT)], sizeof(struct record));
    drop_lock(RECORDS_LOCK);
    block->record = existing_record(block->start);
    return block->record;
}

bool record_claim(struct block *block) {
    if (block->facts.state != STATE_LIVE) return false;
    union facts claimed = block->facts;
    claimed.state = STATE_CLAIMED;
    if (process_has_one_thread())
        store_relaxed(&block->record->facts, claimed.word);
    else if (!atomic_compare_exchange_strong(&block->record->facts, &block->facts.word,
                                             claimed.word))
        return false;
    block->facts = claimed;
    return true;
}

static void visit_leaf(struct record *leaf, uintptr_t base,
                       void (*visit)(const struct block *, void *), void *context) {
    for (size_t i = 0; i < FANOUT; i++) {
        union facts facts = facts_in(&leaf[i]);
        if (facts.state == STATE_NONE || facts.state == STATE_RECYCLED) continue;
        uintptr_t address = base + i * RECORD_SPACING + facts.place * (size_t)MIN_ALIGNMENT;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a record's position is its block's address
        visit(&(struct block){(char *)address, &leaf[i], facts}, context);
    }
}

void records_for_each(void (*visit)(const struct block *block, void *context), void *context) {
    for (uintptr_t high = 0; high < FANOUT; high++) {
        slot *branch = load_relaxed(&root[high]);
        for (uintptr_t low = 0; branch && low < FANOUT; low++) {
            struct record *leaf = load_relaxed(&branch[low]);
            if (leaf) visit_leaf(leaf, high << BRANCH_SHIFT | low << LEAF_SHIFT, visit, context);
        }
    }
}

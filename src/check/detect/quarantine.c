#include "check/detect/quarantine.h"

#include "alloc/alloc.h"
#include "check/base/locks.h"
#include "check/base/mappings.h"
#include "check/base/settings.h"
#include "check/detect/alarm.h"
#include "check/detect/guards.h"

enum { FIRST_CAPACITY = 4096, PREFETCH_AHEAD = 8 };

/* A ring: entry n is at n % capacity, which is a power of two. */
static struct {
    struct entry {
        char *start;
        struct record *record;
    } * entries;
    size_t capacity, oldest, end, bytes;
} queue;

static struct entry *entry_at(size_t number) {
    return &queue.entries[number & (queue.capacity - 1)];
}

/* A huge block has given up most of its pages, and must not push all others out. */
static size_t cost_of(const struct block *block) {
    return min_size(block_footprint(block), LARGEST_POISONED);
}

static bool grow(void) {
    size_t capacity = max_size(2 * queue.capacity, FIRST_CAPACITY);
    struct entry *entries = map_table(capacity * sizeof *entries);
    if (!entries) return false;
    for (size_t n = queue.oldest; n != queue.end; n++) entries[n & (capacity - 1)] = *entry_at(n);
    unmap_table(queue.entries, queue.capacity * sizeof *entries);
    queue.entries = entries;
    queue.capacity = capacity;
    return true;
}

static struct block take_oldest(void) {
    /* By now they have left the cache. */
    const struct entry *soon = entry_at(queue.oldest + PREFETCH_AHEAD);
    __builtin_prefetch(soon->record);
    if (soon->start) {
        __builtin_prefetch(soon->start - GUARD);
        __builtin_prefetch(soon->start + GUARD);
    }
    struct entry entry = *entry_at(queue.oldest++);
    struct block block = {entry.start, entry.record, {.word = load_relaxed(&entry.record->facts)}};
    queue.bytes -= cost_of(&block);
    record_set_state(&block, STATE_RECYCLED);
    return block;
}

static void recycle(const struct block *block) {
    enum mcheck_status status = poison_check(block);
    free_any(block_base(block));
    alarm_unless_ok(status);
}

/* Call with the lock held; it is dropped. Returns whether anything was recycled. */
static bool shrink_and_unlock(size_t budget) {
    bool was_over = queue.bytes > budget;
    while (queue.bytes > budget) {
        struct block block = take_oldest();
        bool is_last = queue.bytes <= budget;
        drop_lock(QUARANTINE_LOCK);
        recycle(&block);
        if (is_last) return true;
        take_lock(QUARANTINE_LOCK);
    }
    drop_lock(QUARANTINE_LOCK);
    return was_over;
}

void quarantine_add(struct block *block) {
    poison_paint(block);
    take_lock(QUARANTINE_LOCK);
    bool has_room = queue.end - queue.oldest < queue.capacity || grow();
    record_set_state(block, has_room ? STATE_QUARANTINED : STATE_RECYCLED);
    if (has_room) {
        *entry_at(queue.end++) = (struct entry){block->start, block->record};
        queue.bytes += cost_of(block);
    }
    shrink_and_unlock(settings.quarantine);
    if (!has_room) recycle(block);
}

bool quarantine_drain(void) {
    take_lock(QUARANTINE_LOCK);
    return shrink_and_unlock(0);
}

struct sweep {
    const char *call;
    stack_id stack;
    enum mcheck_status first;
};

static void check_block(const struct block *block, void *context) {
    struct sweep *sweep = context;
    if (block->facts.state == STATE_CLAIMED) return;
    enum mcheck_status status = block->facts.state == STATE_LIVE
                                    ? guards_check(block, sweep->call, sweep->stack)
                                    : poison_check(block);
    if (sweep->first == MCHECK_OK) sweep->first = status;
}

/* Under the lock no block can be recycled, so all that is looked at stays mapped. */
enum mcheck_status check_every_block(const char *call, stack_id stack) {
    struct sweep sweep = {call, stack, MCHECK_OK};
    take_lock(QUARANTINE_LOCK);
    records_for_each(check_block, &sweep);
    drop_lock(QUARANTINE_LOCK);
    return sweep.first;
}

#include "arena/direct.h"

#include "base/meta.h"
#include "base/os.h"
#include "pages/pages.h"

enum { BUCKET_BITS = 10 };

/* A freed mapping within these lengths joins the pool, so that the next buffer of its size finds
 * its pages resident. A longer one would be released at once, and a shorter one is not worth a
 * mapping. */
#define ADOPT_FROM (1 * MIB)
#define ADOPT_UP_TO (32 * MIB)

static struct {
    struct lock lock;
    size_t count;
    struct span *unused;
    struct span *buckets[1 << BUCKET_BITS];
} table BULKY;

static struct span **slot_of(const void *address) {
    struct span **slot = &table.buckets[hash_address(address, BUCKET_BITS)];
    while (*slot && (*slot)->start != address) slot = &(*slot)->large.next_in_bucket;
    return slot;
}

struct span *direct_find(const void *address) {
    lock_acquire(&table.lock);
    struct span *span = *slot_of(address);
    lock_release(&table.lock);
    return span;
}

static void enter(struct span *span, char *start, size_t bytes) {
    lock_acquire(&table.lock);
    span->start = start;
    span->large.bytes = bytes;
    struct span **bucket = &table.buckets[hash_address(start, BUCKET_BITS)];
    span->large.next_in_bucket = *bucket;
    *bucket = span;
    table.count++;
    lock_release(&table.lock);
}

/* Before the mapping goes or moves, since another thread may be given its address at once. */
static void withdraw(struct span *span) {
    lock_acquire(&table.lock);
    *slot_of(span->start) = span->large.next_in_bucket;
    table.count--;
    lock_release(&table.lock);
}

static struct span *new_span(void) {
    lock_acquire(&table.lock);
    struct span *span = table.unused;
    if (span) table.unused = span->large.next_in_bucket;
    lock_release(&table.lock);
    if (!span) span = meta_alloc(sizeof *span);
    if (span) span->large = (struct large){.is_direct = true};
    return span;
}

static void delete_span(struct span *span) {
    lock_acquire(&table.lock);
    span->large.next_in_bucket = table.unused;
    table.unused = span;
    lock_release(&table.lock);
}

struct span *direct_new(size_t bytes, size_t alignment) {
    bytes = round_up(bytes, os_page_size());
    struct span *span = new_span();
    if (!span) return NULL;
    /* Mapped before it is charged, so that a hopeless request leaves the peak alone. */
    char *start = os_map(bytes, alignment);
    if (start && pages_charge_direct(bytes, true)) {
        enter(span, start, bytes);
        return span;
    }
    if (start) os_unmap(start, bytes);
    delete_span(span);
    return NULL;
}

static char *grow_mapping(char *start, size_t bytes, size_t new_bytes) {
    /* Asked first, since a move cannot be undone; charged after, so that a hopeless request leaves
     * the peak alone. */
    if (!pages_have_room(new_bytes - bytes)) return NULL;
    char *moved = os_remap(start, bytes, new_bytes);
    if (moved) pages_charge_direct(new_bytes - bytes, false);
    return moved;
}

struct span *direct_from_pool(char *start, size_t bytes, size_t new_bytes) {
    struct span *span = new_span();
    if (!span) return NULL;
    new_bytes = round_up(new_bytes, os_page_size());
    /* The kernel may hand out the hole before we are back. */
    map_set_kind(start, bytes / UNIT, KIND_UNKNOWN);
    os_split_huge_pages(start, bytes);
    /* Grown in place, it would lie where the pool means to grow, and drive it to new addresses. */
    bool is_fenced = os_map_at(start + bytes, os_page_size()) == OS_PLACED;
    char *moved = grow_mapping(start, bytes, new_bytes);
    if (is_fenced) os_unmap(start + bytes, os_page_size());
    if (!moved) {
        map_set_kind(start, 1, KIND_LARGE);
        delete_span(span);
        return NULL;
    }
    /* The kernel discards no locked page, and this one is not yet in use. */
    bool is_locked = !os_discard(moved + bytes, os_page_size());
    pages_became_direct((struct range){start, bytes}, is_locked);
    enter(span, moved, new_bytes);
    return span;
}

bool direct_resize(struct span *span, size_t bytes) {
    size_t before = span->large.bytes;
    bytes = round_up(bytes, os_page_size());
    if (bytes <= before) {
        if (bytes == before) return true;
        os_split_huge_pages(span->start + bytes, before - bytes);
        if (!os_unmap(span->start + bytes, before - bytes)) return true;
        span->large.bytes = bytes;
        pages_credit_direct(before - bytes);
        return true;
    }
    withdraw(span);
    char *moved = grow_mapping(span->start, before, bytes);
    enter(span, moved ? moved : span->start, moved ? bytes : before);
    return moved != NULL;
}

void direct_delete(struct span *span) {
    char *start = span->start;
    size_t bytes = span->large.bytes;
    withdraw(span);
    delete_span(span);
    if ((bytes < ADOPT_FROM || bytes > ADOPT_UP_TO) && os_unmap(start, bytes)) {
        pages_credit_direct(bytes);
        return;
    }
    if (pages_adopt_direct(start, bytes)) return;
    if (!os_unmap(start, bytes)) os_discard(start, bytes);
    pages_credit_direct(bytes);
}

size_t direct_count(void) {
    lock_acquire(&table.lock);
    size_t count = table.count;
    lock_release(&table.lock);
    return count;
}

void direct_at_fork(enum fork_step step) {
    lock_at_fork(&table.lock, step);
}

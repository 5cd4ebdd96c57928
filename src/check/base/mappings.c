#include "check/base/mappings.h"

#include "base/checker.h"
#include "base/os.h"
#include "check/base/locks.h"

#include <string.h>

/* As many as the kernel allows by default. One that does not fit can only hide leaks. */
enum { MOST_MAPPINGS = 1 << 16 };

/* In order, and with a gap between any two. The lock is held over each system call as well, so that
 * the list changes in the order that the address space does. */
static struct extent mappings[MOST_MAPPINGS];
static size_t count;

static size_t first_ending_after(const char *address) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mappings[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void replace(size_t from, size_t to, const struct extent *with, size_t added) {
    if (count - (to - from) + added > MOST_MAPPINGS) return;
    memmove(&mappings[from + added], &mappings[to], (count - to) * sizeof *mappings);
    memcpy(&mappings[from], with, added * sizeof *mappings);
    count = count - (to - from) + added;
}

static void add(char *start, size_t bytes) {
    struct extent merged = {start, start + bytes};
    size_t from = first_ending_after(start - 1), to = from;
    for (; to < count && mappings[to].start <= merged.end; to++) {
        if (mappings[to].start < merged.start) merged.start = mappings[to].start;
        if (mappings[to].end > merged.end) merged.end = mappings[to].end;
    }
    replace(from, to, &merged, 1);
}

static void subtract(char *start, size_t bytes) {
    char *end = start + bytes;
    struct extent rest[2];
    size_t from = first_ending_after(start), to = from, kept = 0;
    while (to < count && mappings[to].start < end) to++;
    if (from == to) return;
    if (mappings[from].start < start) rest[kept++] = (struct extent){mappings[from].start, start};
    if (mappings[to - 1].end > end) rest[kept++] = (struct extent){end, mappings[to - 1].end};
    replace(from, to, rest, kept);
}

void checker_before_mapping(void) {
    take_lock(MAPPINGS_LOCK);
}

void checker_after_mapping(char *removed, size_t removed_bytes, char *added, size_t added_bytes) {
    if (removed) subtract(removed, removed_bytes);
    if (added) add(added, added_bytes);
    drop_lock(MAPPINGS_LOCK);
}

void mappings_add_own_data(void) {
    extern HIDDEN char gtmalloc_data_start[], gtmalloc_data_end[];
    take_lock(MAPPINGS_LOCK);
    add(gtmalloc_data_start, (uintptr_t)gtmalloc_data_end - (uintptr_t)gtmalloc_data_start);
    drop_lock(MAPPINGS_LOCK);
}

struct extent mappings_next(const void *address) {
    take_lock(MAPPINGS_LOCK);
    size_t index = first_ending_after(address);
    struct extent found = index < count ? mappings[index] : (struct extent){0};
    drop_lock(MAPPINGS_LOCK);
    return found;
}

void *map_table(size_t bytes) {
    return os_map(round_up(bytes, os_page_size()), os_page_size());
}

void unmap_table(void *table, size_t bytes) {
    if (table) os_unmap(table, round_up(bytes, os_page_size()));
}

void *store_take(struct store *store, size_t bytes) {
    bytes = round_up(bytes, sizeof(void *));
    if (bytes > store->left) {
        size_t ample = max_size(bytes, 256 * KIB);
        char *table = map_table(ample);
        if (!table) return NULL;
        *store = (struct store){table, ample};
    }
    store->left -= bytes;
    store->next += bytes;
    return store->next - bytes;
}

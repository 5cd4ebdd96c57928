#include "pages/map.h"

#include "base/meta.h"
#include "base/os.h"

#define NO_INDEX UINTPTR_MAX
#define TABLE_REACH ((size_t)1 << TABLE_BITS)

struct map_leaf map_first_leaf BULKY;
_Atomic uintptr_t map_first_index = NO_INDEX;
struct map_root *_Atomic map_root;

static struct span *_Atomic *table_slot(struct map_leaf *leaf, const void *address) {
    return &leaf->tables[(uint32_t)(uintptr_t)address >> TABLE_BITS];
}

struct span *map_find_span(const void *address) {
    struct map_leaf *leaf = map_leaf_of(address);
    return leaf && load_relaxed(table_slot(leaf, address)) ? map_span(address) : NULL;
}

/* Makes an empty pointer point at zeros. Of two threads that race, one wastes untouched memory. */
static void *fill_slot(void *pointer, size_t bytes) {
    void *_Atomic *slot = pointer;
    void *present = load_relaxed(slot);
    if (present) return present;
    void *made = meta_alloc(bytes);
    return !made || atomic_compare_exchange_strong(slot, &present, made) ? made : present;
}

static bool cover_table(const char *address) {
    uintptr_t index = (uintptr_t)address >> LEAF_BITS, none = NO_INDEX;
    if (load_relaxed(&map_first_index) == none)
        atomic_compare_exchange_strong(&map_first_index, &none, index);
    struct map_leaf *leaf = map_leaf_of(address);
    if (!leaf) {
        struct map_root *root = fill_slot(&map_root, sizeof *root);
        if (root) leaf = fill_slot(&root->leaves[index], sizeof *leaf);
    }
    return leaf && fill_slot(table_slot(leaf, address), TABLE_REACH / UNIT * sizeof(struct span));
}

bool map_cover(char *start, size_t bytes) {
    if ((uintptr_t)(start + bytes - 1) >> ADDRESS_BITS) return false;
    for (char *at = align_down(start, TABLE_REACH); at < start + bytes; at += TABLE_REACH)
        if (!cover_table(at)) return false;
    return true;
}

void map_forget(char *start, size_t bytes) {
    map_set_kind(start, bytes / UNIT, KIND_UNKNOWN);
    for (char *end = start + bytes; start < end;) {
        size_t part = min_size((size_t)(end - start), TABLE_REACH - (uintptr_t)start % TABLE_REACH);
        char *first = align_up((char *)map_span(start), os_page_size());
        char *last = align_down((char *)(map_span(start) + part / UNIT), os_page_size());
        if (first < last) os_discard(first, (size_t)(last - first));
        start += part;
    }
}

void map_set_kind(char *start, size_t units, size_t kind) {
    for (size_t i = 0; i < units; i++) {
        char *unit = start + i * UNIT;
        _Atomic uint8_t *slot = map_kind_slot(map_leaf_of(unit), unit);
        /* Other threads read this line on every free: leave it alone if it is already right. */
        if (load_relaxed(slot) != kind)
            atomic_store_explicit(slot, (uint8_t)kind, memory_order_release);
    }
}

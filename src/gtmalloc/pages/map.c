#include "pages/map.h"

#include "base/meta.h"

struct map_leaf *_Atomic map_root[1 << (ADDRESS_BITS - LEAF_BITS)] BULKY;

static struct span *_Atomic *table_slot(struct map_leaf *leaf, const void *address) {
    return &leaf->tables[(uint32_t)(uintptr_t)address >> TABLE_BITS];
}

struct span *map_find_span(const void *address) {
    struct map_leaf *leaf = map_leaf_of(address);
    return leaf && load_relaxed(table_slot(leaf, address)) ? map_span(address) : NULL;
}

static bool cover_table(const char *address) {
    struct map_leaf *leaf = map_leaf_of(address);
    if (!leaf) {
        leaf = meta_alloc(sizeof *leaf);
        if (!leaf) return false;
        store_relaxed(&map_root[(uintptr_t)address >> LEAF_BITS], leaf);
    }
    if (load_relaxed(table_slot(leaf, address))) return true;
    struct span *table = meta_alloc(sizeof *table << (TABLE_BITS - UNIT_BITS));
    store_relaxed(table_slot(leaf, address), table);
    return table != NULL;
}

bool map_cover(char *start, size_t bytes) {
    const size_t step = (size_t)1 << TABLE_BITS;
    if ((uintptr_t)(start + bytes - 1) >> ADDRESS_BITS) return false;
    for (char *address = align_down(start, step); address < start + bytes; address += step)
        if (!cover_table(address)) return false;
    return true;
}

void map_set_kind(char *start, size_t units, size_t kind) {
    for (size_t i = 0; i < units; i++) {
        char *unit = start + i * UNIT;
        _Atomic uint8_t *slot = map_kind_slot(map_leaf_of(unit), unit);
        /* Other threads read this line on every free: leave it alone if it is already right. */
        if (load_relaxed(slot) != kind) store_relaxed(slot, (uint8_t)kind);
    }
}

#include "arena/slab.h"

#include "arena/units.h"
#include "pages/pages.h"

/* A slab is ajar once 1/n of it is free, and open at 1/m. Blocks from a nearly full slab lie far
 * apart, so ajar slabs are used only to spare the arena from growing. */
#define AJAR_SHARE 16
#define OPEN_SHARE 3

static void enlist(struct slab_class *class, struct span *span) {
    struct slab *slab = &span->slab;
    enum slab_state state = slab->free_count >= slab->capacity / OPEN_SHARE   ? SLAB_OPEN
                            : slab->free_count >= slab->capacity / AJAR_SHARE ? SLAB_AJAR
                                                                              : SLAB_CLOSED;
    slab->state = (uint8_t)state;
    slab->changes_at = slab->capacity / (state == SLAB_CLOSED ? AJAR_SHARE : OPEN_SHARE);
    if (state == SLAB_OPEN) slab->changes_at = UINT16_MAX;
    /* Last in line, so that it has the longest time to empty further. */
    list_append(&class->slabs[state], &span->link);
}

static void relist(struct slab_class *class, struct span *span) {
    list_remove(&class->slabs[span->slab.state], &span->link);
    enlist(class, span);
}

void slab_enrol(struct slab_class *class, struct span *span) {
    enlist(class, span);
    if (span->slab.carved < span->slab.capacity) class->carving = span;
    tally_add(&class->held, UNIT);
}

void slab_withdraw(struct slab_class *class, struct span *span) {
    list_remove(&class->slabs[span->slab.state], &span->link);
    if (class->carving == span) class->carving = NULL;
    class->held.bytes -= UNIT;
}

size_t slab_free_bytes(const struct slab_class *class) {
    size_t free_bytes = class->held.bytes - (class->tally.bytes - class->in_mixed);
    const struct span *carving = class->carving;
    if (!carving || !carving->slab.has_clean_end) return free_bytes;
    return free_bytes - (UNIT - (size_t)carving->slab.carved * carving->block_size);
}

void slab_start(struct arena *arena, size_t size_class, struct span *span) {
    ASSERT(!arena->classes[size_class].carving);
    span->block_size = (uint16_t)class_size(size_class);
    span->slab = (struct slab){.capacity = UNIT / span->block_size};
    map_set_kind(span->start, 1, arena->role == ARENA_HEAP ? KIND_HEAP_SLAB : size_class);
    slab_enrol(&arena->classes[size_class], span);
}

size_t slab_carve(struct arena *arena, size_t size_class, size_t bytes, char **first) {
    struct slab_class *class = &arena->classes[size_class];
    struct slab *slab = &class->carving->slab;
    size_t size = class_size(size_class), offset = slab->carved * size;
    size_t count = (uint32_t)(round_up(offset + size, bytes) - offset) / (uint32_t)size;
    *first = class->carving->start + offset;
    slab->carved += count;
    slab->used += count;
    ASSERT(slab->carved <= slab->capacity);
    if (slab->carved == slab->capacity) class->carving = NULL;
    arena_count_out(arena, &class->tally, count * size);
    return count;
}

size_t slab_take_chain(struct arena *arena, size_t size_class, enum slab_state state, size_t most,
                       void **chain) {
    struct slab_class *class = &arena->classes[size_class];
    struct span *span = span_of_link(class->slabs[state]);
    struct slab *slab = &span->slab;
    size_t count = min_size(slab->free_count, most);
    void *last = *chain = slab->free;
    slab->used += count;
    slab->used_at_look = 0;
    slab->free_count -= count;
    if (slab->free_count) {
        for (size_t i = 1; i < count; i++) last = chain_next(last);
        slab->free = chain_next(last);
        chain_link(last, NULL);
    } else {
        slab->free = NULL;
        relist(class, span);
    }
    arena_count_out(arena, &class->tally, count * class_size(size_class));
    return count;
}

void slab_put_back(struct arena *arena, struct span *span, void *first, void *last, size_t count) {
    struct slab_class *class = &arena->classes[class_of(span->block_size)];
    struct slab *slab = &span->slab;
    if (unlikely(slab->used < count)) die_double_free(first);
    chain_link(last, slab->free);
    slab->free = first;
    slab->free_count += count;
    slab->used -= count;
    arena_count_back(arena, &class->tally, count * span->block_size);
    if (unlikely(!slab->used)) {
        slab_withdraw(class, span);
        units_retire(arena, span);
    } else if (unlikely(slab->free_count >= slab->changes_at)) {
        relist(class, span);
    }
}

bool slab_has_out(const struct span *span, const void *block) {
    uint32_t offset = (uintptr_t)block % UNIT, size = span->block_size;
    if (offset % size || offset / size >= span->slab.carved || !span->slab.used) return false;
    /* A heap hands out fresh blocks untouched, so a seal may date from the unit's earlier use. */
    if (!chain_is_sealed(block)) return true;
    for (const void *listed = span->slab.free; listed; listed = chain_next(listed))
        if (listed == block) return false;
    return true;
}

/* Takes any unit out of its class's list, if it is a slab of this heap. */
static bool take_if_own(struct arena *heap, const char *unit) {
    if (map_kind_acquire(unit) != KIND_HEAP_SLAB) return false;
    struct span *span = map_span(unit);
    if (load_relaxed(&span->owner) != heap) return false;
    slab_withdraw(&heap->classes[class_of(span->block_size)], span);
    heap->units_in_use--;
    return true;
}

/* The classes take units in turn, so a heap's slabs lie in long rows that no one list follows. */
static void release_row(struct arena *heap, char *unit) {
    char *start = unit, *end = unit;
    while (take_if_own(heap, end)) end += UNIT;
    while (take_if_own(heap, start - UNIT)) start -= UNIT;
    map_set_kind(start, (size_t)(end - start) / UNIT, KIND_FREED);
    pages_give((struct range){start, (size_t)(end - start)});
}

void slab_release_all(struct arena *heap) {
    /* First, since a spare unit still has the kind of the slab that it was. */
    units_release_spare(heap);
    for (struct slab_class *class = heap->classes; class <= heap->classes + LAST_CLASS; class ++) {
        if (!class->tally.bytes) continue;
        for (struct link **list = class->slabs; list < class->slabs + SLAB_STATES; list++)
            while (*list) release_row(heap, span_of_link(*list)->start);
        arena_count_back(heap, &class->tally, class->tally.bytes);
        class->in_mixed = 0;
    }
}

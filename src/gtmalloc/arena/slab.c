#include "arena/slab.h"

#include "arena/hollow.h"
#include "base/os.h"
#include "base/text.h"
#include "pages/pages.h"

enum {
    /* Fresh blocks are linked this many bytes at a time, so that a class that is hardly used
     * touches one page. */
    CARVE_BYTES = 4 << 10,
    SPARE_LEAST = 2,
    SPARE_MOST = 64,
    /* For all arenas together: only running threads can contend for the page pool. */
    SPARE_PER_PROCESSOR = 32,
};
/* A slab is ajar once 1/n of it is free, and open at 1/m. Blocks from a nearly full slab lie far
 * apart, so ajar slabs are used only to spare the arena from growing. */
#define AJAR_SHARE 16
#define OPEN_SHARE 3

static _Atomic size_t spare_limits; /* Their sum. A rough bound: it orders nothing. */

static void release(struct span *span) {
    map_set_kind(span->start, 1, KIND_FREED);
    pages_give((struct range){span->start, UNIT});
}

static struct span *take_spare(struct arena *arena) {
    struct span *span = span_of_link(arena->spare);
    list_remove(&arena->spare, &span->link);
    arena->spare_count--;
    return span;
}

static struct span *take_unit(struct arena *arena, const struct slab_class *class) {
    if (arena->spare) return take_spare(arena);
    /* Having given slabs away and now needing one, it learns to keep more. */
    if (arena->spare_overflowed && SPARE_LEAST + arena->spare_limit < SPARE_MOST &&
        load_relaxed(&spare_limits) < SPARE_PER_PROCESSOR * os_processors()) {
        atomic_fetch_add_explicit(&spare_limits, 1, memory_order_relaxed);
        arena->spare_limit++;
    }
    /* A class's first slab may never fill. */
    enum page_use use = class->held.bytes ? PAGES_DENSE : PAGES_SPARSE;
    struct range unit = pages_take((struct page_request){UNIT, UNIT, UNIT, use}, NULL);
    if (!unit.start) return NULL;
    struct span *span = map_span(unit.start);
    span->start = unit.start;
    store_relaxed(&span->owner, arena);
    return span;
}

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

static void delist(struct slab_class *class, struct span *span) {
    list_remove(&class->slabs[span->slab.state], &span->link);
}

static void relist(struct slab_class *class, struct span *span) {
    delist(class, span);
    enlist(class, span);
}

static NOINLINE struct span *start_slab(struct arena *arena, size_t size_class) {
    struct slab_class *class = &arena->classes[size_class];
    struct span *span = take_unit(arena, class);
    if (!span) return NULL;
    uint16_t size = (uint16_t)class_size(size_class);
    span->slab = (struct slab){.capacity = UNIT / size, .block_size = size};
    /* Publishes the owner to take_if_own, which looks at units that are not its arena's. */
    atomic_thread_fence(memory_order_release);
    map_set_kind(span->start, 1, arena->role == ARENA_HEAP ? KIND_HEAP_SLAB : size_class);
    enlist(class, span);
    class->carving = span;
    tally_add(&class->held, UNIT);
    return span;
}

/* Marks `count` fresh blocks as used, and returns the first. */
static char *carve(struct slab_class *class, struct span *span, size_t count) {
    struct slab *slab = &span->slab;
    char *first = span->start + (size_t)slab->carved * slab->block_size;
    slab->carved += count;
    slab->used += count;
    if (slab->carved == slab->capacity) class->carving = NULL;
    return first;
}

/* The blocks that end in the same page as the next one does. */
static size_t next_page_of_blocks(const struct slab *slab) {
    size_t end = round_up(((size_t)slab->carved + 1) * slab->block_size, CARVE_BYTES);
    return (uint32_t)end / slab->block_size - slab->carved;
}

static void link_in_order(char *first, size_t count, size_t size) {
    char *block = first;
    for (; --count; block += size) chain_link(block, block + size);
    chain_link(block, NULL);
}

/* The slab whose free blocks to use next, or NULL where fresh blocks are better. */
static struct span *slab_to_reuse(const struct arena *arena, const struct slab_class *class) {
    struct link *link = class->slabs[SLAB_OPEN];
    if (!link && !class->carving && !arena->spare) link = class->slabs[SLAB_AJAR];
    if (!link) return NULL;
    struct span *span = span_of_link(link);
    if (unlikely(!span->slab.free)) hollow_fill_a_page(span);
    return span;
}

static size_t take_free_list(struct slab_class *class, struct span *span, void **chain) {
    size_t count = span->slab.free_count - span->slab.hollow_count;
    *chain = span->slab.free;
    span->slab.used += count;
    span->slab.free_count -= count;
    span->slab.free = NULL;
    relist(class, span);
    return count;
}

size_t slab_take_chain(struct arena *arena, size_t size_class, bool may_carve, void **chain) {
    struct slab_class *class = &arena->classes[size_class];
    size_t count = 0;
    char *fresh = NULL;
    lock_acquire(&arena->lock);
    struct span *reused = slab_to_reuse(arena, class);
    if (reused) {
        count = take_free_list(class, reused, chain);
    } else if (may_carve && (class->carving || start_slab(arena, size_class))) {
        count = next_page_of_blocks(&class->carving->slab);
        *chain = fresh = carve(class, class->carving, count);
    }
    arena_count_out(arena, &class->tally, count * class_size(size_class));
    lock_release(&arena->lock);
    /* Outside the lock, since it may fault. */
    if (fresh) link_in_order(fresh, count, class_size(size_class));
    return count;
}

static void *pop_block(struct slab_class *class, struct span *span) {
    void *block = span->slab.free;
    span->slab.free = chain_next(block);
    span->slab.used++;
    if (--span->slab.free_count == 0) relist(class, span);
    return block;
}

size_t slab_take_run(struct arena *arena, size_t size_class, bool wants_more, char **first) {
    struct slab_class *class = &arena->classes[size_class];
    size_t count = 1;
    *first = NULL;
    if (!arena_admits(arena, class_size(size_class))) return 0;
    struct span *reused = slab_to_reuse(arena, class);
    if (reused) {
        *first = pop_block(class, reused);
    } else {
        if (!class->carving && !start_slab(arena, size_class)) return 0;
        const struct slab *slab = &class->carving->slab;
        /* A page at a time until the class has filled a slab. */
        if (wants_more)
            count = class->held.bytes > UNIT ? (size_t)slab->capacity - slab->carved
                                             : next_page_of_blocks(slab);
        *first = carve(class, class->carving, count);
    }
    arena_count_out(arena, &class->tally, count * class_size(size_class));
    return count;
}

static void retire(struct arena *arena, struct slab_class *class, struct span *span) {
    delist(class, span);
    if (class->carving == span) class->carving = NULL;
    class->held.bytes -= UNIT;
    if (arena->spare_count < SPARE_LEAST + arena_may_keep(arena, arena->spare_limit)) {
        list_push(&arena->spare, &span->link);
        arena->spare_count++;
    } else {
        arena->spare_overflowed = true;
        release(span);
    }
}

static NOINLINE void change_lists(struct arena *arena, struct slab_class *class,
                                  struct span *span) {
    if (span->slab.used)
        relist(class, span);
    else
        retire(arena, class, span);
}

/* Puts back `count` blocks of one slab, already linked from `first` to `last`. */
ALWAYS_INLINE void put_back(struct arena *arena, struct slab_class *class, struct span *span,
                            void *first, void *last, size_t count) {
    struct slab *slab = &span->slab;
    if (unlikely(slab->used < count)) die_double_free(first);
    chain_link(last, slab->free);
    slab->free = first;
    slab->free_count += count;
    slab->used -= count;
    if (unlikely((slab->used == 0) | (slab->free_count >= slab->changes_at)))
        change_lists(arena, class, span);
}

static bool in_same_unit(const void *a, const void *b) {
    return ((uintptr_t)a ^ (uintptr_t)b) < UNIT;
}

/* Gives back the blocks that share the first one's owner, and returns a chain of the others. */
static void *give_to_first_owner(void *chain, size_t size_class) {
    struct arena *arena = arena_lock_owner(map_span(chain));
    struct slab_class *class = &arena->classes[size_class];
    void *others = NULL;
    size_t given = 0;
    while (chain) {
        void *first = chain, *last = chain;
        size_t count = 1;
        for (chain = chain_next(last); in_same_unit(chain, first); chain = chain_next(last)) {
            if (unlikely(++count > UNIT / CLASS_STEP)) die_double_free(chain);
            last = chain;
        }
        struct span *span = map_span(first);
        if (likely(span->owner == arena)) {
            put_back(arena, class, span, first, last, count);
            given += count;
        } else {
            chain_link(last, others);
            others = first;
        }
    }
    arena_count_back(arena, &class->tally, given * class_size(size_class));
    lock_release(&arena->lock);
    return others;
}

void slab_give_chain(void *chain, size_t size_class) {
    while (chain) chain = give_to_first_owner(chain, size_class);
}

void slab_give_block(void *block) {
    struct span *span = map_span(block);
    struct arena *arena = arena_lock_owner(span);
    if (unlikely(span->slab.free == block)) die_double_free(block);
    struct slab_class *class = &arena->classes[class_of(span->slab.block_size)];
    arena_count_back(arena, &class->tally, span->slab.block_size);
    put_back(arena, class, span, block, block, 1);
    lock_release(&arena->lock);
}

void slab_check_not_just_freed(void *block) {
    struct span *span = map_span(block);
    struct arena *arena = arena_lock_owner(span);
    if (span->slab.free == block) die_double_free(block);
    lock_release(&arena->lock);
}

void slab_release_spare(struct arena *arena) {
    while (arena->spare) release(take_spare(arena));
    if (arena->spare_limit)
        atomic_fetch_sub_explicit(&spare_limits, arena->spare_limit, memory_order_relaxed);
    arena->spare_limit = 0;
    arena->spare_overflowed = false;
}

bool slab_discard_free_pages(struct arena *arena) {
    bool released = false;
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++) {
        struct slab_class *class = &arena->classes[size_class];
        /* First, since it alone can change lists. */
        if (class->carving && hollow_out(class->carving)) {
            relist(class, class->carving);
            class->carving = NULL;
            released = true;
        }
        for (int state = 0; state < SLAB_STATES; state++)
            list_for_each(link, class->slabs[state]) {
                struct span *span = span_of_link(link);
                if (span != class->carving) released |= hollow_out(span);
            }
    }
    return released;
}

/* Takes any unit out of its class's list, if it is a slab of this heap. */
static bool take_if_own(struct arena *heap, const char *unit) {
    if (map_kind(unit) != KIND_HEAP_SLAB) return false;
    atomic_thread_fence(memory_order_acquire);
    struct span *span = map_span(unit);
    if (load_relaxed(&span->owner) != heap) return false;
    struct slab_class *class = &heap->classes[class_of(span->slab.block_size)];
    list_remove(&class->slabs[span->slab.state], &span->link);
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
    slab_release_spare(heap);
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++) {
        struct slab_class *class = &heap->classes[size_class];
        if (!class->held.bytes) continue;
        for (struct link **list = class->slabs; list < class->slabs + SLAB_STATES; list++)
            while (*list) release_row(heap, span_of_link(*list)->start);
        arena_count_back(heap, &class->tally, class->tally.bytes);
        class->held.bytes = 0;
        class->carving = NULL;
    }
}

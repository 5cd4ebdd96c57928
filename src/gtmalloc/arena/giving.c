#include "arena/giving.h"

#include "arena/medium.h"
#include "arena/mixed.h"
#include "arena/slab.h"

/* An inbox this long means that the lock's holder has lost its processor. Until it is back, nobody
 * can use what is posted, and the heap would grow instead. */
enum { MOST_POSTS = 256 };

/* Blocks of one unit that follow each other in a chain. */
struct run {
    void *first, *last;
    size_t count;
};

static bool in_same_unit(const void *a, const void *b) {
    return ((uintptr_t)a ^ (uintptr_t)b) < UNIT;
}

/* Takes the first run off a chain. */
ALWAYS_INLINE struct run next_run(void **chain) {
    struct run run = {*chain, *chain, 1};
    while (in_same_unit(*chain = chain_next(run.last), run.first)) {
        if (unlikely(++run.count > UNIT / CLASS_STEP)) die_double_free(*chain);
        run.last = *chain;
    }
    return run;
}

static NOINLINE void put_back_each(struct arena *arena, struct span *span, struct run run) {
    bool is_medium = map_kind(run.first) == KIND_MEDIUM;
    for (void *block = run.first, *next; run.count--; block = next) {
        next = chain_next(block);
        if (is_medium)
            medium_free(arena, block);
        else
            mixed_free(arena, span, block);
    }
}

ALWAYS_INLINE void put_back(struct arena *arena, struct span *span, struct run run) {
    size_t kind = map_kind(run.first);
    if (likely(kind_is_class(kind)))
        slab_put_back(arena, span, run.first, run.last, run.count);
    else if (kind == KIND_MEDIUM || kind == KIND_MIXED)
        put_back_each(arena, span, run);
    else
        die_double_free(run.first);
}

void give_from_inbox(struct arena *arena) {
    store_relaxed(&arena->posts, 0);
    void *chain = atomic_exchange_explicit(&arena->inbox, NULL, memory_order_acquire);
    while (chain) {
        struct run run = next_run(&chain);
        put_back(arena, map_span(run.first), run);
    }
}

/* The inbox is only ever emptied whole, so a head that was taken and has come back is harmless. */
static void post(struct arena *arena, void *first, void *last) {
    void *head = load_relaxed(&arena->inbox);
    do chain_link(last, head);
    while (!atomic_compare_exchange_weak_explicit(&arena->inbox, &head, first, memory_order_release,
                                                  memory_order_relaxed));
}

/* Returns whether it has locked the arena. If not, the caller posts its blocks. */
static bool lock_or_count_post(struct arena *arena) {
    if (lock_acquire_if_free(&arena->lock)) return true;
    if (atomic_fetch_add_explicit(&arena->posts, 1, memory_order_relaxed) < MOST_POSTS)
        return false;
    arena_lock(arena);
    return true;
}

static void finish(struct arena *arena) {
    give_inbox_if_any(arena);
    arena_unlock(arena);
}

/* Gives back the blocks that share the first one's owner, and returns a chain of the others. */
static void *give_to_first_owner(void *chain, size_t *emptied_units) {
    struct arena *arena = map_span(chain)->owner;
    bool is_locked = lock_or_count_post(arena);
    size_t units_before = is_locked ? arena->units_in_use : 0;
    void *others = NULL, *own = NULL, *last_own = NULL;
    while (chain) {
        struct run run = next_run(&chain);
        struct span *span = map_span(run.first);
        if (unlikely(span->owner != arena)) {
            chain_link(run.last, others);
            others = run.first;
        } else if (likely(is_locked)) {
            put_back(arena, span, run);
        } else {
            chain_link(run.last, own);
            if (!own) last_own = run.last;
            own = run.first;
        }
    }
    if (own) post(arena, own, last_own);
    if (!is_locked) return others;
    *emptied_units += units_before - arena->units_in_use;
    finish(arena);
    return others;
}

size_t give_chain(void *chain) {
    size_t emptied_units = 0;
    while (chain) chain = give_to_first_owner(chain, &emptied_units);
    return emptied_units;
}

void give_block(void *block) {
    struct span *span = map_span(block);
    struct arena *arena = span->owner;
    if (arena->role == ARENA_HEAP) {
        arena_lock(arena);
    } else if (!lock_or_count_post(arena)) {
        if (map_kind(block) == KIND_MEDIUM) chunk_of(block)->state = CHUNK_CACHED;
        post(arena, block, block);
        return;
    }
    size_t kind = map_kind(block);
    if (kind == KIND_MEDIUM) {
        medium_free(arena, block);
    } else if (kind == KIND_MIXED) {
        mixed_free(arena, span, block);
    } else {
        if (!slab_has_out(span, block)) die_not_a_block(block);
        slab_put_back(arena, span, block, block, 1);
    }
    finish(arena);
}

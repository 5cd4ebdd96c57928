#include "arena/lending.h"

#include "arena/medium.h"
#include "arena/tenancy.h"

/* Less than this is the room that the lender works in. */
#define LEAST_SPARE (128 * KIB)

enum { ASKED_AT_A_TIME = 8 };

/* Asks the arenas in turn, from the one that last agreed, and returns one that agrees, locked. */
static struct arena *find_lender(struct arena *borrower, size_t need,
                                 bool (*agrees)(struct arena *lender, size_t need)) {
    size_t count = borrower->role == ARENA_HEAP ? 0 : tenancy_count();
    for (size_t asked = 0; asked < min_size(count, ASKED_AT_A_TIME); asked++) {
        struct arena *lender = tenancy_arena(borrower->next_lender);
        if (lender && lender != borrower && lock_acquire_if_free(&lender->lock)) {
            give_inbox_if_any(lender);
            if (agrees(lender, need)) return lender;
            arena_unlock(lender);
        }
        if (++borrower->next_lender == count) borrower->next_lender = 0;
    }
    return NULL;
}

static bool has_spare_chunk(struct arena *lender, size_t size) {
    return medium_resident_free(&lender->medium) >= size + LEAST_SPARE &&
           fit_has_room(&lender->medium.fit, size, MIN_ALIGNMENT);
}

void *lending_take_medium(struct arena *borrower, size_t size, size_t alignment, size_t *dirty) {
    struct arena *lender = find_lender(borrower, size, has_spare_chunk);
    if (!lender) return NULL;
    void *block = medium_alloc(lender, size, alignment, dirty);
    arena_unlock(lender);
    return block;
}

struct batch lending_take_batch(struct arena *lender, size_t size_class, size_t bytes) {
    struct batch batch = {0};
    if (!lock_acquire_if_free(&lender->lock)) return batch;
    if (lender->classes[size_class].slabs[SLAB_OPEN])
        batch = small_take_batch(lender, size_class, bytes);
    arena_unlock(lender);
    return batch;
}

/* Two threads' blocks will share cache lines, which only a real waste is worth. */
static bool has_spare_slabs(struct arena *lender, size_t size_class) {
    const struct slab_class *class = &lender->classes[size_class];
    return class->slabs[SLAB_OPEN] &&
           slab_free_bytes(class) >= LEAST_SPARE / 2 + class->held.bytes / 8;
}

struct arena *lending_find_slabs(struct arena *borrower, size_t size_class) {
    struct arena *lender = find_lender(borrower, size_class, has_spare_slabs);
    if (lender) arena_unlock(lender);
    return lender;
}

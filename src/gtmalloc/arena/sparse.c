#include "arena/sparse.h"

#include "arena/slab.h"
#include "base/os.h"

/* A free in a mixed unit is slower, so a heap that is well packed keeps its slabs: they must be 1/n
 * free in all, and the donor's class must have some units' worth free. */
#define FREE_SHARE 8
#define LEAST_FREE_IN_CLASS (2 * (size_t)UNIT)
/* What a donor must yield. */
#define LEAST_GAIN (UNIT / 4)

/* A slab that had no free page may have one once 1/n of its blocks have been freed. */
#define CHANGE_SHARE 8

/* A class is stale once the others have started this many slabs without it. */
#define STALE_AFTER 32
#define LEAST_STALE (512 * KIB)

/* After n donors in a row have been of no use, 2^n requests pass before the next try. */
enum { MOST_FAILURES = 6 };

bool sparse_find_bounds(const struct span *span, struct bounds *bounds) {
    const struct slab *slab = &span->slab;
    size_t steps = span->block_size / STEP, count = 0;
    *bounds = (struct bounds){0};
    for (size_t i = 0; i < slab->carved; i++) bounds_flip(bounds, i * steps, steps);
    for (void *block = slab->free; block; block = chain_next(block), count++) {
        size_t offset = (uintptr_t)block - (uintptr_t)span->start;
        if (offset >= UNIT || offset % STEP || !step_set_has(bounds->firsts, offset / STEP) ||
            !chain_is_sealed(block))
            return false;
        bounds_flip(bounds, offset / STEP, steps);
    }
    return count == slab->free_count;
}

static size_t out_of(const struct span *span) {
    return (size_t)span->slab.used * span->block_size;
}

static bool turn_mixed(struct arena *arena, struct span *span, const struct bounds *bounds) {
    struct slab_class *class = &arena->classes[class_of(span->block_size)];
    size_t out = out_of(span);
    slab_withdraw(class, span);
    if (mixed_adopt(arena, span, bounds, UNIT - out)) {
        class->in_mixed += out;
        return true;
    }
    slab_enrol(class, span);
    return false;
}

/* How many bytes of such blocks the gaps would hold. */
static size_t room_for(const struct bounds *bounds, size_t size, size_t alignment) {
    size_t steps = round_up(size, alignment) / STEP, count = 0;
    bounds_for_each_gap(gap, bounds) count += gap_capacity(gap, steps, alignment / STEP);
    return count * steps * STEP;
}

size_t sparse_free_bytes(const struct arena *arena) {
    size_t bytes = 0;
    for (size_t i = 1; i <= LAST_CLASS; i++) bytes += slab_free_bytes(&arena->classes[i]);
    return bytes;
}

void sparse_review(struct arena *arena) {
    size_t stale = 0;
    for (struct slab_class *class = arena->classes + 1; class <= arena->classes + LAST_CLASS;
         class ++)
        if (arena->slabs_started - class->asked_at >= STALE_AFTER && class->slabs[SLAB_OPEN])
            stale += slab_free_bytes(class);
    arena->sizes_drift = stale > LEAST_STALE + arena->units_in_use * UNIT / FREE_SHARE;
}

static struct slab_class *emptiest_class(struct arena *arena) {
    struct slab_class *emptiest = NULL;
    size_t most = LEAST_FREE_IN_CLASS, total = 0;
    for (struct slab_class *class = arena->classes + 1; class <= arena->classes + LAST_CLASS;
         class ++) {
        size_t free_bytes = class->slabs[SLAB_OPEN] ? slab_free_bytes(class) : 0;
        total += free_bytes;
        if (free_bytes <= most) continue;
        most = free_bytes;
        emptiest = class;
    }
    return total * FREE_SHARE >= arena->units_in_use * UNIT ? emptiest : NULL;
}

static bool donate_from(struct arena *arena, struct slab_class *class, size_t size,
                        size_t alignment) {
    /* The last in line is the one that its class would use last. */
    struct span *span = span_of_link(class->slabs[SLAB_OPEN]->prev);
    struct bounds bounds;
    if (span != class->carving && UNIT - out_of(span) >= size &&
        sparse_find_bounds(span, &bounds) && room_for(&bounds, size, alignment) >= LEAST_GAIN &&
        turn_mixed(arena, span, &bounds))
        return true;
    /* The list is a ring: this puts it first, so that the next try looks at another. */
    class->slabs[SLAB_OPEN] = class->slabs[SLAB_OPEN]->prev;
    return false;
}

bool sparse_donate(struct arena *arena, size_t size, size_t alignment) {
    if (arena->donations_to_skip) {
        arena->donations_to_skip--;
        return false;
    }
    if (arena->sizes_drift) sparse_review(arena);
    struct slab_class *class = emptiest_class(arena);
    if (class && donate_from(arena, class, size, alignment)) {
        arena->donations_failed = 0;
        return true;
    }
    if (class && arena->donations_failed < MOST_FAILURES) arena->donations_failed++;
    arena->donations_to_skip = (uint16_t)(1u << (class ? arena->donations_failed : 1));
    return false;
}

static size_t hollow_out(struct arena *arena, struct span *span, size_t least_free) {
    size_t page = os_page_size();
    struct bounds bounds;
    if (UNIT - out_of(span) < max_size(least_free, page)) return 0;
    /* A look walks the free list. Only a trim takes one at a slab that has hardly changed. */
    struct slab *slab = &span->slab;
    if (least_free && slab->used_at_look &&
        slab->used >= slab->used_at_look - slab->used_at_look / CHANGE_SHARE)
        return 0;
    slab->used_at_look = slab->used;
    instalment_spend(COST_OF_A_LOOK + slab->free_count * COST_OF_A_LINK);
    if (!sparse_find_bounds(span, &bounds) || !room_for(&bounds, page, page)) return 0;
    /* The end of a slab that is being carved holds no links, so it need not turn for that. */
    size_t carved = round_up((size_t)slab->carved * span->block_size, page);
    if (carved < UNIT && room_for(&bounds, page, page) == UNIT - carved) {
        if (slab->has_clean_end || !os_discard(span->start + carved, UNIT - carved)) return 0;
        slab->has_clean_end = true;
        return UNIT - carved;
    }
    return turn_mixed(arena, span, &bounds) ? mixed_discard_free_pages(span) : 0;
}

/* The mixed units' lists, and then the slabs'. */
enum { LISTS = MIXED_BINS + LAST_CLASS * SLAB_STATES };

static struct link **nth_list(struct arena *arena, size_t n) {
    if (n < MIXED_BINS) return &arena->mixed.lists[n];
    n -= MIXED_BINS;
    return &arena->classes[1 + n / SLAB_STATES].slabs[n % SLAB_STATES];
}

size_t sparse_discard_free_pages(struct arena *arena, size_t least_free, struct debt *debt) {
    size_t released = 0, owed = debt->bytes;
    for (; debt->list < LISTS; debt->list++) {
        struct link **list = nth_list(arena, debt->list);
        struct link *link = *list, *last = link ? link->prev : NULL;
        for (bool done = !link; !done;) {
            if (!debt_is_payable(debt)) {
                /* The list is a ring: the next instalment starts here. */
                *list = link;
                return released;
            }
            struct span *span = span_of_link(link);
            done = link == last;
            link = link->next;
            if (debt->list >= MIXED_BINS)
                released += hollow_out(arena, span, least_free);
            else if ((size_t)span->mixed.free_steps * STEP >= least_free)
                released += mixed_discard_free_pages(span);
            debt->bytes = excess_over(owed, released);
        }
    }
    *debt = (struct debt){0};
    return released;
}

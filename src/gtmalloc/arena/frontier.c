#include "arena/frontier.h"

#include "arena/fault_cost.h"
#include "base/instalment.h"
#include "base/os.h"
#include "pages/pages.h"

/* A smaller arena's slabs and regions are too often left half used. */
#define SHARES_HUGE_FROM (1 * MIB)
/* A huge page lies on one NUMA node, so an arena keeps its own once it can afford to. */
#define KEEPS_HUGE_FROM (32 * MIB)
/* A longer range would keep one malloc, and its arena, busy for too long. */
#define MOST_POPULATED (512 * KIB)
#define LEAST_STEP (4 * (size_t)UNIT)

static _Atomic bool huge_pages_off;
static _Atomic size_t filled_by_process; /* Counting stops at LARGE_HEAP. */
static _Atomic bool has_handed_out;
static char *_Atomic first_handed_out;
/* Like an arena's huge_rest. Whoever takes it out owns it, and acquires it from whoever put it. */
static char *_Atomic shared_rest;

void frontier_allow_huge_pages(bool allowed) {
    store_relaxed(&huge_pages_off, !allowed);
}

bool frontier_huge_pages_allowed(void) {
    return !load_relaxed(&huge_pages_off) && os_has_huge_pages();
}

void frontier_note_filled(size_t bytes) {
    if (load_relaxed(&filled_by_process) < LARGE_HEAP)
        atomic_fetch_add_explicit(&filled_by_process, bytes, memory_order_relaxed);
}

char *frontier_forget_first(void) {
    /* A write after each fork would cost a copy of the page. */
    return load_relaxed(&first_handed_out) ? atomic_exchange(&first_handed_out, NULL) : NULL;
}

void frontier_after_fork(void) {
    store_relaxed(&filled_by_process, 0);
    store_relaxed(&has_handed_out, false);
}

static bool deserves_huge_pages(const struct frontier *frontier, size_t in_use) {
    return frontier_huge_pages_allowed() && load_relaxed(&filled_by_process) >= LARGE_HEAP &&
           load_relaxed(&page_hints.is_large) &&
           min_size(frontier->handed_out, in_use) >= SHARES_HUGE_FROM;
}

static struct range rest_of_huge_page(char *start) {
    return (struct range){start, -(uintptr_t)start % HUGE_PAGE};
}

size_t frontier_shared_bytes(void) {
    return rest_of_huge_page(load_relaxed(&shared_rest)).bytes;
}

size_t frontier_own_bytes(const struct frontier *frontier) {
    return frontier->small_rest.bytes + rest_of_huge_page(frontier->huge_rest).bytes;
}

size_t frontier_resident_bytes(const struct frontier *frontier) {
    return frontier->huge_rest ? rest_of_huge_page(frontier->huge_rest).bytes
                               : frontier_shared_bytes();
}

static char *take_shared_rest(void) {
    if (!load_relaxed(&shared_rest)) return NULL;
    return atomic_exchange_explicit(&shared_rest, NULL, memory_order_acquire);
}

static void share_rest(struct frontier *frontier) {
    char *none = NULL;
    if (frontier->huge_rest &&
        atomic_compare_exchange_strong_explicit(&shared_rest, &none, frontier->huge_rest,
                                                memory_order_release, memory_order_relaxed))
        frontier->huge_rest = NULL;
}

void frontier_retire_huge(struct frontier *frontier) {
    if (frontier->huge_rest) pages_give(rest_of_huge_page(frontier->huge_rest));
    frontier->huge_rest = NULL;
}

static void retire_small(struct frontier *frontier) {
    if (frontier->small_rest.bytes) pages_give_fresh(frontier->small_rest);
    frontier->small_rest = (struct range){0};
}

void frontier_retire(struct frontier *frontier) {
    retire_small(frontier);
    frontier_retire_huge(frontier);
}

void frontier_retire_shared(void) {
    char *rest = take_shared_rest();
    if (rest) pages_give(rest_of_huge_page(rest));
}

static struct range hand_out(struct frontier *frontier, struct range *rest, size_t most) {
    struct range taken = {rest->start, min_size(most, rest->bytes)};
    *rest = (struct range){range_end(taken), rest->bytes - taken.bytes};
    frontier->handed_out += taken.bytes;
    if (!load_relaxed(&has_handed_out) && !atomic_exchange(&has_handed_out, true))
        store_relaxed(&first_handed_out, taken.start);
    frontier_note_filled(taken.bytes);
    return taken;
}

static void add_huge_pages(struct range *rest, size_t least) {
    size_t more = round_up(least - rest->bytes, HUGE_PAGE);
    bool may_move = !load_relaxed(&page_hints.has_many_holes);
    if (!rest->bytes && !may_move) return;
    /* Before the pool is asked, so that a later call releases what this one displaces. */
    instalment_spend(HUGE_PAGE);
    /* Growing in place leaves no remainder behind. */
    if (rest->bytes &&
        pages_take_at(range_end(*rest), (struct page_request){.least = more, .source = PAGES_FRESH},
                      NULL)) {
        rest->bytes += more;
    } else {
        if (!may_move) return;
        more = round_up(least, HUGE_PAGE);
        struct range range =
            pages_take((struct page_request){more, more, HUGE_PAGE, PAGES_FRESH, false}, NULL);
        if (!range.start) return;
        if (rest->bytes) pages_give(*rest);
        *rest = range;
    }
    if (rest->bytes > least) fault_cost_renew(range_end(*rest) - HUGE_PAGE);
}

/* Marking a range waits for a fault in the one beside it, and meanwhile holds up every thread's
 * mmap. So only one arena at a time does this, and another takes small pages. */
static void try_to_add_huge_pages(struct range *rest, size_t least) {
    static _Atomic bool is_busy;
    if (atomic_exchange_explicit(&is_busy, true, memory_order_relaxed)) return;
    add_huge_pages(rest, least);
    store_relaxed(&is_busy, false);
}

struct range frontier_take_huge(struct frontier *frontier, size_t least, size_t most,
                                size_t in_use) {
    bool is_deserved = deserves_huge_pages(frontier, in_use);
    struct range rest = rest_of_huge_page(frontier->huge_rest), taken = {0};
    if (!rest.bytes && is_deserved) rest = rest_of_huge_page(take_shared_rest());
    if (rest.bytes < least && is_deserved && fault_cost_favours_huge_pages())
        try_to_add_huge_pages(&rest, least);
    if (rest.bytes >= least) taken = hand_out(frontier, &rest, most);
    /* The pool counts the small pages that were taken ahead as filled, and would keep more for
     * their sake. Only threads still need them, to spare themselves its lock. */
    if (taken.start && process_has_one_thread() && frontier->small_rest.bytes > LEAST_STEP)
        retire_small(frontier);
    frontier->huge_rest = rest.bytes ? rest.start : NULL;
    if (min_size(frontier->handed_out, in_use) < KEEPS_HUGE_FROM) share_rest(frontier);
    return taken;
}

struct range frontier_take_small(struct frontier *frontier, size_t least, size_t most) {
    if (frontier->small_rest.bytes < least) {
        retire_small(frontier);
        size_t step = round_up(frontier_step_after(frontier->handed_out), UNIT);
        step = clamp_size(step, LEAST_STEP, HUGE_PAGE);
        /* What is taken ahead counts towards a limit, and keeps other arenas from using it. */
        if (load_relaxed(&page_hints.is_limited)) step = 0;
        struct page_request request = {least, max_size(most, step), UNIT, PAGES_FRESH, false};
        frontier->small_rest = pages_take(request, NULL);
        if (!frontier->small_rest.start) return (struct range){0};
    }
    return hand_out(frontier, &frontier->small_rest, most);
}

struct range frontier_take(struct frontier *frontier, size_t least, size_t most, size_t in_use) {
    struct range taken = frontier_take_huge(frontier, least, most, in_use);
    if (taken.start) return taken;
    taken = frontier_take_small(frontier, least, most);
    /* In place of a huge page, which would have been resident too. */
    if (taken.start && taken.bytes <= MOST_POPULATED && deserves_huge_pages(frontier, in_use))
        fault_cost_populate(taken.start, taken.bytes);
    return taken;
}

#include "arena/fault_cost.h"

#include "base/os.h"

enum {
    PAGES_IN_A_HUGE_ONE = HUGE_PAGE / SMALL_PAGE,
    /* A huge page also spares the TLB, so it is worth this many times its small pages. */
    WORTH = 2,
    /* A rest is this many times as long as the fault before it, as that was counted. */
    REST_FACTOR = 512,
    /* A timing makes a trial needless for this many times a huge page's worth. */
    FRESH_FACTOR = 16,
    /* Any fault may have been interrupted. So a dear one is forgiven after this many cheap ones,
     * and no timing counts for more than a multiple of what was expected. */
    CHEAP_TO_FORGIVE = 4,
    MOST_OVER_EXPECTED = 8,
    /* Each timing moves the price of small pages by 1/n of the difference. */
    SMOOTHING = 16,
    PASSED_AFTER_A_REFUSAL = 64,
};

/* Hints, in ticks: any mixture of old and new values gives a correct heap. */
static struct {
    _Atomic uint64_t least_small, small; /* The prices of as many small pages as fill a huge one. */
    _Atomic uint64_t timed_at;           /* When the last huge page came. */
    _Atomic uint64_t dear;               /* What it took, if that began a rest; else 0. */
    _Atomic uint32_t cheap_in_a_row;
    _Atomic uint32_t chances_to_pass; /* See fault_cost_favours_replacing. */
    _Atomic bool is_ignored;
} costs;

static uint64_t huge_page_worth(void) {
    return WORTH * load_relaxed(&costs.small);
}

static uint64_t since_last_timing(void) {
    return os_ticks() - load_relaxed(&costs.timed_at);
}

/* A rest also ends when small pages have become dear too. */
bool fault_cost_favours_huge_pages(void) {
    uint64_t dear = load_relaxed(&costs.dear);
    return dear <= huge_page_worth() || since_last_timing() > REST_FACTOR * dear;
}

static uint64_t time_touch(char *address) {
    uint64_t began = os_ticks();
    *(volatile char *)address = 0;
    return os_ticks() - began;
}

/* The quickest of a few faults, since the first also makes a page table. */
static void price_small_pages(void) {
    const size_t bytes = 4 * (size_t)SMALL_PAGE;
    char *trial = os_map(bytes, SMALL_PAGE);
    if (!trial) return;
    uint64_t least = UINT64_MAX;
    for (char *page = trial; page < trial + bytes; page += SMALL_PAGE)
        least = min_size(least, time_touch(page));
    os_unmap(trial, bytes);
    store_relaxed(&costs.least_small, least * PAGES_IN_A_HUGE_ONE);
    store_relaxed(&costs.small, least * PAGES_IN_A_HUGE_ONE);
}

static void move_small_price_towards(uint64_t timing) {
    uint64_t price = load_relaxed(&costs.small);
    timing = clamp_size(timing, load_relaxed(&costs.least_small), MOST_OVER_EXPECTED * price);
    store_relaxed(&costs.small, price - price / SMOOTHING + timing / SMOOTHING);
}

void fault_cost_note_huge_page(uint64_t began) {
    if (load_relaxed(&costs.is_ignored)) return;
    uint64_t now = os_ticks(), timing = now - began;
    if (!load_relaxed(&costs.small)) price_small_pages();
    /* Small pages are timed only during rests, so a high price has to fade. */
    move_small_price_towards(0);
    uint32_t cheap = load_relaxed(&costs.cheap_in_a_row);
    bool is_dear = timing > huge_page_worth(), rests = is_dear && cheap < CHEAP_TO_FORGIVE;
    store_relaxed(&costs.cheap_in_a_row, is_dear ? 0 : cheap + (cheap < CHEAP_TO_FORGIVE));
    store_relaxed(&costs.timed_at, now);
    store_relaxed(&costs.dear,
                  rests ? min_size(timing, MOST_OVER_EXPECTED * huge_page_worth()) : 0);
}

void fault_cost_populate(char *start, size_t bytes) {
    if (fault_cost_favours_huge_pages()) {
        os_populate(start, bytes);
        return;
    }
    uint64_t began = os_ticks();
    os_populate(start, bytes);
    move_small_price_towards((os_ticks() - began) / (bytes / SMALL_PAGE) * PAGES_IN_A_HUGE_ONE);
}

/* Times a huge page's fault, and returns whether it got one. With small pages, touches far from
 * the first fault as well, and take about as long. There are two, since one may be interrupted. */
static bool fault_in(char *start) {
    enum { HUGE_FAULT_OVER_A_STORE = 32 };
    uint64_t began = os_ticks();
    os_allow_huge_pages(start, HUGE_PAGE, true);
    uint64_t first = time_touch(start), later = time_touch(start + HUGE_PAGE / 2);
    later = min_size(later, time_touch(start + HUGE_PAGE / 4));
    fault_cost_note_huge_page(began);
    bool is_huge = (later + 1) * HUGE_FAULT_OVER_A_STORE < first;
    if (!is_huge) store_relaxed(&costs.chances_to_pass, PASSED_AFTER_A_REFUSAL);
    return is_huge;
}

bool fault_cost_favours_replacing(void) {
    uint32_t to_pass = load_relaxed(&costs.chances_to_pass);
    if (to_pass) store_relaxed(&costs.chances_to_pass, to_pass - 1);
    return !to_pass && fault_cost_favours_huge_pages();
}

void fault_cost_renew(char *start) {
    os_prepare_for_huge_pages(start, HUGE_PAGE);
    fault_in(start);
    os_allow_huge_pages(start, HUGE_PAGE, false);
}

static bool run_trial(void) {
    char *trial = os_map(HUGE_PAGE, HUGE_PAGE);
    if (!trial) return false;
    bool is_huge = fault_in(trial);
    os_unmap(trial, HUGE_PAGE);
    return is_huge;
}

bool fault_cost_try_huge_page(void) {
    if (load_relaxed(&costs.is_ignored)) return true;
    if (fault_cost_favours_huge_pages() && since_last_timing() > FRESH_FACTOR * huge_page_worth())
        run_trial();
    return fault_cost_favours_huge_pages();
}

/* The setting itself is in /sys, which a sandbox may not let us open. A wrong "no" costs only
 * speed. An interrupt can make one trial say "yes" wrongly, but not several in a row. */
bool fault_cost_kernel_grants_huge_pages(void) {
    enum { TRIALS = 4 };
    for (int trial = 0; trial < TRIALS; trial++)
        if (!fault_cost_favours_huge_pages() || !run_trial()) return false;
    return true;
}

void fault_cost_ignore(void) {
    store_relaxed(&costs.is_ignored, true);
    store_relaxed(&costs.dear, 0);
}

#include "alloc/bypass.h"

#include "base/os.h"
#include "base/size_class.h"

enum {
    /* Most forks are over by then. The wait also bounds the rate at which blocks take pages. */
    CALLERS_PATIENCE_MS = 5,
    /* A call can last for ever: the program's handler for a limit may never return. The locks then
     * still keep the child's heap sound. */
    FORKS_PATIENCE_MS = 2000,
    COUNTER_BITS = 6,
};

enum phase { CALLS_GO_ON, CALLS_WAIT, CALLS_BYPASS };

/* A caller counts itself and then reads the phase; the forking thread sets the phase and then reads
 * the counts. All four steps are sequentially consistent, so one of them sees the other. */
static _Atomic uint32_t phase;
static struct counter {
    _Alignas(CACHE_LINE) _Atomic uint32_t calls;
} locking[1 << COUNTER_BITS] BULKY, bypassing BULKY;

static THREAD_LOCAL struct {
    uint8_t depth;
    bool bypasses;
} call;

/* A page of its own: the block may be read-only, or be freed already and hold a cache's link. */
struct late_free {
    void *block;
    struct late_free *next;
};

static struct late_free *_Atomic late_frees;
static _Atomic bool has_mapped;

/* It ends the page before the block. */
struct header {
    size_t usable, lead; /* The mapping starts `lead` bytes before the block. */
    uintptr_t seal;
};

static struct counter *own_counter(void) {
    return call.bypasses ? &bypassing : &locking[hash_address(&call, COUNTER_BITS)];
}

static void leave(void) {
    _Atomic uint32_t *calls = &own_counter()->calls;
    if (atomic_fetch_sub(calls, 1) == 1 && atomic_load(&phase) == CALLS_WAIT) os_wake(calls, 1);
}

static bool enter_during(enum phase wanted) {
    call.bypasses = wanted == CALLS_BYPASS;
    atomic_fetch_add(&own_counter()->calls, 1);
    if (atomic_load(&phase) == wanted) return true;
    leave();
    return false;
}

bool bypass_count_call(void) {
    if (lock_all_held) return false;
    if (call.depth++) return call.bypasses;
    while (!enter_during(CALLS_GO_ON)) {
        uint32_t seen = atomic_load(&phase);
        if (seen != CALLS_GO_ON) os_wait(&phase, seen, CALLERS_PATIENCE_MS);
        if (enter_during(CALLS_BYPASS)) return true;
    }
    return false;
}

void bypass_uncount_call(void) {
    if (!lock_all_held && !--call.depth) leave();
}

static struct header *header_of(const void *block) {
    return (struct header *)block - 1;
}

static uintptr_t seal_of(const void *block) {
    return (uintptr_t)block ^ ~os_random();
}

void *bypass_alloc(size_t size, size_t alignment) {
    if ((size | alignment) >= SIZE_BEYOND_HOPE) return NULL;
    size_t lead = max_size(alignment, os_page_size());
    size_t usable = round_up(max_size(size, 1), os_page_size());
    char *start = os_map(lead + usable, lead);
    if (!start) return NULL;
    store_relaxed(&has_mapped, true);
    *header_of(start + lead) = (struct header){usable, lead, seal_of(start + lead)};
    return start + lead;
}

size_t bypass_usable_size(const void *block) {
    if (!load_relaxed(&has_mapped) || (uintptr_t)block % os_page_size()) return 0;
    const struct header *header = header_of(block);
    /* Its page may be missing or closed, if the block is not one of these. */
    bool is_ours = os_look_at_word(&header->lead) == OS_WORD_SET ||
                   os_look_at_word((char *)&header->lead + 4) == OS_WORD_SET;
    return is_ours && header->seal == seal_of(block) ? header->usable : 0;
}

void bypass_unmap(void *block) {
    struct header header = *header_of(block);
    header_of(block)->seal = 0;
    os_unmap((char *)block - header.lead, header.lead + header.usable);
}

void bypass_free_later(void *block) {
    struct late_free *late = (struct late_free *)os_map(os_page_size(), os_page_size());
    if (!late) return; /* Losing the block is better than a deadlock. */
    *late = (struct late_free){block, load_relaxed(&late_frees)};
    while (!atomic_compare_exchange_weak(&late_frees, &late->next, late)) continue;
}

void *bypass_next_to_free(void) {
    if (!BYPASS_IS_NEEDED) return NULL;
    struct late_free *late = load_relaxed(&late_frees);
    if (!late) return NULL;
    void *block = late->block;
    store_relaxed(&late_frees, late->next);
    os_unmap((char *)late, os_page_size());
    return block;
}

/* The forking thread may itself be in a call, through the program's handler for a limit. */
static uint32_t own_calls_in(const struct counter *counter) {
    return call.depth && own_counter() == counter;
}

static void wait_for(struct counter *counter, uint64_t until) {
    uint32_t calls;
    while ((calls = atomic_load(&counter->calls)) > own_calls_in(counter) &&
           os_milliseconds() < until)
        os_wait(&counter->calls, calls, CALLERS_PATIENCE_MS);
}

void bypass_hold_calls(void) {
    if (!BYPASS_IS_NEEDED) return;
    atomic_store(&phase, CALLS_WAIT);
    uint64_t until = os_milliseconds() + FORKS_PATIENCE_MS;
    for (size_t i = 0; i < 1 << COUNTER_BITS; i++) wait_for(&locking[i], until);
}

void bypass_open(void) {
    if (BYPASS_IS_NEEDED) atomic_store(&phase, CALLS_BYPASS);
}

void bypass_close(bool is_child) {
    if (!BYPASS_IS_NEEDED) return;
    atomic_store(&phase, CALLS_WAIT);
    if (is_child) {
        store_relaxed(&bypassing.calls, 0);
        for (size_t i = 0; i < 1 << COUNTER_BITS; i++)
            store_relaxed(&locking[i].calls, own_calls_in(&locking[i]));
    }
    wait_for(&bypassing, UINT64_MAX);
}

void bypass_resume_calls(void) {
    if (!BYPASS_IS_NEEDED) return;
    atomic_store(&phase, CALLS_GO_ON);
    os_wake(&phase, INT_MAX);
}

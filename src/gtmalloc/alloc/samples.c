#include "alloc/samples.h"

#include "arena/fit.h"
#include "base/meta.h"
#include "pages/map.h"

#include <errno.h>
#include <unwind.h>

enum { BUCKET_BITS = 12 };

_Atomic size_t samples_interval;
THREAD_LOCAL ptrdiff_t samples_countdown;

static THREAD_LOCAL bool is_unwinding, has_drawn_gap;

static struct {
    struct lock lock;
    struct sample *unused;
    struct sample *buckets[1 << BUCKET_BITS];
} table BULKY;

/* A lone thread's lock is a plain store, which the fences keep in order for a signal handler. */
void samples_lock(void) {
    lock_acquire(&table.lock);
    atomic_signal_fence(memory_order_seq_cst);
}

void samples_unlock(void) {
    atomic_signal_fence(memory_order_seq_cst);
    lock_release(&table.lock);
}

bool samples_try_lock(void) {
    return lock_try(&table.lock, LOCK_HELD);
}

/* SplitMix64 over a shared counter, which orders nothing. */
static uint64_t next_random(void) {
    static _Atomic uint64_t counter;
    uint64_t bits = atomic_fetch_add_explicit(&counter, 1, memory_order_relaxed);
    bits = (bits + (uintptr_t)&counter) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* -ln(u) for a uniform u, to about 1e-4, without libm: ln(m) = 2 artanh((m - 1) / (m + 1)). */
static double draw_exponential(void) {
    uint64_t bits = next_random() >> 11 | 1;
    unsigned exponent = log2_floor(bits);
    double mantissa = (double)bits / (double)((uint64_t)1 << exponent);
    double z = (mantissa - 1) / (mantissa + 1), square = z * z;
    return (53 - exponent) * 0.6931471805599453 - 2 * z * (1 + square / 3 + square * square / 5);
}

static ptrdiff_t draw_gap(void) {
    return (ptrdiff_t)(draw_exponential() * (double)load_relaxed(&samples_interval));
}

static ptrdiff_t weight(size_t size) {
    return (ptrdiff_t)min_size(size, SIZE_BEYOND_HOPE);
}

bool samples_were_due(size_t size) {
    if (likely(samples_countdown >= 0) || is_unwinding) return false;
    if (!has_drawn_gap) {
        has_drawn_gap = true;
        samples_countdown = draw_gap() - weight(size);
        if (samples_countdown >= 0) return false;
    }
    samples_countdown = draw_gap();
    return true;
}

bool samples_are_due(size_t size) {
    if (!samples_are_on()) return false;
    samples_countdown -= weight(size);
    return samples_were_due(size);
}

struct capture {
    struct sample sample;
    size_t depth;
};

/* The linker gathers this library's code between these, so that its frames can be left out. */
extern const char gtmalloc_text_start[] HIDDEN, gtmalloc_text_end[] HIDDEN;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context) {
    struct capture *capture = context;
    uintptr_t address = _Unwind_GetIP(frame);
    bool is_ours =
        address >= (uintptr_t)gtmalloc_text_start && address < (uintptr_t)gtmalloc_text_end;
    if (address && (capture->depth || !is_ours))
        capture->sample.frames[capture->depth++] = (void *)address; // NOLINT(*-no-int-to-ptr)
    return capture->depth < SAMPLE_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static struct sample **slot_of(const void *block) {
    struct sample **slot = &table.buckets[hash_address(block, BUCKET_BITS)];
    while (*slot && (*slot)->block != block) slot = &(*slot)->next;
    return slot;
}

void samples_record(const void *block, size_t size, const void *heap) {
    struct capture capture = {.sample = {.block = block, .heap = heap, .size = size}};
    if (map_kind(block) == KIND_MEDIUM) chunk_of(block)->state = CHUNK_SAMPLED;
    int saved = errno;
    ptrdiff_t gap = samples_countdown;
    is_unwinding = true;
    if (GTMALLOC_HAS_UNWINDER) _Unwind_Backtrace(add_frame, &capture);
    is_unwinding = false;
    /* What the unwinder allocates must not make the program's next block a sample. */
    samples_countdown = gap;
    errno = saved;

    samples_lock();
    struct sample *sample = table.unused;
    if (sample) table.unused = sample->next;
    if (!sample) sample = meta_alloc(sizeof *sample);
    if (sample) {
        *sample = capture.sample;
        *slot_of(block) = sample;
    }
    samples_unlock();
}

static void remove_sample(struct sample **slot) {
    struct sample *sample = *slot;
    *slot = sample->next;
    sample->next = table.unused;
    table.unused = sample;
}

void samples_forget(const void *block) {
    samples_lock();
    struct sample **slot = slot_of(block);
    if (*slot) remove_sample(slot);
    samples_unlock();
}

void samples_forget_heap(const void *heap) {
    samples_lock();
    for (size_t bucket = 0; bucket < 1 << BUCKET_BITS; bucket++) {
        for (struct sample **slot = &table.buckets[bucket]; *slot;) {
            if ((*slot)->heap == heap)
                remove_sample(slot);
            else
                slot = &(*slot)->next;
        }
    }
    samples_unlock();
}

void samples_for_each(void (*visit)(const struct sample *sample, void *context), void *context) {
    for (size_t bucket = 0; bucket < 1 << BUCKET_BITS; bucket++)
        for (struct sample *sample = table.buckets[bucket]; sample; sample = sample->next)
            visit(sample, context);
}

void samples_at_fork(enum fork_step step) {
    lock_at_fork(&table.lock, step);
}

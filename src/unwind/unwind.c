#include "unwind/unwind.h"

#include "unwind/rules.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <ucontext.h>
#include <unwind.h>

struct walk {
    uintptr_t first, *frames;
    size_t count, capacity;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
    struct walk *walk = argument;
    int was_interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &was_interrupted);
    pc += was_interrupted != 0; /* Readers take one off, to land in the call. */
    if (!pc || (!walk->count && pc != walk->first)) return _URC_NO_REASON;
    walk->frames[walk->count++] = pc;
    return walk->count < walk->capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static size_t unwind_slowly(uintptr_t pc, uintptr_t *frames, size_t capacity) {
    struct walk walk = {.first = pc, .frames = frames, .capacity = capacity};
    frames[0] = pc;
    _Unwind_Backtrace(add_frame, &walk);
    return walk.count ? walk.count : 1;
}

#ifdef __x86_64__

enum { SET_BITS = 15, ADDRESS_BITS = 47, LARGEST_FRAME_WORDS = 1 << 24 };

/* Two entries to a set. Each is one word, with the rest of the address over the rule, so it is
 * right or absent whatever other threads do, and relaxed accesses suffice. */
static _Atomic uint64_t cache[1 << SET_BITS][2];

#define load(entry) atomic_load_explicit(entry, memory_order_relaxed)
#define store(entry, value) atomic_store_explicit(entry, value, memory_order_relaxed)

static __attribute__((noinline)) uint64_t learn(uintptr_t pc, _Atomic uint64_t *set) {
    struct rule rule = rule_for_return_address(pc);
    uint32_t bits;
    memcpy(&bits, &rule, sizeof bits);
    uint64_t entry = (uint64_t)(pc >> SET_BITS) << 32 | bits;
    if (pc >> ADDRESS_BITS) return entry;
    store(&set[1], load(&set[0]));
    store(&set[0], entry);
    return entry;
}

static inline struct rule rule_at(uintptr_t pc) {
    _Atomic uint64_t *set = cache[pc % (1 << SET_BITS)];
    uint64_t entry = load(&set[0]);
    if (entry >> 32 != pc >> SET_BITS) entry = load(&set[1]);
    if (entry >> 32 != pc >> SET_BITS) entry = learn(pc, set);
    uint32_t bits = (uint32_t)entry;
    struct rule rule;
    memcpy(&rule, &bits, sizeof rule);
    return rule;
}

size_t unwind_stack(const struct unwind_start *start, uintptr_t *frames, size_t capacity) {
    uintptr_t pc = start->pc;
    const uintptr_t *sp = start->sp, *fp = start->fp;
    size_t count = 0;
    do {
        frames[count++] = pc;
        if (count == capacity) break;
        struct rule rule = rule_at(pc);
        if (rule.kind == RULE_FROM_SP) {
            sp += rule.frame_words;
        } else if (rule.kind == RULE_FROM_FP) {
            /* A frame pointer that the program has overwritten must not be followed. */
            if (((uintptr_t)fp - (uintptr_t)sp) / sizeof *sp > LARGEST_FRAME_WORDS) break;
            sp = fp + rule.frame_words;
        } else {
            return rule.kind == RULE_LAST ? count : unwind_slowly(start->pc, frames, capacity);
        }
        if (rule.saved_fp_words) memcpy(&fp, sp - rule.saved_fp_words, sizeof fp);
        pc = sp[-1];
    } while (pc);
    return count;
}

struct unwind_start unwind_interrupted(const void *context) {
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    struct unwind_start start = {.pc = (uintptr_t)registers[REG_RIP] + 1};
    memcpy(&start.sp, &registers[REG_RSP], sizeof start.sp);
    memcpy(&start.fp, &registers[REG_RBP], sizeof start.fp);
    return start;
}

static void forget_rules(void) {
    for (size_t set = 0; set < 1 << SET_BITS; set++)
        for (size_t way = 0; way < 2; way++)
            if (load(&cache[set][way])) store(&cache[set][way], 0);
}

#else

size_t unwind_stack(const struct unwind_start *start, uintptr_t *frames, size_t capacity) {
    return unwind_slowly(start->pc, frames, capacity);
}

struct unwind_start unwind_interrupted(const void *context) {
#ifdef __aarch64__
    return (struct unwind_start){.pc = ((const ucontext_t *)context)->uc_mcontext.pc + 1};
#else
    (void)context;
    return UNWIND_CALLER;
#endif
}

static void forget_rules(void) {}

#endif

/* Only glibc's loader has it, and only glibc's unloads. */
#pragma weak _r_debug

unsigned unwind_watch_unloading(void) {
    /* Odd from the first sight of an unloading until its rules are gone. */
    static _Atomic unsigned epoch;
    unsigned seen = atomic_load(&epoch);
    bool is_unloading = &_r_debug && _r_debug.r_state == RT_DELETE;
    if (is_unloading == (seen % 2 == 1)) return seen;
    if (!is_unloading) forget_rules();
    return atomic_compare_exchange_strong(&epoch, &seen, seen + 1) ? seen + 1 : seen;
}

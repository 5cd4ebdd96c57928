#include "check/detect/guards.h"

#include "base/os.h"
#include "check/base/touched.h"
#include "check/detect/report.h"

#include <string.h>

/* `delete[]` takes the word before an object from `new` for its count of elements. This one is 1
 * once it is multiplied by an even size, so one destructor runs, and the call reaches us to be
 * reported. Its top bit shows a 0 written just before the block. */
#define ONE_ELEMENT ((uint64_t)1 << 63 | 1)

#define POISONED_END (64 * KIB)

static void front_pattern(const struct block *block, char *front) {
    __builtin_memset(front, GUARD_BYTE, GUARD);
    if (block->facts.family == FAMILY_NEW)
        __builtin_memcpy(front + GUARD - sizeof(uint64_t), &(uint64_t){ONE_ELEMENT},
                         sizeof(uint64_t));
}

static struct extent rear_guard(const struct block *block) {
    char *end = block->start + block->facts.size;
    return (struct extent){end, end + block_rear(block)};
}

void guards_paint(const struct block *block) {
    front_pattern(block, block->start - GUARD);
    memset(rear_guard(block).start, GUARD_BYTE, block_rear(block));
}

/* From the first byte that differs to the last, or an empty extent. */
static struct extent changed_part(struct extent range, int byte) {
    size_t length = (size_t)(range.end - range.start);
    if (likely(*range.start == (char)byte && memcmp(range.start, range.start + 1, length - 1) == 0))
        return (struct extent){0};
    while (range.start < range.end && *range.start == (char)byte) range.start++;
    while (range.start < range.end && range.end[-1] == (char)byte) range.end--;
    return range;
}

static struct extent changed_front(const struct block *block) {
    char expected[GUARD], *front = block->start - GUARD;
    front_pattern(block, expected);
    struct extent changed = {0};
    if (likely(memcmp(front, expected, GUARD) == 0)) return changed;
    for (size_t i = 0; i < GUARD; i++)
        if (front[i] != expected[i])
            changed = (struct extent){changed.start ? changed.start : front + i, front + i + 1};
    return changed;
}

static COLD void report_damage(enum problem problem, const struct block *block,
                               struct extent changed, const char *call, stack_id stack) {
    const struct record *record = block->record;
    if (!report_begin(problem, record->allocated,
                      problem == WRITE_AFTER_FREE ? record->released : 0))
        return;
    bool may_go_on = changed.start == block->start - GUARD || changed.end == rear_guard(block).end;
    report_headline("%s%zu byte%s at offset %td of %p, a block of %zu byte%s",
                    may_go_on ? "at least " : "", COUNTED(changed.end - changed.start),
                    changed.start - block->start, (void *)block->start, COUNTED(block->facts.size));
    if (stack) report_stack(stack, "found by %s", call);
    report_history(block);
    report_end();
}

enum mcheck_status guards_check(const struct block *block, const char *call, stack_id stack) {
    struct extent before = changed_front(block), past = changed_part(rear_guard(block), GUARD_BYTE);
    if (likely(!before.start && !past.start)) return MCHECK_OK;
    /* Another thread may have freed and poisoned it since it was looked up. */
    atomic_thread_fence(memory_order_acquire);
    if (load_relaxed(&block->record->facts) != block->facts.word) return MCHECK_OK;
    if (before.start) report_damage(WRITE_BEFORE, block, before, call, stack);
    if (past.start) report_damage(WRITE_PAST, block, past, call, stack);
    return before.start ? MCHECK_HEAD : MCHECK_TAIL;
}

static struct extent with_guards(const struct block *block) {
    return (struct extent){block->start - GUARD, rear_guard(block).end};
}

static struct extent middle_pages(struct extent whole) {
    return (struct extent){align_up(whole.start + POISONED_END, os_page_size()),
                           align_down(whole.end - POISONED_END, os_page_size())};
}

static void fill(struct extent range, int byte) {
    memset(range.start, byte, (size_t)(range.end - range.start));
}

void poison_paint(const struct block *block) {
    struct extent whole = with_guards(block);
    if (likely(block->facts.size <= LARGEST_POISONED)) {
        fill(whole, POISON_BYTE);
        return;
    }
    struct extent middle = middle_pages(whole);
    fill((struct extent){whole.start, middle.start}, POISON_BYTE);
    fill((struct extent){middle.end, whole.end}, POISON_BYTE);
    /* Locked pages cannot be discarded, and some emulators only pretend. */
    volatile char *canary = middle.start;
    *canary = 1;
    if (!os_discard(middle.start, (size_t)(middle.end - middle.start)) || *canary) fill(middle, 0);
}

static void find_non_zero(struct extent pages, void *result) {
    struct extent *changed = result;
    if (!changed->start) *changed = changed_part(pages, 0);
}

static struct extent changed_poison(const struct block *block) {
    struct extent whole = with_guards(block);
    if (likely(block->facts.size <= LARGEST_POISONED)) return changed_part(whole, POISON_BYTE);
    struct extent middle = middle_pages(whole);
    struct extent changed = changed_part((struct extent){whole.start, middle.start}, POISON_BYTE);
    touched_for_each(middle, find_non_zero, &changed);
    return changed.start ? changed
                         : changed_part((struct extent){middle.end, whole.end}, POISON_BYTE);
}

enum mcheck_status poison_check(const struct block *block) {
    struct extent changed = changed_poison(block);
    if (likely(!changed.start)) return MCHECK_OK;
    report_damage(WRITE_AFTER_FREE, block, changed, NULL, 0);
    return MCHECK_FREE;
}

/* A libFuzzer target. The input is a sequence of calls, and a shadow model knows what each live
 * block must hold, that none overlap, and what the statistics must add up to. */
#include "check.h"
#include "gtmalloc.h"

#include <errno.h>
#include <pthread.h>

/* libFuzzer keeps the input only if the process dies by a signal. */
#define _Exit(status) abort()

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { SLOTS = 256, BURST = 48, CHECKED_END = 512 };

static struct shadow {
    uint8_t *block;
    size_t usable;
    uint8_t fill;
    bool in_heap;
} slots[SLOTS];

static struct { const uint8_t *next, *end; } input;

static gt_heap *heap;
static size_t live_bytes, heap_bytes, baseline;
static bool is_limited;

static size_t take_byte(void) {
    return input.next < input.end ? *input.next++ : 0;
}

/* Near a power of two, where the boundaries are, or anywhere below one; up to 64 MiB. */
static size_t take_size(void) {
    size_t shape = take_byte(), detail = take_byte();
    size_t power = (size_t)64 << (shape < 224 ? shape / 2 % 13 : 13 + shape / 2 % 8);
    return shape % 2 ? power - 63 + detail % 128 : 1 + power / 256 * detail + detail % 16;
}

/* The bytes that the model tracks: both ends, which is where neighbours and headers lie. */
static size_t end_of(size_t size) {
    return size < CHECKED_END ? size : CHECKED_END;
}

static bool ends_hold(const uint8_t *block, size_t size, uint8_t value) {
    return is_filled(block, end_of(size), value) &&
           is_filled(block + size - end_of(size), end_of(size), value);
}

static void check_contents(const struct shadow *slot) {
    CHECK(gt_usable_size(slot->block) == slot->usable);
    CHECK(ends_hold(slot->block, slot->usable, slot->fill));
}

static void enter(struct shadow *slot, uint8_t *block, size_t size, bool in_heap) {
    static uint8_t fill;
    size_t usable = gt_usable_size(block);
    CHECK((uintptr_t)block % 16 == 0 && usable >= size);
    for (const struct shadow *other = slots; other < slots + SLOTS; other++)
        CHECK((uintptr_t)other->block + other->usable <= (uintptr_t)block ||
              (uintptr_t)block + usable <= (uintptr_t)other->block);
    *slot = (struct shadow){block, usable, (fill += 2) | 1, in_heap};
    memset(block, slot->fill, end_of(usable));
    memset(block + usable - end_of(usable), slot->fill, end_of(usable));
    live_bytes += usable;
    heap_bytes += in_heap * usable;
}

static void forget(struct shadow *slot) {
    live_bytes -= slot->usable;
    heap_bytes -= slot->in_heap * slot->usable;
    *slot = (struct shadow){0};
}

static void release(struct shadow *slot) {
    if (!slot->block) return;
    check_contents(slot);
    gt_free(slot->block);
    forget(slot);
}

static bool was_granted(const void *block) {
    CHECK(block || (is_limited && errno == ENOMEM));
    return block != NULL;
}

enum call {
    MALLOC,
    CALLOC,
    ALIGNED,
    IN_HEAP,
    REALLOC,
    GROW,
    FREE,
    MALLOC_BURST,
    FREE_BURST,
    FREE_ELSEWHERE,
    SETTING,
    CALL_COUNT
};

static void allocate(struct shadow *slot, enum call call, size_t size) {
    release(slot);
    size_t alignment = call == ALIGNED || call == IN_HEAP ? (size_t)1 << take_byte() % 24 : 1;
    uint8_t *block = call == CALLOC    ? gt_calloc(1, size)
                     : call == ALIGNED ? gt_aligned_alloc(alignment, size)
                     : call == IN_HEAP ? gt_heap_aligned_alloc(heap, alignment, size)
                                       : gt_malloc(size);
    if (!was_granted(block)) return;
    CHECK((uintptr_t)block % alignment == 0);
    CHECK(call != CALLOC || (ends_hold(block, size, 0) && is_filled(block, size % (256 * KIB), 0)));
    enter(slot, block, size, call == IN_HEAP);
}

static void resize(struct shadow *slot, size_t size) {
    if (!slot->block || size > 80 * MIB) return;
    check_contents(slot);
    struct shadow before = *slot;
    uint8_t *block = gt_realloc(slot->block, size);
    if (!was_granted(block)) return;
    CHECK(size >= before.usable ? ends_hold(block, before.usable, before.fill)
                                : is_filled(block, end_of(size), before.fill));
    forget(slot);
    enter(slot, block, size, before.in_heap);
}

static void *release_burst(void *first) {
    size_t step = 1 + take_byte() % 3;
    for (size_t i = 0; i < BURST; i++) release(&slots[(*(size_t *)first + i * step) % SLOTS]);
    return NULL;
}

static size_t bytes_in_use(void) {
    gt_statistics statistics;
    gt_stats(&statistics, sizeof statistics);
    return statistics.in_use.now;
}

static void check_everything(void) {
    for (const struct shadow *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->block) check_contents(slot);
    CHECK(bytes_in_use() == baseline + live_bytes && gt_heap_used(heap) == heap_bytes);
    CHECK_HEAP();
}

static void replace_heap(void) {
    for (struct shadow *slot = slots; slot < slots + SLOTS; slot++)
        if (slot->in_heap) forget(slot);
    gt_heap_destroy(heap);
    CHECK((heap = gt_heap_new()));
}

static void set_limit(size_t bytes) {
    gt_set_limit(bytes);
    is_limited = bytes != 0;
}

static void change_setting(size_t choice) {
    if (choice % 4 == 0) gt_trim();
    if (choice % 4 == 1) replace_heap();
    if (choice % 4 == 2) set_limit(choice / 4 % 8 * MIB);
    if (choice % 4 == 3) check_everything();
}

static void make_call(enum call call, size_t index) {
    struct shadow *slot = &slots[index];
    pthread_t thread;
    size_t size;
    switch (call) {
    case REALLOC:
        resize(slot, take_size());
        break;
    case GROW:
        resize(slot, slot->usable + slot->usable / 128 * take_byte() + 1);
        break;
    case FREE:
        release(slot);
        break;
    case MALLOC_BURST:
        size = take_size() % (300 * KIB) + 1;
        for (size_t i = 0; i < BURST; i++) allocate(&slots[(index + i) % SLOTS], MALLOC, size);
        break;
    case FREE_BURST:
        release_burst(&index);
        break;
    case FREE_ELSEWHERE:
        CHECK(pthread_create(&thread, NULL, release_burst, &index) == 0);
        pthread_join(thread, NULL);
        break;
    case SETTING:
        change_setting(index);
        break;
    default:
        allocate(slot, call, take_size());
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!heap) {
        CHECK((heap = gt_heap_new()));
        baseline = bytes_in_use();
    }
    for (input.next = data, input.end = data + size; input.next < input.end;) {
        enum call call = take_byte() % CALL_COUNT;
        make_call(call, take_byte());
    }
    check_everything();
    /* The next input starts with an empty heap, though not with a new one. */
    set_limit(0);
    for (struct shadow *slot = slots; slot < slots + SLOTS; slot++) release(slot);
    check_everything();
    return 0;
}

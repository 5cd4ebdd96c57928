#include "check/detect/blocks.h"

#include "alloc/alloc.h"
#include "check/detect/alarm.h"
#include "check/detect/guards.h"
#include "check/detect/libc_heap.h"
#include "check/detect/quarantine.h"
#include "check/detect/trace.h"

#include <errno.h>
#include <string.h>

static _Atomic bool is_pedantic;

void checked_be_pedantic(void) {
    is_pedantic = true;
}

void *fail_with(int error) {
    errno = error;
    return NULL;
}

static stack_id enter(caller from) {
    stack_id stack = stack_capture(from);
    if (unlikely(load_relaxed(&is_pedantic)))
        alarm_unless_ok(check_every_block("mcheck_pedantic", stack));
    return stack;
}

/* Gives the block an address and a record. */
static bool place(struct block *block, bool zeroed) {
    size_t bytes = block_footprint(block), alignment = block_alignment(block);
    char *base = alignment > MIN_ALIGNMENT ? alloc_aligned(bytes, alignment)
                 : zeroed                  ? alloc_zeroed(1, bytes)
                                           : alloc(bytes);
    if (!base) return false;
    block->start = base + block_front(block);
    if (likely(record_prepare(block))) return true;
    free_any(base);
    return false;
}

static bool join_heap(const struct block *block, struct checked_heap *heap, size_t replaced) {
    struct member *member = (struct member *)block_base(block);
    *member = (struct member){.heap = heap, .start = block->start};
    if (member_join(member, block->facts.size, replaced)) return true;
    free_any(member);
    return false;
}

/* `replaced` is the size of the block that this one is to take the place of. */
static void *allocate(const struct request *request, size_t replaced, stack_id stack) {
    if (unlikely((request->size | request->alignment) >> SIZE_BITS)) return fail_with(ENOMEM);
    struct block block = {
        .facts = {{.size = request->size,
                   .family = request->family,
                   .alignment_bits = request->alignment ? log2_floor(request->alignment) + 1 : 0}}};
    int saved = errno;
    if (!place(&block, request->zeroed) && !(quarantine_drain() && place(&block, request->zeroed)))
        return fail_with(ENOMEM);
    if (request->heap && !join_heap(&block, request->heap, replaced)) return fail_with(ENOMEM);
    guards_paint(&block);
    block.record->allocated = stack;
    block.record->released = 0;
    record_set_state(&block, STATE_LIVE);
    trace_block(&block, stack);
    errno = saved;
    return block.start;
}

void *checked_alloc(const struct request *request, caller from) {
    return allocate(request, 0, enter(from));
}

static void retire(struct block *block, stack_id stack) {
    if (block->facts.family == FAMILY_IN_HEAP)
        member_leave((struct member *)block_base(block), block->facts.size);
    block->record->released = stack;
    trace_block(block, stack);
    quarantine_add(block);
}

static bool is_foreign(const struct block *block) {
    return block->facts.state == STATE_NONE && libc_heap_may_own(block->start);
}

static COLD void refuse(const struct block *found, const struct release *release, stack_id stack) {
    struct block meant = record_find(misuse_report_pointer(found, release, stack));
    /* Left alone, it would be reported again as a leak. */
    if (record_claim(&meant)) retire(&meant, stack);
    alarm_sound(misuse_status(found));
}

/* Checks a claimed block, and the call that gives it up. */
static void inspect(const struct block *block, const struct release *release, stack_id stack) {
    misuse_check_release(block, release, stack);
    alarm_unless_ok(guards_check(block, release->call, stack));
}

void checked_free(void *pointer, const struct release *release, caller from) {
    if (!pointer) return;
    struct block block = record_find(pointer);
    stack_id stack = enter(from);
    if (likely(record_claim(&block))) {
        inspect(&block, release, stack);
        retire(&block, stack);
    } else if (is_foreign(&block)) {
        libc_heap_free(pointer);
    } else {
        refuse(&block, release, stack);
    }
}

static void *adopt_foreign(void *pointer, size_t size, stack_id stack) {
    void *moved = allocate(&(struct request){.size = size}, 0, stack);
    if (!moved) return NULL;
    memcpy(moved, pointer, min_size(size, libc_heap_usable_size(pointer)));
    libc_heap_free(pointer);
    return moved;
}

static void *move(struct block *block, size_t size, stack_id stack) {
    struct request request = {.size = size};
    if (block->facts.family == FAMILY_IN_HEAP) {
        request.family = FAMILY_IN_HEAP;
        request.heap = ((struct member *)block_base(block))->heap;
    }
    size_t old_size = block->facts.size;
    void *moved = size == old_size ? NULL : allocate(&request, old_size, stack);
    if (!moved) {
        record_set_state(block, STATE_LIVE);
        return size == old_size ? block->start : NULL;
    }
    memcpy(moved, block->start, min_size(size, old_size));
    retire(block, stack);
    return moved;
}

void *checked_resize(void *pointer, size_t size, const char *call, caller from) {
    struct release release = {.call = call};
    if (!pointer) return checked_alloc(&(struct request){.size = size}, from);
    if (!size) {
        checked_free(pointer, &release, from);
        return NULL;
    }
    stack_id stack = enter(from);
    struct block block = record_find(pointer);
    if (likely(record_claim(&block))) {
        inspect(&block, &release, stack);
        return move(&block, size, stack);
    }
    if (is_foreign(&block)) return adopt_foreign(pointer, size, stack);
    refuse(&block, &release, stack);
    return fail_with(ENOMEM);
}

size_t checked_size(const void *pointer, const char *call, caller from) {
    struct block block = record_find(pointer);
    if (!pointer || block.facts.state == STATE_LIVE) return block.facts.size;
    if (is_foreign(&block)) return libc_heap_usable_size(block.start);
    misuse_report_query(&block, call, stack_capture(from));
    alarm_sound(misuse_status(&block));
    return 0;
}

enum mcheck_status checked_probe(const void *pointer, caller from) {
    stack_id stack = stack_capture(from);
    struct block block = record_find(pointer);
    bool is_live = block.facts.state == STATE_LIVE;
    if (!is_live) misuse_report_query(&block, "mprobe", stack);
    enum mcheck_status status =
        is_live ? guards_check(&block, "mprobe", stack) : misuse_status(&block);
    alarm_unless_ok(status);
    return status;
}

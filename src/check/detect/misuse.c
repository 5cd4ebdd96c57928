#include "check/detect/misuse.h"

#include "check/base/settings.h"
#include "check/detect/guards.h"
#include "check/detect/report.h"

#include <stdlib.h>

static void end_with_stacks(const struct block *block, const char *call, stack_id stack) {
    report_stack(stack, "%s called", call);
    if (block->facts.state != STATE_NONE) report_history(block);
    report_end();
}

static void report_mismatch(const struct block *block, const char *call, stack_id stack) {
    report_headline("%s of %p, a block of %zu byte%s from %s", call, (void *)block->start,
                    COUNTED(block->facts.size), family_allocator(block->facts.family));
    end_with_stacks(block, call, stack);
}

static bool is_from_new(enum family family) {
    return family == FAMILY_NEW || family == FAMILY_NEW_ARRAY;
}

void misuse_check_release(const struct block *block, const struct release *release,
                          stack_id stack) {
    enum family family =
        block->facts.family == FAMILY_IN_HEAP ? FAMILY_MALLOC : block->facts.family;
    stack_id allocated = block->record->allocated;
    bool states_alignment = release->alignment || is_from_new(release->family);
    if (unlikely(block->facts.takes_any_release)) return;
    if (unlikely(family != release->family)) {
        if (!settings.mismatches) return;
        if (report_begin(MISMATCH, allocated, stack)) report_mismatch(block, release->call, stack);
    } else if (unlikely(release->has_size && release->size != block->facts.size)) {
        if (!report_begin(WRONG_SIZE, allocated, stack)) return;
        report_headline("%s was given %zu for %p, a block of %zu byte%s", release->call,
                        release->size, (void *)block->start, COUNTED(block->facts.size));
        end_with_stacks(block, release->call, stack);
    } else if (unlikely(states_alignment && release->alignment != block_alignment(block))) {
        if (!settings.mismatches || !report_begin(MISMATCH, allocated, stack)) return;
        report_headline("%s with alignment %zu of %p, a block of %zu byte%s with alignment %zu",
                        release->call, max_size(release->alignment, MIN_ALIGNMENT),
                        (void *)block->start, COUNTED(block->facts.size),
                        max_size(block_alignment(block), MIN_ALIGNMENT));
        end_with_stacks(block, release->call, stack);
    } else {
        return;
    }
    if (settings.aborts) abort();
}

/* An array of objects with destructors starts with their count, in a word or in their alignment.
 * The wrong `delete` therefore passes a pointer that is off by that much. */
static struct block missed_by_a_count(const char *pointer, const struct release *release) {
    size_t largest = max_size(release->alignment, MIN_ALIGNMENT);
    bool deletes_array = release->family == FAMILY_NEW_ARRAY;
    for (size_t count = sizeof(size_t); count <= largest; count *= 2) {
        struct block block = record_find(deletes_array ? pointer + count : pointer - count);
        if (block.facts.state == STATE_LIVE &&
            block.facts.family == (deletes_array ? FAMILY_NEW : FAMILY_NEW_ARRAY))
            return block;
    }
    return (struct block){0};
}

struct search {
    const char *pointer;
    struct block found;
};

static void note_if_around(const struct block *block, void *context) {
    struct search *search = context;
    if ((uintptr_t)search->pointer - (uintptr_t)block_base(block) < block_footprint(block))
        search->found = *block;
}

/* The block that the pointer is in or beside; else the one that last started there, if any. This
 * reads every record, so it is for reports that are new. */
static struct block block_around(const struct block *found) {
    struct search search = {found->start, *found};
    if (found->facts.state == STATE_NONE || found->facts.state == STATE_RECYCLED)
        records_for_each(note_if_around, &search);
    return search.found;
}

static void report_stray(const char *pointer, const struct block *block, const char *call,
                         stack_id stack) {
    const char *freed = block->facts.state == STATE_LIVE ? "" : "freed ";
    if (block->facts.state == STATE_NONE)
        report_headline("%s of %p, which is in no block", call, (const void *)pointer);
    else if (pointer == block->start)
        report_headline("%s of %p, a %sblock of %zu byte%s", call, (const void *)pointer, freed,
                        COUNTED(block->facts.size));
    else
        report_headline("%s at offset %td of %p, a %sblock of %zu byte%s", call,
                        pointer - block->start, (void *)block->start, freed,
                        COUNTED(block->facts.size));
    end_with_stacks(block, call, stack);
}

void *misuse_report_pointer(const struct block *found, const struct release *release,
                            stack_id stack) {
    struct block meant = missed_by_a_count(found->start, release);
    if (meant.start) {
        if (report_begin(MISMATCH, meant.record->allocated, stack))
            report_mismatch(&meant, release->call, stack);
        return meant.start;
    }
    /* An old record means nothing once another block lies over it. */
    struct block block = found->facts.state == STATE_RECYCLED ? block_around(found) : *found;
    if (block.facts.state != STATE_NONE && block.start == found->start) {
        if (report_begin(DOUBLE_FREE, block.record->allocated, stack))
            report_stray(found->start, &block, release->call, stack);
    } else if (report_begin(INVALID_FREE, 0, stack)) {
        block = block_around(found);
        report_stray(found->start, &block, release->call, stack);
    }
    return NULL;
}

void misuse_report_query(const struct block *found, const char *call, stack_id stack) {
    if (!report_begin(INVALID_QUERY, 0, stack)) return;
    struct block block = block_around(found);
    report_stray(found->start, &block, call, stack);
}

/* The standard allocation functions, C++'s operators, and gtmalloc's own names. Where the program
 * has replaced malloc or some operators, families mean nothing: the derived entry points then call
 * one another as the standards say, and end in malloc and free. */
#include "check/detect/blocks.h"
#include "entry/define.h"
#include "gtmalloc.h"

#include <malloc.h>

static bool nothing_is_replaced(void) {
    static _Atomic enum { UNKNOWN, NO, YES } answer; /* Every writer stores the same value. */
    if (unlikely(load_relaxed(&answer) == UNKNOWN))
        store_relaxed(&answer, entry_nothing_is_replaced() ? YES : NO);
    return load_relaxed(&answer) == YES;
}

/* What the runtime gets after a new_handler has run comes from malloc, in a size of its choice. */
static void *allow_any_release(void *start) {
    struct block block = record_find(start);
    block.facts.takes_any_release = true;
    if (block.facts.state == STATE_LIVE) record_set_state(&block, STATE_LIVE);
    return start;
}

ENTRY_INLINE void *entry_serve(struct entry_call call) {
    if (call.is_derived && !nothing_is_replaced()) return entry_by_default(call);
    enum family family = call.family == ENTRY_NEW_ARRAY ? FAMILY_NEW_ARRAY
                         : call.family == ENTRY_NEW     ? FAMILY_NEW
                                                        : FAMILY_MALLOC;
    if (call.action == ENTRY_RESIZE)
        return checked_resize(call.block, call.size, call.name, &UNWIND_CALLER);
    if (call.action == ENTRY_RELEASE) {
        const char *name = family == FAMILY_MALLOC ? call.name
                           : family == FAMILY_NEW  ? "delete"
                                                   : "delete[]";
        struct release release = {name, family, call.has_size, call.size, call.alignment};
        checked_free(call.block, &release, &UNWIND_CALLER);
        return NULL;
    }
    struct request request = {
        .size = call.size, .alignment = call.alignment, .family = family, .zeroed = call.zeroed};
    void *block = checked_alloc(&request, &UNWIND_CALLER);
    return block || !call.is_derived ? block : allow_any_release(entry_by_default(call));
}

ENTRY_BASIC_FUNCTIONS(ENTRY_DEFINE)
ENTRY_DERIVED_FUNCTIONS(ENTRY_DEFINE)
ENTRY_OPERATORS(ENTRY_DEFINE)
ENTRY_ALIASES(ENTRY_DEFINE_ALIAS)

ENTRY_DEFINE_ALIAS(gt_malloc, malloc)
ENTRY_DEFINE_ALIAS(gt_calloc, calloc)
ENTRY_DEFINE_ALIAS(gt_aligned_alloc, aligned_alloc)
ENTRY_DEFINE_ALIAS(gt_realloc, realloc)
ENTRY_DEFINE_ALIAS(gt_free, free)

EXPORT size_t malloc_usable_size(void *block) {
    return checked_size(block, __func__, &UNWIND_CALLER);
}

size_t gt_usable_size(const void *block) {
    return checked_size(block, __func__, &UNWIND_CALLER);
}

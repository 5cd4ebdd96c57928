/* What a derived entry point does by default, as the standards say. It calls exported names, so it
 * follows a program that has replaced malloc or some of the operators. */
#pragma once

#include "entry/list.h"
#include "entry/runtime.h"

ENTRY_INLINE void *entry_new_by_default(struct entry_call call) {
    bool single_is_ours =
        call.has_alignment ? ENTRY_IS_OURS(_ZnwmSt11align_val_t) : ENTRY_IS_OURS(_Znwm);
    bool array_is_ours =
        call.has_alignment ? ENTRY_IS_OURS(_ZnamSt11align_val_t) : ENTRY_IS_OURS(_Znam);
    bool is_array = call.family == ENTRY_NEW_ARRAY;
    void *from = __builtin_return_address(0);
    if (call.nothrow && !(single_is_ours && array_is_ours))
        return runtime_new_catching(call.size, call.alignment, is_array, call.name, from);
    if (is_array && !single_is_ours)
        return call.has_alignment ? _ZnwmSt11align_val_t(call.size, call.alignment)
                                  : _Znwm(call.size);
    return runtime_new(call.size, call.alignment, call.nothrow, call.name, from);
}

/* Each form calls the next simpler one: sized or nothrow, then array, then single, then free. */
ENTRY_INLINE void entry_delete_by_default(struct entry_call call) {
    bool is_basic = !call.has_size && !call.nothrow, is_array = call.family == ENTRY_NEW_ARRAY;
    bool calls_array = is_array && !is_basic;
    if (is_basic && !is_array)
        free(call.block);
    else if (call.has_alignment)
        (calls_array ? _ZdaPvSt11align_val_t : _ZdlPvSt11align_val_t)(call.block, call.alignment);
    else
        (calls_array ? _ZdaPv : _ZdlPv)(call.block);
}

ENTRY_INLINE void *entry_by_default(struct entry_call call) {
    if (call.action == ENTRY_RESIZE) return realloc(call.block, call.size);
    if (call.action == ENTRY_RELEASE) {
        if (call.family == ENTRY_MALLOC)
            free(call.block);
        else
            entry_delete_by_default(call);
        return NULL;
    }
    if (!call.has_text) return entry_new_by_default(call);
    char *copy = malloc(call.size);
    if (copy) *(char *)mempcpy(copy, call.text, call.size - 1) = '\0';
    return copy;
}

#define ENTRY_AND_IS_OURS(result, name, ...) &&ENTRY_IS_OURS(name)

/* If so, the operators may skip their default behaviour and go straight to the allocator. */
ENTRY_INLINE bool entry_nothing_is_replaced(void) {
    return ENTRY_IS_OURS(malloc) && ENTRY_IS_OURS(realloc) && ENTRY_IS_OURS(free) &&
           ENTRY_IS_OURS(aligned_alloc) ENTRY_BASIC_OPERATORS(ENTRY_AND_IS_OURS);
}

/* C++'s replaceable operators. They take the fast paths unless the program has replaced something
 * that the standard makes them call. */
#include "alloc/alloc.h"
#include "entry/define.h"

/* Until the constructor has run, calls take the path that is right in any case. */
static bool nothing_is_replaced;

__attribute__((constructor)) static void look_for_replacements(void) {
    nothing_is_replaced = entry_nothing_is_replaced();
}

ENTRY_INLINE void *entry_serve(struct entry_call call) {
    if (unlikely(!nothing_is_replaced)) return entry_by_default(call);
    if (call.action == ENTRY_RELEASE) {
        free_any(call.block);
        return NULL;
    }
    void *block = call.has_alignment ? NULL : alloc_fast(call.size);
    if (likely(block)) return block;
    return runtime_new(call.size, call.alignment, call.nothrow, call.name,
                       __builtin_return_address(0));
}

ENTRY_OPERATORS(ENTRY_DEFINE)

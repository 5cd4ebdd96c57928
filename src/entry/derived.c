/* Every derived entry point, with its default behaviour. Behind an allocator that lacks them, these
 * keep the calls from reaching another allocator that the program is linked with. */
#include "entry/define.h"

ENTRY_INLINE void *entry_serve(struct entry_call call) {
    return entry_by_default(call);
}

ENTRY_ALL_DERIVED(ENTRY_DEFINE)

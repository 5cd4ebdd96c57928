#include "tap.h"

// One entry point often calls another, and only the outermost is counted.
struct observation {
    unsigned outer;
    bool counted;
    struct known_block known; // the block that the call was given
};

#include "entry/forward.h"

_Thread_local volatile unsigned tap_inside;

void *calls_resolve(void) {
    entry_find_next();
    return entry_next.malloc;
}

bool calls_reach_tap(void) {
    void *(*first_malloc)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*first_free)(void *) = dlsym(RTLD_DEFAULT, "free");
    tap_inside = IN_OPERATOR;
    void *block = first_malloc(1);
    bool reached = !tap_inside;
    tap_inside = IN_FUNCTION;
    first_free(block);
    tap_inside = 0;
    return reached;
}

ENTRY_INLINE enum function function_of(struct entry_call call) {
    bool is_operator = call.family != ENTRY_MALLOC;
    if (call.action == ENTRY_RELEASE) return is_operator ? CALL_DELETE : CALL_FREE;
    if (call.action == ENTRY_RESIZE) return CALL_REALLOC;
    if (is_operator) return CALL_NEW;
    if (!call.has_alignment) return call.zeroed ? CALL_CALLOC : CALL_MALLOC;
    if (!__builtin_strcmp(call.name, "posix_memalign")) return CALL_POSIX_MEMALIGN;
    if (!__builtin_strcmp(call.name, "memalign")) return CALL_MEMALIGN;
    return __builtin_strstr(call.name, "valloc") ? CALL_VALLOC : CALL_ALIGNED_ALLOC;
}

ENTRY_INLINE struct observation observe_before(struct entry_call call, void *const *next) {
    (void)next;
    if (__builtin_expect(tap_mode == TAP_UNREADY, false)) tap_prepare();
    struct observation before = {.outer = tap_inside};
    before.counted = __builtin_expect(tap_mode == TAP_COUNTING, false) && !before.outer &&
                     (call.block || call.action != ENTRY_RELEASE);
    if (before.counted) {
        tap_inside = IN_FUNCTION;
        census_enter();
        if (call.block) before.known = census_release(call.block);
    }
    tap_inside = before.outer | (function_of(call) == CALL_NEW ? IN_OPERATOR : IN_FUNCTION);
    return before;
}

ENTRY_INLINE void observe_after(struct entry_call call, struct observation before, void *block) {
    if (before.counted && call.action == ENTRY_RELEASE) {
        census_freed(function_of(call));
    } else if (before.counted) {
        tap_inside = IN_FUNCTION;
        if (!block && (call.size || call.error) && before.known.is_known)
            census_restore(call.block, before.known.size);
        bool moved = call.action == ENTRY_RESIZE && block != call.block;
        census_allocated(
            function_of(call),
            &(struct allocation){block, call.size, before.known.size, moved, UNWIND_CALLER});
    }
    // An operator that throws never gets here. Any call that ends clears IN_OPERATOR in its place,
    // and throwing makes one, to allocate the exception.
    tap_inside = before.outer & IN_FUNCTION;
}

/* C++'s twenty replaceable operators. Each says which family it belongs to, and what it knows of
 * the block. Where the program has replaced malloc or some operators, families mean nothing: the
 * rest then call one another as the standard says, and end in malloc and free. */
#include "check/entries/entries.h"
#include "libc/runtime.h"

#include <stdlib.h>

EXPORT void *_Znwm(size_t size), *_Znam(size_t size);
EXPORT void *_ZnwmSt11align_val_t(size_t size, size_t alignment);
EXPORT void *_ZnamSt11align_val_t(size_t size, size_t alignment);
EXPORT void _ZdlPv(void *block), _ZdaPv(void *block);
EXPORT void _ZdlPvSt11align_val_t(void *block, size_t alignment);
EXPORT void _ZdaPvSt11align_val_t(void *block, size_t alignment);

static bool something_is_replaced(void) {
    static _Atomic enum { UNKNOWN, NO, YES } answer; /* Every writer stores the same value. */
    if (unlikely(load_relaxed(&answer) == UNKNOWN)) {
        void *const basics[] = {malloc,
                                free,
                                aligned_alloc,
                                _Znwm,
                                _Znam,
                                _ZnwmSt11align_val_t,
                                _ZnamSt11align_val_t,
                                _ZdlPv,
                                _ZdaPv,
                                _ZdlPvSt11align_val_t,
                                _ZdaPvSt11align_val_t};
        size_t ours = 0, count = sizeof basics / sizeof *basics;
        while (ours < count && is_our_function(basics[ours])) ours++;
        store_relaxed(&answer, ours == count ? NO : YES);
    }
    return load_relaxed(&answer) == YES;
}

/* What the runtime gets after a new_handler has run comes from malloc, in a size of its choosing.
 */
static void *from_runtime(const char *name, const struct request *request, nothrow tag,
                          caller from) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder deals in numbers
    void *start = runtime_new(name, (void *)from->pc, request->size, request->alignment, tag);
    struct block block = record_find(start);
    block.facts.takes_any_release = true;
    if (block.facts.state == STATE_LIVE) record_set_state(&block, STATE_LIVE);
    return start;
}

/* NULL leaves it to the runtime, which alone can catch what a replaced form throws. */
static void *new_by_default(const struct request *request, nothrow tag) {
    size_t size = request->size, alignment = request->alignment;
    if (request->family == FAMILY_NEW_ARRAY && !tag)
        return alignment ? _ZnwmSt11align_val_t(size, alignment) : _Znwm(size);
    if (tag || size > PTRDIFF_MAX) return NULL;
    size = max_size(size, 1);
    return alignment ? aligned_alloc(alignment, round_up(size, alignment)) : malloc(size);
}

static void *new_block(const char *name, struct request request, nothrow tag, caller from) {
    void *block =
        something_is_replaced() ? new_by_default(&request, tag) : checked_alloc(&request, from);
    return likely(block) ? block : from_runtime(name, &request, tag, from);
}

/* Each form calls the next simpler: sized or nothrow, then array, then single, then free. */
static void delete_by_default(void *block, const struct release *release, bool is_basic) {
    bool is_array = release->family == FAMILY_NEW_ARRAY, to_array = is_array && !is_basic;
    if (is_basic && !is_array)
        free(block);
    else if (release->alignment)
        (to_array ? _ZdaPvSt11align_val_t : _ZdlPvSt11align_val_t)(block, release->alignment);
    else
        (to_array ? _ZdaPv : _ZdlPv)(block);
}

static void delete_block(void *block, struct release release, nothrow tag, caller from) {
    release.call = release.family == FAMILY_NEW ? "delete" : "delete[]";
    if (something_is_replaced())
        delete_by_default(block, &release, !release.has_size && !tag);
    else
        checked_free(block, &release, from);
}

/* A tag is passed by reference, but callers in C pass anything. */
#define NOTHROW ((void)tag, (nothrow) "")

#define NEW(name, kind, aligned_to, is_nothrow, ...)                                               \
    EXPORT void *name(__VA_ARGS__);                                                                \
    void *name(__VA_ARGS__) {                                                                      \
        struct request request = {.size = size, .alignment = (aligned_to), .family = (kind)};      \
        return new_block(#name, request, is_nothrow, &UNWIND_CALLER);                              \
    }

#define DELETE(name, kind, has, sized, aligned_to, is_nothrow, ...)                                \
    EXPORT void name(__VA_ARGS__);                                                                 \
    void name(__VA_ARGS__) {                                                                       \
        struct release release = {NULL, kind, has, sized, aligned_to};                             \
        delete_block(block, release, is_nothrow, &UNWIND_CALLER);                                  \
    }

/* `n` and `d` start the mangled names of a family's new and delete. */
#define OPERATORS(n, d, kind)                                                                      \
    NEW(n##m, kind, 0, NULL, size_t size)                                                          \
    NEW(n##mRKSt9nothrow_t, kind, 0, NOTHROW, size_t size, nothrow tag)                            \
    NEW(n##mSt11align_val_t, kind, alignment, NULL, size_t size, size_t alignment)                 \
    NEW(n##mSt11align_val_tRKSt9nothrow_t, kind, alignment, NOTHROW, size_t size,                  \
        size_t alignment, nothrow tag)                                                             \
    DELETE(d##Pv, kind, false, 0, 0, NULL, void *block)                                            \
    DELETE(d##Pvm, kind, true, size, 0, NULL, void *block, size_t size)                            \
    DELETE(d##PvRKSt9nothrow_t, kind, false, 0, 0, NOTHROW, void *block, nothrow tag)              \
    DELETE(d##PvSt11align_val_t, kind, false, 0, alignment, NULL, void *block, size_t alignment)   \
    DELETE(d##PvmSt11align_val_t, kind, true, size, alignment, NULL, void *block, size_t size,     \
           size_t alignment)                                                                       \
    DELETE(d##PvSt11align_val_tRKSt9nothrow_t, kind, false, 0, alignment, NOTHROW, void *block,    \
           size_t alignment, nothrow tag)

// NOLINTBEGIN(readability-redundant-declaration): the basic forms are needed earlier
OPERATORS(_Znw, _Zdl, FAMILY_NEW)
OPERATORS(_Zna, _Zda, FAMILY_NEW_ARRAY)
// NOLINTEND(readability-redundant-declaration)

/* C++'s twenty replaceable operators, under their mangled names.
 *
 * We allocate ourselves and, on failure only, call the runtime's operator of the same name: it
 * retries, runs the new_handler, and throws. Where a program has replaced malloc or some of the
 * operators, the others call its versions, as the standard says.
 */
#include "alloc/alloc.h"
#include "libc/malloc.h"
#include "libc/runtime.h"

#include <stdlib.h>

#define NAMED(symbol) __asm__(#symbol) EXPORT
#define CALLER __builtin_return_address(0)

void *new_one(size_t size) NAMED(_Znwm);
void *new_array(size_t size) NAMED(_Znam);
void *new_one_aligned(size_t size, size_t alignment) NAMED(_ZnwmSt11align_val_t);
void *new_array_aligned(size_t size, size_t alignment) NAMED(_ZnamSt11align_val_t);
void delete_one(void *block) NAMED(_ZdlPv);
void delete_array(void *block) NAMED(_ZdaPv);
void delete_one_aligned(void *block, size_t alignment) NAMED(_ZdlPvSt11align_val_t);
void delete_array_aligned(void *block, size_t alignment) NAMED(_ZdaPvSt11align_val_t);

#define OWN(name, symbol) static __typeof__(name) own_##name __attribute__((alias(#symbol)))
OWN(new_one, _Znwm);
OWN(new_array, _Znam);
OWN(new_one_aligned, _ZnwmSt11align_val_t);
OWN(new_array_aligned, _ZnamSt11align_val_t);
OWN(delete_one, _ZdlPv);
OWN(delete_array, _ZdaPv);
OWN(delete_one_aligned, _ZdlPvSt11align_val_t);
OWN(delete_array_aligned, _ZdaPvSt11align_val_t);

/* The volatile keeps a compiler from assuming that a name is its own definition. */
static bool same_function(void *exported, void *own) {
    void *volatile resolved = exported;
    return resolved == own;
}

#define IS_OURS(name) same_function((void *)(name), (void *)own_##name)

/* Until the constructor has run, calls take the path that is right in any case. */
static bool nothing_is_replaced;

__attribute__((constructor)) static void look_for_replacements(void) {
    nothing_is_replaced = IS_OURS(malloc) && IS_OURS(free) && IS_OURS(aligned_alloc) &&
                          IS_OURS(new_one) && IS_OURS(new_array) && IS_OURS(delete_one) &&
                          IS_OURS(delete_array) && IS_OURS(new_one_aligned) &&
                          IS_OURS(new_array_aligned) && IS_OURS(delete_one_aligned) &&
                          IS_OURS(delete_array_aligned);
}

static void *from_malloc(size_t size, size_t alignment) {
    size = max_size(size, 1);
    if (!alignment) return malloc(size);
    return size > PTRDIFF_MAX ? NULL : aligned_alloc(alignment, round_up(size, alignment));
}

static NOINLINE void *new_slowly(size_t size, size_t alignment, const char *name, void *caller) {
    void *block = from_malloc(size, alignment);
    return likely(block) ? block : runtime_new(name, caller, size, alignment, NULL);
}

void *new_one(size_t size) {
    void *block = likely(nothing_is_replaced) ? alloc_fast(size) : NULL;
    return likely(block) ? block : new_slowly(size, 0, "_Znwm", CALLER);
}

void *new_array(size_t size) {
    void *block = likely(nothing_is_replaced) ? alloc_fast(size) : NULL;
    if (likely(block)) return block;
    return nothing_is_replaced ? new_slowly(size, 0, "_Znam", CALLER) : new_one(size);
}

void *new_one_aligned(size_t size, size_t alignment) {
    return new_slowly(size, alignment, "_ZnwmSt11align_val_t", CALLER);
}

void *new_array_aligned(size_t size, size_t alignment) {
    if (!nothing_is_replaced) return new_one_aligned(size, alignment);
    return new_slowly(size, alignment, "_ZnamSt11align_val_t", CALLER);
}

/* A replaced base form may throw, which only the runtime can catch. */
static void *new_or_null(const char *name, void *caller, size_t size, size_t alignment,
                         nothrow tag) {
    static const char some_tag;
    bool is_ours =
        nothing_is_replaced || (alignment ? IS_OURS(new_one_aligned) && IS_OURS(new_array_aligned)
                                          : IS_OURS(new_one) && IS_OURS(new_array));
    void *block = is_ours ? from_malloc(size, alignment) : NULL;
    if (likely(block)) return block;
    return runtime_new(name, caller, size, alignment, tag ? tag : (nothrow)&some_tag);
}

#define NEW_NOTHROW(name, symbol, alignment, ...)                                                  \
    void *name(__VA_ARGS__, nothrow tag) NAMED(symbol);                                            \
    void *name(__VA_ARGS__, nothrow tag) {                                                         \
        return new_or_null(#symbol, CALLER, size, alignment, tag);                                 \
    }

NEW_NOTHROW(new_one_nothrow, _ZnwmRKSt9nothrow_t, 0, size_t size)
NEW_NOTHROW(new_array_nothrow, _ZnamRKSt9nothrow_t, 0, size_t size)
NEW_NOTHROW(new_one_aligned_nothrow, _ZnwmSt11align_val_tRKSt9nothrow_t, alignment, size_t size,
            size_t alignment)
NEW_NOTHROW(new_array_aligned_nothrow, _ZnamSt11align_val_tRKSt9nothrow_t, alignment, size_t size,
            size_t alignment)

#define UNUSED __attribute__((unused))

/* `fallback` is the call that the standard gives as this form's default behaviour. */
#define DELETE(name, symbol, fallback, ...)                                                        \
    void name(__VA_ARGS__) NAMED(symbol);                                                          \
    void name(__VA_ARGS__) {                                                                       \
        if (likely(nothing_is_replaced))                                                           \
            free_any(block);                                                                       \
        else                                                                                       \
            (fallback);                                                                            \
    }

// NOLINTBEGIN(readability-redundant-declaration): the base forms were declared above
DELETE(delete_one, _ZdlPv, free(block), void *block)
DELETE(delete_array, _ZdaPv, delete_one(block), void *block)
DELETE(delete_one_aligned, _ZdlPvSt11align_val_t, free(block), void *block, UNUSED size_t alignment)
DELETE(delete_array_aligned, _ZdaPvSt11align_val_t, delete_one_aligned(block, alignment),
       void *block, size_t alignment)
// NOLINTEND(readability-redundant-declaration)
DELETE(delete_one_sized, _ZdlPvm, delete_one(block), void *block, UNUSED size_t size)
DELETE(delete_array_sized, _ZdaPvm, delete_array(block), void *block, UNUSED size_t size)
DELETE(delete_one_nothrow, _ZdlPvRKSt9nothrow_t, delete_one(block), void *block, UNUSED nothrow tag)
DELETE(delete_array_nothrow, _ZdaPvRKSt9nothrow_t, delete_array(block), void *block,
       UNUSED nothrow tag)
DELETE(delete_one_sized_aligned, _ZdlPvmSt11align_val_t, delete_one_aligned(block, alignment),
       void *block, UNUSED size_t size, size_t alignment)
DELETE(delete_array_sized_aligned, _ZdaPvmSt11align_val_t, delete_array_aligned(block, alignment),
       void *block, UNUSED size_t size, size_t alignment)
DELETE(delete_one_aligned_nothrow, _ZdlPvSt11align_val_tRKSt9nothrow_t,
       delete_one_aligned(block, alignment), void *block, size_t alignment, UNUSED nothrow tag)
DELETE(delete_array_aligned_nothrow, _ZdaPvSt11align_val_tRKSt9nothrow_t,
       delete_array_aligned(block, alignment), void *block, size_t alignment, UNUSED nothrow tag)

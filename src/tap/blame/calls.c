#include "tap.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

_Thread_local volatile unsigned tap_inside;

#define FORWARDED(X)                                                                               \
    X(malloc)                                                                                      \
    X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc)

#define DECLARE(name) static __typeof__(name) *next_##name;
FORWARDED(DECLARE)

// The program's own, where it has them; else NULL.
static __typeof__(malloc) *own_malloc;
static __typeof__(realloc) *own_realloc;

static void *defined_before_tap(const char *name) {
    void *first = dlsym(RTLD_DEFAULT, name);
    Dl_info theirs, ours;
    bool is_ours =
        dladdr(first, &theirs) && dladdr(&own_malloc, &ours) && theirs.dli_fbase == ours.dli_fbase;
    return is_ours ? NULL : first;
}

void *calls_resolve(void) {
#define RESOLVE(name) next_##name = dlsym(RTLD_NEXT, #name);
    FORWARDED(RESOLVE)
    own_malloc = defined_before_tap("malloc");
    own_realloc = defined_before_tap("realloc");
    return next_malloc;
}

INLINE bool ready(void) {
    return __builtin_expect(tap_mode != TAP_UNREADY, true) || tap_prepare();
}

// One entry point often calls another, and only the outermost is counted.
struct call {
    unsigned outer;
    bool counted;
};

INLINE struct call enter(unsigned kind) {
    struct call call = {.outer = tap_inside};
    call.counted = __builtin_expect(tap_mode == TAP_COUNTING, false) && !call.outer;
    if (call.counted) {
        tap_inside = IN_FUNCTION;
        census_enter();
    }
    tap_inside = call.outer | kind;
    return call;
}

// An operator that throws never leaves. Any call that ends clears IN_OPERATOR in its place, and
// throwing makes one, to allocate the exception.
INLINE void leave(struct call call) {
    tap_inside = call.outer & IN_FUNCTION;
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

// Inlined into each entry point, whose caller is then the first frame.
INLINE void *allocated(struct call call, enum function function, void *block, size_t size) {
    if (call.counted) {
        tap_inside = IN_FUNCTION;
        census_allocated(
            function, &(struct allocation){.block = block, .size = size, .caller = UNWIND_CALLER});
    }
    leave(call);
    return block;
}

#define RETURN_ALLOCATED(function, size, forward)                                                  \
    if (!ready()) return NULL;                                                                     \
    struct call call = enter(IN_FUNCTION);                                                         \
    return allocated(call, function, forward, size)

INLINE void *allocate(size_t size) {
    RETURN_ALLOCATED(CALL_MALLOC, size, next_malloc(size));
}

TAP_EXPORT void *malloc(size_t size) {
    return allocate(size);
}

TAP_EXPORT void *calloc(size_t count, size_t size) {
    RETURN_ALLOCATED(CALL_CALLOC, count * size, next_calloc(count, size));
}

TAP_EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    RETURN_ALLOCATED(CALL_ALIGNED_ALLOC, size, next_aligned_alloc(alignment, size));
}

TAP_EXPORT void *memalign(size_t alignment, size_t size) {
    RETURN_ALLOCATED(CALL_MEMALIGN, size, next_memalign(alignment, size));
}

TAP_EXPORT void *valloc(size_t size) {
    RETURN_ALLOCATED(CALL_VALLOC, size, next_valloc(size));
}

TAP_EXPORT void *pvalloc(size_t size) {
    RETURN_ALLOCATED(CALL_VALLOC, size, next_pvalloc(size));
}

TAP_EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
    if (!ready()) return ENOMEM;
    struct call call = enter(IN_FUNCTION);
    int error = next_posix_memalign(block, alignment, size);
    allocated(call, CALL_POSIX_MEMALIGN, error ? NULL : *block, size);
    return error;
}

INLINE void *resize(void *old, size_t size) {
    if (!ready()) return NULL;
    struct call call = enter(IN_FUNCTION);
    struct known_block known = {0};
    if (call.counted && old) known = census_release(old);
    void *block = next_realloc(old, size);
    if (call.counted) {
        if (!block && size && known.is_known) census_restore(old, known.size);
        census_allocated(CALL_REALLOC, &(struct allocation){block, size, known.size, block != old,
                                                            UNWIND_CALLER});
    }
    leave(call);
    return block;
}

TAP_EXPORT void *realloc(void *block, size_t size) {
    return resize(block, size);
}

// Some allocators define the next three themselves, and then their blocks would go unseen.

TAP_EXPORT void *reallocarray(void *block, size_t count, size_t size) {
    size_t total;
    if (!__builtin_mul_overflow(count, size, &total))
        return ready() && own_realloc ? own_realloc(block, total) : resize(block, total);
    errno = ENOMEM;
    return NULL;
}

INLINE char *duplicate(const char *text, size_t length) {
    char *copy = ready() && own_malloc ? own_malloc(length + 1) : allocate(length + 1);
    if (copy) *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

TAP_EXPORT char *strdup(const char *text) {
    return duplicate(text, strlen(text));
}

TAP_EXPORT char *strndup(const char *text, size_t most) {
    return duplicate(text, strnlen(text, most));
}

TAP_EXPORT void free(void *block) {
    if (!block || !ready()) return;
    struct call call = enter(IN_FUNCTION);
    if (call.counted) census_release(block);
    next_free(block);
    if (call.counted) census_freed(CALL_FREE);
    leave(call);
}

// Each C++ operator takes up to three words, and ignores those that it does not declare.
typedef void *new_operator(size_t, size_t, size_t);
typedef void delete_operator(void *, size_t, size_t);

// These stand in where the C++ runtime was loaded by dlopen with RTLD_LOCAL, out of our sight.
static void *plain_new_or_null(size_t size, size_t second, size_t third) {
    (void)second, (void)third;
    return next_malloc(size);
}

static void *aligned_new_or_null(size_t size, size_t alignment, size_t third) {
    (void)third;
    return next_memalign(alignment, size);
}

static void *or_abort(void *block) {
    if (!block) abort();
    return block;
}

static void *plain_new(size_t size, size_t second, size_t third) {
    return or_abort(plain_new_or_null(size, second, third));
}

static void *aligned_new(size_t size, size_t alignment, size_t third) {
    return or_abort(aligned_new_or_null(size, alignment, third));
}

static void plain_delete(void *block, size_t second, size_t third) {
    (void)second, (void)third;
    next_free(block);
}

static void *look_up(void *_Atomic *cache, const char *name, void *stand_in) {
    ready();
    unsigned outer = tap_inside;
    tap_inside = IN_FUNCTION;
    void *found = dlsym(RTLD_NEXT, name);
    if (!found) dlerror(); // the program must not find our error
    tap_inside = outer;
    if (!found) found = stand_in;
    *cache = found;
    return found;
}

INLINE void *next_operator(void *_Atomic *cache, const char *name, void *stand_in) {
    void *found = atomic_load_explicit(cache, memory_order_acquire);
    return found ? found : look_up(cache, name, stand_in);
}

INLINE void delete_with(delete_operator *forward, void *block, size_t second, size_t third) {
    if (!block) return;
    struct call call = enter(IN_FUNCTION);
    if (call.counted) census_release(block);
    forward(block, second, third);
    if (call.counted) census_freed(CALL_DELETE);
    leave(call);
}

#define NEW(name, stand_in)                                                                        \
    TAP_EXPORT new_operator name;                                                                  \
    void *name(size_t size, size_t second, size_t third) {                                         \
        static void *_Atomic cache;                                                                \
        new_operator *forward = next_operator(&cache, #name, stand_in);                            \
        struct call call = enter(IN_OPERATOR);                                                     \
        return allocated(call, CALL_NEW, forward(size, second, third), size);                      \
    }

#define DELETE(name)                                                                               \
    TAP_EXPORT delete_operator name;                                                               \
    void name(void *block, size_t second, size_t third) {                                          \
        static void *_Atomic cache;                                                                \
        delete_with(next_operator(&cache, #name, plain_delete), block, second, third);             \
    }

// Each form comes for one object and for an array.
#define NEWS(parameters, stand_in) NEW(_Znw##parameters, stand_in) NEW(_Zna##parameters, stand_in)
#define DELETES(parameters) DELETE(_Zdl##parameters) DELETE(_Zda##parameters)

NEWS(m, plain_new)
NEWS(mRKSt9nothrow_t, plain_new_or_null)
NEWS(mSt11align_val_t, aligned_new)
NEWS(mSt11align_val_tRKSt9nothrow_t, aligned_new_or_null)
DELETES(Pv)
DELETES(Pvm)
DELETES(PvRKSt9nothrow_t)
DELETES(PvSt11align_val_t)
DELETES(PvmSt11align_val_t)
DELETES(PvSt11align_val_tRKSt9nothrow_t)

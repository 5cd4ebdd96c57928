#include "tap.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
    size_t (*usable_size)(void *); // NULL unless it belongs to the same allocator as malloc
} next;

// One entry point often calls another: operator new calls malloc. Each counts a block only if this
// number stood still meanwhile, which needs no cleanup when the callee throws.
static _Thread_local uint64_t events __attribute__((tls_model("initial-exec")));

// dlsym may allocate while the next allocator is being looked up. No second thread exists yet.
static alignas(max_align_t) char early_heap[4096];
static size_t early_used;
static bool resolving;

static void *early_alloc(size_t size) {
    size_t rounded = (size + alignof(max_align_t)) & -alignof(max_align_t);
    if (size >= sizeof early_heap || rounded > sizeof early_heap - early_used) return NULL;
    early_used += rounded;
    return early_heap + early_used - rounded;
}

static bool is_early(const void *block) {
    return (uintptr_t)block - (uintptr_t)early_heap < sizeof early_heap;
}

const char *tap_object_of(const void *address) {
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

static bool ready(void) {
    if (resolving) return false;
    if (next.malloc) return true;
    resolving = true;
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.memalign = dlsym(RTLD_NEXT, "memalign");
    next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    next.free = dlsym(RTLD_NEXT, "free");
    void *usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
    if (strcmp(tap_object_of(usable_size), tap_object_of(next.malloc)) == 0)
        next.usable_size = usable_size;
    resolving = false;
    return true;
}

static int64_t size_of(void *block) {
    // tcmalloc allocates when it is first asked.
    static _Thread_local volatile bool asking __attribute__((tls_model("initial-exec")));
    if (!block || !next.usable_size || asking) return 0;
    asking = true;
    size_t size = next.usable_size(block);
    asking = false;
    return (int64_t)size;
}

static void *allocated(void *block, uint64_t events_before) {
    if (block && events == events_before) {
        events++;
        tap_count_allocation();
        tap_count_live(size_of(block));
    }
    return block;
}

static void released(int64_t size, uint64_t events_before) {
    if (events != events_before) return;
    events++;
    tap_count_live(-size);
}

bool tap_sees_malloc(void) {
    void *(*first_malloc)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*first_free)(void *) = dlsym(RTLD_DEFAULT, "free");
    uint64_t before = events;
    void *block = first_malloc(1);
    bool seen = events != before;
    first_free(block);
    return seen;
}

TAP_EXPORT void *malloc(size_t size) {
    uint64_t before = events;
    return ready() ? allocated(next.malloc(size), before) : early_alloc(size);
}

TAP_EXPORT void *calloc(size_t count, size_t size) {
    uint64_t before = events;
    return ready() ? allocated(next.calloc(count, size), before) : early_alloc(count * size);
}

TAP_EXPORT void *memalign(size_t alignment, size_t size) {
    uint64_t before = events;
    return ready() ? allocated(next.memalign(alignment, size), before) : NULL;
}

TAP_EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    uint64_t before = events;
    return ready() ? allocated(next.aligned_alloc(alignment, size), before) : NULL;
}

TAP_EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
    uint64_t before = events;
    int error = ready() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    if (!error) allocated(*block, before);
    return error;
}

TAP_EXPORT void *realloc(void *block, size_t size) {
    if (!ready() || is_early(block)) return NULL;
    uint64_t before = events;
    int64_t old_size = size_of(block);
    void *moved = next.realloc(block, size);
    if (events == before && (moved || size == 0)) tap_count_live(-old_size);
    return allocated(moved, before);
}

TAP_EXPORT void free(void *block) {
    if (!block || is_early(block) || !ready()) return;
    uint64_t before = events;
    int64_t size = size_of(block);
    next.free(block);
    released(size, before);
}

// Most allocators define the C++ operators themselves, so those calls never pass through malloc.
// Each operator takes up to three words, and ignores those that it does not declare.
typedef void *new_operator(size_t, size_t, size_t);
typedef void delete_operator(void *, size_t, size_t);

// A C++ runtime that was loaded by dlopen with RTLD_LOCAL is not next for us.
static void *new_without_runtime(size_t size, size_t alignment, bool may_fail) {
    void *block = alignment ? memalign(alignment, size) : malloc(size);
    if (!block && !may_fail) abort();
    return block;
}

static void *find_operator(void *_Atomic *cache, const char *name) {
    static char missing;
    if (!*cache) {
        void *found = ready() ? dlsym(RTLD_NEXT, name) : NULL;
        if (!found) dlerror(); // the program must not find our error
        *cache = found ? found : &missing;
    }
    return *cache == &missing ? NULL : *cache;
}

#define FORWARD_NEW(name, aligned, may_fail)                                                       \
    TAP_EXPORT new_operator name;                                                                  \
    void *name(size_t size, size_t second, size_t third) {                                         \
        static void *_Atomic cache;                                                                \
        new_operator *forward = find_operator(&cache, #name);                                      \
        if (!forward) return new_without_runtime(size, (aligned) ? second : 0, may_fail);          \
        uint64_t before = events;                                                                  \
        return allocated(forward(size, second, third), before);                                    \
    }

#define FORWARD_DELETE(name)                                                                       \
    TAP_EXPORT delete_operator name;                                                               \
    void name(void *block, size_t second, size_t third) {                                          \
        static void *_Atomic cache;                                                                \
        delete_block(find_operator(&cache, #name), block, second, third);                          \
    }

static void delete_block(delete_operator *forward, void *block, size_t second, size_t third) {
    if (!forward) {
        free(block);
        return;
    }
    uint64_t before = events;
    int64_t size = size_of(block);
    forward(block, second, third);
    released(size, before);
}

FORWARD_NEW(_Znwm, false, false)
FORWARD_NEW(_Znam, false, false)
FORWARD_NEW(_ZnwmRKSt9nothrow_t, false, true)
FORWARD_NEW(_ZnamRKSt9nothrow_t, false, true)
FORWARD_NEW(_ZnwmSt11align_val_t, true, false)
FORWARD_NEW(_ZnamSt11align_val_t, true, false)
FORWARD_NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, true, true)
FORWARD_NEW(_ZnamSt11align_val_tRKSt9nothrow_t, true, true)
FORWARD_DELETE(_ZdlPv)
FORWARD_DELETE(_ZdaPv)
FORWARD_DELETE(_ZdlPvm)
FORWARD_DELETE(_ZdaPvm)
FORWARD_DELETE(_ZdlPvSt11align_val_t)
FORWARD_DELETE(_ZdaPvSt11align_val_t)
FORWARD_DELETE(_ZdlPvmSt11align_val_t)
FORWARD_DELETE(_ZdaPvmSt11align_val_t)

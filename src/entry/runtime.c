#include "entry/runtime.h"

#include "entry/list.h"

#include <dlfcn.h>
#include <stdio.h>

__attribute__((weak)) void runtime_set_searching(bool is_searching) {
    (void)is_searching;
}

static bool in_same_library(void *one, void *other) {
    Dl_info first, second;
    return dladdr(one, &first) && dladdr(other, &second) && first.dli_fbase == second.dli_fbase;
}

/* Another allocator's operator would hand out blocks that our delete cannot take. */
static void *in_scope(void *scope, const char *name) {
    void *function = dlsym(scope, name);
    if (!function || in_same_library(function, (void *)in_scope)) return NULL;
    return in_same_library(function, dlsym(scope, "malloc")) ? NULL : function;
}

static void *in_library(const char *file, const char *name) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return NULL;
    void *function = in_scope(library, name);
    dlclose(library);
    return function;
}

/* The operator that `caller` would have used without us. */
static void *find_operator(const char *name, void *caller) {
    Dl_info place;
    runtime_set_searching(true);
    void *function = in_scope(RTLD_NEXT, name);
    /* A runtime that came with a plugin is outside the global scope. */
    if (!function && dladdr(caller, &place)) function = in_library(place.dli_fname, name);
    /* A tail call hides the caller. */
    if (!function) function = in_library("libstdc++.so.6", name);
    if (!function) function = in_library("libc++abi.so.1", name);
    runtime_set_searching(false);
    return function;
}

static void *call_operator(void *function, size_t size, size_t alignment, bool nothrow) {
    static const char tag;
    /* libstdc++ 12 wraps round as it aligns a size near SIZE_MAX. */
    if (size > PTRDIFF_MAX) size = (size_t)PTRDIFF_MAX + 1;
    if (alignment && nothrow)
        return ((void *(*)(size_t, size_t, const void *))function)(size, alignment, &tag);
    if (alignment) return ((void *(*)(size_t, size_t))function)(size, alignment);
    if (nothrow) return ((void *(*)(size_t, const void *))function)(size, &tag);
    return ((void *(*)(size_t))function)(size);
}

/* The operator is looked up afresh each time, since plugins differ and get unloaded. */
__attribute__((cold, noinline)) static void *
after_failure(size_t size, size_t alignment, bool nothrow, const char *name, void *caller) {
    void *function = find_operator(name, caller);
    if (function) return call_operator(function, size, alignment, nothrow);
    if (nothrow) return NULL;
    fputs("operator new is out of memory, and no C++ runtime is loaded to throw\n", stderr);
    abort();
}

void *runtime_new(size_t size, size_t alignment, bool nothrow, const char *name, void *caller) {
    void *block = alignment ? aligned_alloc(alignment, entry_round_up(size, alignment))
                            : malloc(size ? size : 1);
    return block ? block : after_failure(size, alignment, nothrow, name, caller);
}

/* This is no rare path, and any runtime can catch. So the first one found is kept, and pinned. */
void *runtime_new_catching(size_t size, size_t alignment, bool is_array, const char *name,
                           void *caller) {
    static void *_Atomic known[2][2];
    void *function = known[is_array][alignment != 0];
    if (function) return call_operator(function, size, alignment, true);
    function = find_operator(name, caller);
    if (!function) return NULL;
    void *block = call_operator(function, size, alignment, true);
    Dl_info place;
    if (dladdr(function, &place) && dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD))
        known[is_array][alignment != 0] = function;
    return block;
}

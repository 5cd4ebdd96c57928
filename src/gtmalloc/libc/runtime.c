#include "libc/runtime.h"

#include "alloc/foreign.h"
#include "base/text.h"

#include <dlfcn.h>

static bool is_ours(void *function) {
    Dl_info theirs, ours;
    return dladdr(function, &theirs) && dladdr((void *)is_ours, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

static void *in_library(const char *file, const char *name) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return NULL;
    void *function = dlsym(library, name);
    dlclose(library);
    return function && !is_ours(function) ? function : NULL;
}

static void *runtime_operator(const char *name, void *caller) {
    Dl_info place;
    foreign_open_reserve(true);
    void *function = dlsym(RTLD_NEXT, name);
    /* A runtime that came with a plugin is outside the global scope. */
    if (!function && dladdr(caller, &place)) function = in_library(place.dli_fname, name);
    /* A tail call hides the caller. */
    if (!function) function = in_library("libstdc++.so.6", name);
    if (!function) function = in_library("libc++abi.so.1", name);
    foreign_open_reserve(false);
    return function;
}

void *runtime_new(const char *name, void *caller, size_t size, size_t alignment, nothrow tag) {
    void *function = runtime_operator(name, caller);
    if (!function && tag) return NULL;
    if (!function) die("operator new is out of memory, and no C++ runtime is loaded to throw");
    /* libstdc++ 12 wraps round as it aligns a size near SIZE_MAX. */
    size = min_size(size, (size_t)PTRDIFF_MAX + 1);
    if (alignment && tag)
        return ((void *(*)(size_t, size_t, nothrow))function)(size, alignment, tag);
    if (alignment) return ((void *(*)(size_t, size_t))function)(size, alignment);
    if (tag) return ((void *(*)(size_t, nothrow))function)(size, tag);
    return ((void *(*)(size_t))function)(size);
}

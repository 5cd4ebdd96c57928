#include "libc/runtime.h"

#include "alloc/foreign.h"

#include <dlfcn.h>

static bool is_ours(void *function) {
    Dl_info theirs, ours;
    return dladdr(function, &theirs) && dladdr((void *)runtime_operator, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

static void *in_library(const char *file, const char *name) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return NULL;
    void *function = dlsym(library, name);
    dlclose(library);
    return function && !is_ours(function) ? function : NULL;
}

void *runtime_operator(const char *name, void *caller) {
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

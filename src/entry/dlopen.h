/* Defines dlopen and dlmopen, which call the includer's entry_before_dlopen and then pass the call
 * on unchanged. */
#pragma once

#include "entry/list.h"

#include <dlfcn.h>

#ifdef __GLIBC__

/* Runs before each dlopen of a file. */
static void entry_before_dlopen(int flags);

static __attribute__((noinline)) void *entry_prepare_dlopen(const char *file, int flags,
                                                            const char *name) {
    int saved = errno;
    if (file) entry_before_dlopen(flags);
    errno = saved;
    void *volatile next = dlsym(RTLD_NEXT, name); /* No tail call: RTLD_NEXT means after us. */
    return next;
}

/* The loader takes RUNPATH, $ORIGIN and the namespace from the return address, so these must end in
 * tail calls, in a debug build too. */
#if __has_attribute(musttail)
#define ENTRY_TAIL_CALLER
#define ENTRY_TAIL_CALL __attribute__((musttail))
#else
#define ENTRY_TAIL_CALLER __attribute__((optimize("O2", "optimize-sibling-calls")))
#define ENTRY_TAIL_CALL
#endif

ENTRY_EXPORT ENTRY_TAIL_CALLER void *dlopen(const char *file, int flags) {
    void *(*next)(const char *, int) = entry_prepare_dlopen(file, flags, "dlopen");
    ENTRY_TAIL_CALL return next(file, flags);
}

ENTRY_EXPORT ENTRY_TAIL_CALLER void *dlmopen(Lmid_t nsid, const char *file, int flags) {
    void *(*next)(Lmid_t, const char *, int) = entry_prepare_dlopen(file, flags, "dlmopen");
    ENTRY_TAIL_CALL return next(nsid, file, flags);
}

#endif

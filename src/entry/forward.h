/* Defines the entry points of an instrument, which is preloaded in front of an allocator and passes
 * each call on. One file of the instrument defines struct observation, includes this header, and
 * writes the two observe_ functions. The instrument calls entry_find_next before it passes a call
 * on; the first call may come before its constructor.
 *
 * Calls nest: operator new may call malloc, and strdup does. If an operator throws, observe_after
 * is not called.
 */
#pragma once

#include "entry/defaults.h"
#include "entry/dlopen.h"
#include "entry/redirect.h"

#include <gnu/lib-names.h>

/* Once it is found, `*next` is the function that the call goes to, or NULL if there is none. */
ENTRY_INLINE struct observation observe_before(struct entry_call call, void *const *next);
/* `block` is the call's result: NULL for a failure, or a release. */
ENTRY_INLINE void observe_after(struct entry_call call, struct observation before, void *block);

/* The includer may define this first, to see the flags of each dlopen. */
#ifndef OBSERVE_DLOPEN
#define OBSERVE_DLOPEN(flags) (void)(flags)
#endif

#define ENTRY_NEXT_FIELD(result, name, ...) __typeof__(name) *(name);
static struct { ENTRY_ALL(ENTRY_NEXT_FIELD) } entry_next;

/* Call it once, before a second thread exists: starting one allocates. The loader allocates for a
 * look-up that fails, so the basic functions come first, and the instrument must pass over calls
 * that arrive meanwhile. The last look-up succeeds, which clears dlerror. */
static void entry_find_next(void) {
#define ENTRY_FIND_NEXT(result, name, ...) entry_next.name = dlsym(RTLD_NEXT, #name);
    ENTRY_ALL(ENTRY_FIND_NEXT)
    ENTRY_FIND_NEXT(BLOCK, malloc, )
}

/* A derived function may have no next one: free_sized in an older libc, or the operators where the
 * C++ runtime comes with a plugin. A basic one lacks it only within entry_find_next, when an older
 * dlsym calls calloc and can do without. */
ENTRY_INLINE void *entry_without_next(struct entry_call call) {
    if (call.is_derived && !call.error) return entry_by_default(call);
    if (call.action != ENTRY_RELEASE) errno = ENOMEM;
    return NULL;
}

#define ENTRY_PASS_BLOCK(next, arguments)                                                          \
    void *served = (next) ? next arguments : entry_without_next(call);                             \
    observe_after(call, before, served);                                                           \
    return served
#define ENTRY_PASS_TEXT ENTRY_PASS_BLOCK
#define ENTRY_PASS_STATUS(next, arguments)                                                         \
    int error = (next) ? next arguments : ENOMEM;                                                  \
    observe_after(call, before, error ? NULL : *result);                                           \
    return error
#define ENTRY_PASS_NOTHING(next, arguments)                                                        \
    (next) ? next arguments : (void)entry_without_next(call);                                      \
    observe_after(call, before, NULL)

#define ENTRY_FORWARD(result, name, parameters, arguments, ...)                                    \
    ENTRY_TYPE_##result name parameters {                                                          \
        const struct entry_call call = ENTRY_CALL(name, __VA_ARGS__);                              \
        struct observation before = observe_before(call, (void *const *)&entry_next.name);         \
        ENTRY_PASS_##result(entry_next.name, arguments);                                           \
    }                                                                                              \
    ENTRY_DEFINE_OWN_NAME(name)

ENTRY_ALL(ENTRY_FORWARD)

/* Calls that would go straight from libc's table to the next malloc are led through the instrument.
 * That is so for glibc's, and for one that redirects the table to itself when it sees a dlopen.
 * Another is bypassed, as it would be without the instrument. */
static void entry_before_dlopen(int flags) {
    static _Atomic bool is_done;
    OBSERVE_DLOPEN(flags);
    if (is_done || !entry_next.malloc) return;
    __typeof__(dlopen) *next_dlopen = dlsym(RTLD_NEXT, "dlopen");
    next_dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (entry_next.malloc == redirect_libc_symbol("malloc"))
        redirect_libc(ENTRY_BASIC_FUNCTIONS(ENTRY_NAME));
    is_done = true;
}

/* Defines an allocator's entry points. The includer writes entry_serve, and then applies
 * ENTRY_DEFINE to the lists that it wants: ENTRY_BASIC_FUNCTIONS(ENTRY_DEFINE). */
#pragma once

#include "entry/defaults.h"

/* Carries out a call whose arguments are valid. Returns the block, or NULL with errno set; NULL for
 * a release. */
ENTRY_INLINE void *entry_serve(struct entry_call call);

ENTRY_INLINE void *entry_serve_block(struct entry_call call) {
    if (__builtin_expect(!call.error, true)) return entry_serve(call);
    errno = call.error;
    return NULL;
}

ENTRY_INLINE int entry_serve_status(struct entry_call call, void **result) {
    if (call.error) return call.error;
    void *block = entry_serve(call);
    if (block) *result = block;
    return block ? 0 : ENOMEM;
}

#define ENTRY_SERVE_BLOCK(call) return entry_serve_block(call)
#define ENTRY_SERVE_TEXT ENTRY_SERVE_BLOCK
#define ENTRY_SERVE_STATUS(call) return entry_serve_status(call, result)
#define ENTRY_SERVE_NOTHING(call) entry_serve(call)

#define ENTRY_DEFINE(result, name, parameters, arguments, ...)                                     \
    ENTRY_TYPE_##result name parameters {                                                          \
        ENTRY_SERVE_##result(ENTRY_CALL(name, __VA_ARGS__));                                       \
    }                                                                                              \
    ENTRY_DEFINE_OWN_NAME(name)

#define ENTRY_DEFINE_ALIAS(alias, name) ENTRY_EXPORT __typeof__(name) alias ENTRY_ALIAS_OF(name);

/* Checked allocation, which every entry point comes down to. A failure is NULL with ENOMEM; nothing
 * else changes errno. A bad release is reported and then ignored, so the heap stays whole. */
#pragma once

#include "check/detect/misuse.h"
#include "check/state/members.h"

typedef const struct unwind_start *caller;

struct request {
    size_t size;
    size_t alignment; /* A power of two, or 0 where the call has none. */
    enum family family;
    bool zeroed;
    struct checked_heap *heap; /* For FAMILY_IN_HEAP. */
};

void *checked_alloc(const struct request *request, caller from);
void checked_free(void *pointer, const struct release *release, caller from);

/* As realloc. A block whose size changes always moves, so that stale pointers show. */
void *checked_resize(void *pointer, size_t size, const char *call, caller from);

/* The size that was asked for: the next byte is a guard's. */
size_t checked_size(const void *pointer, const char *call, caller from);

enum mcheck_status checked_probe(const void *pointer, caller from);

/* From now on, each call checks every block first. */
void checked_be_pedantic(void);

COLD void *fail_with(int error);

/* A close-fitting heap inside memory that someone else supplies. It takes no lock, makes no system
 * call, and is unknown to the map. */
#pragma once

#include "arena/fit.h"

struct buffer {
    struct fit fit;
    struct chunk *first;
    char *end;
    size_t used, limit; /* Usable bytes of live blocks. */
};

/* False if `bytes` is too few for the free lists and one block. */
bool buffer_init(struct buffer *buffer, char *start, size_t bytes);

static inline bool buffer_holds(const struct buffer *buffer, const void *block) {
    return (uintptr_t)block > (uintptr_t)buffer->first && (uintptr_t)block < (uintptr_t)buffer->end;
}

/* Each gives NULL when there is no room. */
void *buffer_alloc(struct buffer *buffer, size_t size, size_t alignment);
void *buffer_realloc(struct buffer *buffer, void *block, size_t size);
void buffer_free(struct buffer *buffer, void *block);

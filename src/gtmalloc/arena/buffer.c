#include "arena/buffer.h"

#include "base/text.h"

#include <string.h>

/* With its alignment, it still fits a chunk's count of grains. */
#define LARGEST_BLOCK (FIT_REGION_MAX / 2)

bool buffer_init(struct buffer *buffer, char *start, size_t bytes) {
    size_t gap = (size_t)(align_up(start, GRAIN) - start);
    bytes = min_size(excess_over(bytes, gap), FIT_REGION_MAX) / GRAIN * GRAIN;
    size_t bins = bin_of((uint32_t)(bytes / GRAIN)) + 1;
    size_t list_bytes = round_up(bins * sizeof(struct link *), GRAIN);
    if (bytes < list_bytes + CHUNK_MIN + CHUNK_HEADER) return false;
    start += gap;
    *buffer = (struct buffer){.fit.bins.lists = memset(start, 0, list_bytes),
                              .first = chunk_at(start + list_bytes),
                              .end = start + bytes,
                              .limit = SIZE_MAX};
    fit_add_region(&buffer->fit, start + list_bytes, bytes - list_bytes, (struct joins){0});
    return true;
}

static size_t room_in(const struct buffer *buffer, size_t replacing) {
    return excess_over(buffer->limit, buffer->used - replacing);
}

/* `replacing` is the usable size of a block that is about to be freed. */
static void *take(struct buffer *buffer, size_t size, size_t alignment, size_t replacing) {
    if (size > LARGEST_BLOCK || alignment > LARGEST_BLOCK / 2) return NULL;
    struct chunk *chunk = fit_alloc(&buffer->fit, size, alignment);
    if (!chunk) return NULL;
    if (chunk_usable(chunk) > room_in(buffer, replacing)) {
        fit_free(&buffer->fit, chunk);
        return NULL;
    }
    chunk->state = CHUNK_UNCACHED;
    buffer->used += chunk_usable(chunk);
    return chunk_block(chunk);
}

void *buffer_alloc(struct buffer *buffer, size_t size, size_t alignment) {
    return take(buffer, size, alignment, 0);
}

static struct chunk *live_chunk(const struct buffer *buffer, void *block) {
    if (!buffer_holds(buffer, block) || !chunk_is_live(chunk_of(block))) die_not_a_block(block);
    return chunk_of(block);
}

void buffer_free(struct buffer *buffer, void *block) {
    struct chunk *chunk = live_chunk(buffer, block);
    buffer->used -= chunk_usable(chunk);
    fit_free(&buffer->fit, chunk);
}

void *buffer_realloc(struct buffer *buffer, void *block, size_t size) {
    struct chunk *chunk = live_chunk(buffer, block);
    size_t before = chunk_usable(chunk);
    bool may_stay = size <= before ||
                    (size <= LARGEST_BLOCK && fit_most_usable(size) <= room_in(buffer, before));
    if (may_stay && fit_resize(&buffer->fit, chunk, size)) {
        buffer->used += chunk_usable(chunk) - before;
        return block;
    }
    void *moved = take(buffer, size, GRAIN, before);
    if (!moved) return NULL;
    memcpy(moved, block, before);
    buffer_free(buffer, block);
    return moved;
}

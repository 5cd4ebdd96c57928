/* Blocks cut to size from regions of memory, with boundary tags and segregated free lists.
 *
 * A region is a row of chunks that ends in a fence, a header of size 0. Free neighbours are always
 * merged. Nothing here locks or asks for memory: the caller does both.
 */
#pragma once

#include "base/bins.h"

enum { GRAIN = MIN_ALIGNMENT, CHUNK_HEADER = 16, CHUNK_MIN = 32 };

#define FIT_LONG (192 * KIB)
#define FIT_REGION_MAX ((size_t)UINT32_MAX * GRAIN)

/* Unlikely values, so that a stray pointer seldom passes for a live block. */
enum chunk_state {
    CHUNK_LIVE = 0x6b1d2e47,     /* Its freer may cache it. */
    CHUNK_UNCACHED = 0x6b1d2e48, /* Live, and goes straight back to its arena. */
    CHUNK_SAMPLED = 0x6b1d2e49,  /* As uncached, and in the heap profile. */
    CHUNK_CACHED = 0x6b1d2e4a,
    CHUNK_DEAD = 0x6b1d2e4b,
    CHUNK_HOLLOW = 0x6b1d2e4c, /* Free, and its whole pages have been given back. */
};

/* The holder of a chunk that is not free reads `grains` and writes `state` and `taker` with no
 * lock. A neighbour, under the lock, writes only `free_before` and `starts_region`. */
struct chunk {
    uint32_t grains;      /* The size, header included. */
    uint32_t free_before; /* The grains of the chunk before, if that is free; else 0. */
    uint32_t state;
    bool is_free, starts_region;
    uint16_t taker;                   /* A hint, for thread caches, of which one asked for it. */
    _Alignas(GRAIN) struct link link; /* The block starts here. */
};
_Static_assert(offsetof(struct chunk, link) == CHUNK_HEADER && sizeof(struct chunk) == CHUNK_MIN,
               "a free chunk holds a header and a link");

struct fit {
    struct bins bins;
    size_t free_bytes;
    size_t long_free_bytes; /* The part of that in chunks of FIT_LONG or more. */
};

static inline struct chunk *chunk_at(void *address) {
    return address;
}

static inline struct chunk *chunk_of(const void *block) {
    return chunk_at((char *)block - CHUNK_HEADER);
}

static inline void *chunk_block(struct chunk *chunk) {
    return &chunk->link;
}

static inline size_t chunk_bytes(const struct chunk *chunk) {
    return (size_t)chunk->grains * GRAIN;
}

static inline size_t chunk_usable(const struct chunk *chunk) {
    return chunk_bytes(chunk) - CHUNK_HEADER;
}

static inline struct chunk *chunk_next(struct chunk *chunk) {
    return chunk_at((char *)chunk + chunk_bytes(chunk));
}

static inline bool chunk_is_fence(const struct chunk *chunk) {
    return chunk->grains == 0;
}

static inline bool chunk_is_live(const struct chunk *chunk) {
    return chunk->state - CHUNK_LIVE <= CHUNK_SAMPLED - CHUNK_LIVE;
}

/* The chunk that holds a block of `size`. */
static inline size_t chunk_bytes_for(size_t size) {
    return max_size(round_up(size, GRAIN) + CHUNK_HEADER, CHUNK_MIN);
}

/* The free chunk that is sure to hold it at `alignment`. */
static inline size_t fit_bytes_for(size_t size, size_t alignment) {
    return chunk_bytes_for(size) + (alignment > GRAIN ? alignment + GRAIN : 0);
}

/* The most that the block may come to: it takes along a remainder too short to stand alone. */
static inline size_t fit_most_usable(size_t size) {
    return chunk_bytes_for(size) - CHUNK_HEADER + CHUNK_MIN - GRAIN;
}

/* Which of its neighbours new memory becomes one region with. */
struct joins {
    bool previous, next;
};

void fit_add_region(struct fit *fit, char *start, size_t bytes, struct joins joins);

bool fit_has_room(const struct fit *fit, size_t size, size_t alignment);

/* NULL if nothing fits. The caller sets the state. */
struct chunk *fit_alloc(struct fit *fit, size_t size, size_t alignment);

/* Returns the free chunk that it has become part of. */
struct chunk *fit_free(struct fit *fit, struct chunk *chunk);

/* Makes the block hold `size` where it is, if its neighbour allows. */
bool fit_resize(struct fit *fit, struct chunk *chunk, size_t size);

/* Takes the whole aligned steps of a free chunk out of its region, which may leave two regions.
 * Returns their length, which may be 0, and sets *start. */
size_t fit_cut_out(struct fit *fit, struct chunk *chunk, size_t step, char **start);

/* Returns non-zero to stop. */
typedef int block_visitor(void *block, size_t usable_size, void *context);

/* Visits the blocks of a region that are not free; returns what stopped it, or 0. */
int fit_walk(struct chunk *first, block_visitor *visit, void *context);

struct fit_census {
    size_t region_bytes, free_bytes, out_bytes;
};

/* Checks the tags of a region of at most `most` bytes, and adds it to the census. NULL, or the
 * fault. */
const char *fit_verify_region(struct chunk *first, size_t most, struct fit_census *census);
/* Checks the free lists against the free bytes of all regions. */
const char *fit_verify_lists(const struct fit *fit, size_t free_bytes);

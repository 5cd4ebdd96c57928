#include "arena/fit.h"

#include "base/text.h"

static uint32_t grains_in(size_t bytes) {
    return (uint32_t)(bytes / GRAIN);
}

static size_t distance(const void *from, const void *to) {
    return (size_t)((const char *)to - (const char *)from);
}

static size_t if_long(size_t bytes) {
    return bytes >= FIT_LONG ? bytes : 0;
}

/* A fence, until it is given a size. */
static struct chunk *new_header(void *address, bool starts_region) {
    struct chunk *chunk = address;
    chunk->grains = chunk->free_before = 0;
    chunk->state = CHUNK_DEAD;
    chunk->is_free = false;
    chunk->starts_region = starts_region;
    return chunk;
}

/* The size is passed in because reading back a header that was only just written would wait for
 * its cache line. */
ALWAYS_INLINE void enlist(struct fit *fit, struct chunk *chunk, size_t bytes) {
    chunk->grains = grains_in(bytes);
    chunk->state = CHUNK_DEAD;
    chunk->is_free = true;
    chunk_at((char *)chunk + bytes)->free_before = grains_in(bytes);
    fit->free_bytes += bytes;
    fit->long_free_bytes += if_long(bytes);
    bins_insert(&fit->bins, &chunk->link, grains_in(bytes));
}

/* Leaves the next chunk's `free_before` to the caller. */
ALWAYS_INLINE void delist(struct fit *fit, struct chunk *chunk) {
    struct link *link = &chunk->link;
    if (unlikely(link->next->prev != link || link->prev->next != link)) die_overwritten(link);
    chunk->is_free = false;
    size_t bytes = chunk_bytes(chunk);
    fit->free_bytes -= bytes;
    fit->long_free_bytes -= if_long(bytes);
    bins_remove(&fit->bins, &chunk->link, chunk->grains);
}

/* The chunk is in no list, and the one after it is not free. */
ALWAYS_INLINE void shorten(struct fit *fit, struct chunk *chunk, size_t bytes) {
    size_t spare = chunk_bytes(chunk) - bytes;
    if (spare < CHUNK_MIN) {
        chunk_next(chunk)->free_before = 0;
        return;
    }
    chunk->grains = grains_in(bytes);
    enlist(fit, new_header((char *)chunk + bytes, false), spare);
}

ALWAYS_INLINE void absorb_next_if_free(struct fit *fit, struct chunk *chunk) {
    struct chunk *next = chunk_next(chunk);
    if (!next->is_free) return;
    delist(fit, next);
    chunk->grains += next->grains;
}

struct chunk *fit_free(struct fit *fit, struct chunk *chunk) {
    chunk->state = CHUNK_DEAD;
    absorb_next_if_free(fit, chunk);
    if (chunk->free_before) {
        struct chunk *before = chunk_at((char *)chunk - (size_t)chunk->free_before * GRAIN);
        delist(fit, before);
        before->grains += chunk->grains;
        chunk = before;
    }
    enlist(fit, chunk, chunk_bytes(chunk));
    return chunk;
}

void fit_add_region(struct fit *fit, char *start, size_t bytes, struct joins joins) {
    struct chunk *chunk = joins.previous ? chunk_of(start) : new_header(start, true);
    struct chunk *next =
        joins.next ? chunk_at(start + bytes) : new_header(start + bytes - CHUNK_HEADER, false);
    next->starts_region = false;
    chunk->grains = grains_in(distance(chunk, next));
    fit_free(fit, chunk);
}

/* The first of the size's own bin often fits, and closely; any chunk of a later bin does. */
ALWAYS_INLINE struct chunk *find(const struct fit *fit, size_t bytes) {
    unsigned bin = bins_first_from(&fit->bins, bin_of(grains_in(bytes)));
    if (bin != BIN_NONE && chunk_bytes(chunk_of(fit->bins.lists[bin])) < bytes)
        bin = bins_first_from(&fit->bins, bin + 1);
    return bin == BIN_NONE ? NULL : chunk_of(fit->bins.lists[bin]);
}

bool fit_has_room(const struct fit *fit, size_t size, size_t alignment) {
    return find(fit, fit_bytes_for(size, alignment)) != NULL;
}

static struct chunk *skip_to_alignment(struct fit *fit, struct chunk *chunk, size_t alignment) {
    size_t gap = distance(chunk_block(chunk), align_up(chunk_block(chunk), alignment));
    if (!gap) return chunk;
    if (gap < CHUNK_MIN) gap += alignment;
    struct chunk *aligned = new_header((char *)chunk + gap, false);
    aligned->grains = chunk->grains - grains_in(gap);
    enlist(fit, chunk, gap);
    return aligned;
}

struct chunk *fit_alloc(struct fit *fit, size_t size, size_t alignment) {
    struct chunk *chunk = find(fit, fit_bytes_for(size, alignment));
    if (unlikely(!chunk)) return NULL;
    delist(fit, chunk);
    if (unlikely(alignment > GRAIN)) chunk = skip_to_alignment(fit, chunk, alignment);
    shorten(fit, chunk, chunk_bytes_for(size));
    return chunk;
}

bool fit_resize(struct fit *fit, struct chunk *chunk, size_t size) {
    struct chunk *next = chunk_next(chunk);
    size_t bytes = chunk_bytes_for(size);
    if (bytes > chunk_bytes(chunk) + (next->is_free ? chunk_bytes(next) : 0)) return false;
    absorb_next_if_free(fit, chunk);
    shorten(fit, chunk, bytes);
    return true;
}

/* Where a cut may start: after a fence, and after a chunk of legal size or none. */
static char *cut_start(struct chunk *chunk, size_t step) {
    if (chunk->starts_region) return (char *)chunk;
    char *start = align_up(chunk_block(chunk), step);
    size_t left = distance(chunk_block(chunk), start);
    return left && left < CHUNK_MIN ? start + step : start;
}

static char *cut_end(struct chunk *next, size_t step) {
    if (chunk_is_fence(next)) return chunk_block(next);
    char *end = align_down((char *)next, step);
    size_t left = distance(end, next);
    return left && left < CHUNK_MIN ? end - step : end;
}

size_t fit_cut_out(struct fit *fit, struct chunk *chunk, size_t step, char **start) {
    struct chunk *next = chunk_next(chunk);
    char *from = cut_start(chunk, step), *to = cut_end(next, step);
    if (from >= to) return 0;
    delist(fit, chunk);
    if (!chunk->starts_region) {
        struct chunk *fence = new_header(from - CHUNK_HEADER, false);
        if (fence != chunk) enlist(fit, chunk, distance(chunk, fence));
    }
    if (to == (char *)next) {
        next->free_before = 0;
        next->starts_region = true;
    } else if (!chunk_is_fence(next)) {
        enlist(fit, new_header(to, true), distance(to, next));
    }
    *start = from;
    return distance(from, to);
}

int fit_walk(struct chunk *first, block_visitor *visit, void *context) {
    int stop = 0;
    for (struct chunk *chunk = first; !stop && !chunk_is_fence(chunk); chunk = chunk_next(chunk))
        if (!chunk->is_free) stop = visit(chunk_block(chunk), chunk_usable(chunk), context);
    return stop;
}

const char *fit_verify_region(struct chunk *first, size_t most, struct fit_census *census) {
    uint32_t free_before = 0;
    for (struct chunk *chunk = first;; chunk = chunk_next(chunk)) {
        size_t through_header = distance(first, chunk_block(chunk));
        if (chunk->free_before != free_before || chunk->starts_region != (chunk == first) ||
            through_header + chunk_bytes(chunk) > most)
            return "a medium block's header was overwritten";
        if (chunk_is_fence(chunk)) {
            census->region_bytes += through_header;
            return NULL;
        }
        if (chunk->is_free && free_before) return "two free medium blocks were not merged";
        free_before = chunk->is_free ? chunk->grains : 0;
        if (chunk->is_free)
            census->free_bytes += chunk_bytes(chunk);
        else
            census->out_bytes += chunk_usable(chunk);
    }
}

const char *fit_verify_lists(const struct fit *fit, size_t free_bytes) {
    size_t listed = 0, listed_long = 0;
    bins_for_each(bin, &fit->bins) {
        list_for_each(link, fit->bins.lists[bin]) {
            const struct chunk *chunk = chunk_of(link);
            listed += chunk_bytes(chunk);
            listed_long += if_long(chunk_bytes(chunk));
            if (!chunk->is_free || bin_of(chunk->grains) != bin || listed > free_bytes)
                return "a list of free medium blocks is damaged";
        }
    }
    bool agrees =
        listed == free_bytes && listed == fit->free_bytes && listed_long == fit->long_free_bytes;
    return agrees ? NULL : "a free medium block is in no list";
}

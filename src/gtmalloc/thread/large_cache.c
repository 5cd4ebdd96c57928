#include "thread/large_cache.h"

#include "arena/density.h"
#include "base/os.h"
#include "pages/pages.h"

/* How much of the start of a very long block stays resident. */
#define KEPT_START (4 * MIB)
#define KEPT_BY_A_WORKER (512 * KIB)

/* Each probe of a page that was given back costs a fault. */
enum { FREES_BETWEEN_PROBES = 128 };

static void let_go(struct large_cache *cache, struct span *span) {
    cache->freed_sizes[cache->next_freed++ % LARGE_SLOTS] = large_usable(span);
    cache->frees_until_probe = 0;
    large_free(span);
}

void large_cache_note_miss(struct large_cache *cache, struct span *span, size_t size) {
    for (size_t i = 0; i < LARGE_SLOTS; i++)
        if (large_size_suits(cache->freed_sizes[i], size)) span->large.is_repeat = true;
}

/* Under `ulimit -v`, a mapping that is kept could make the program's own next one fail. */
static bool has_addresses_to_spare(const struct span *span) {
    char *trial = os_map(2 * span->large.bytes, 1);
    return trial && os_unmap(trial, 2 * span->large.bytes);
}

/* A very long block may stay if it seems barely used. A page of zeros seems so too, and therefore
 * all but the block's two ends goes back to the kernel. */
static bool hollow_out(struct large_cache *cache, struct span *span) {
    char *from = align_down(span->start + KEPT_START, HUGE_PAGE);
    size_t bytes = (size_t)(align_down(span->start + span->large.bytes - MIB, HUGE_PAGE) - from);
    if (!cache->frees_until_probe) {
        if (!density_is_low(from, bytes) || !has_addresses_to_spare(span)) return false;
        cache->frees_until_probe = FREES_BETWEEN_PROBES;
    }
    cache->frees_until_probe--;
    return os_discard(from, bytes);
}

static bool make_room(struct large_cache *cache, struct span *span) {
    size_t held = load_relaxed(&cache->bytes), size = large_usable(span);
    if (load_relaxed(&page_hints.is_worker) && held + size > KEPT_BY_A_WORKER) return false;
    return size > LARGEST_KEPT ? !held && hollow_out(cache, span) : held + size <= LARGEST_KEPT;
}

void large_cache_free(struct large_cache *cache, struct span *span) {
    /* A very long block is kept only alone, and saves more than a few short ones do. */
    if (large_usable(span) > LARGEST_KEPT && span->large.is_repeat &&
        load_relaxed(&cache->bytes) <= LARGE_SLOTS * MEDIUM_MAX)
        large_cache_flush(cache);
    struct span **slot = cache->slots;
    while (slot < cache->slots + LARGE_SLOTS && *slot) slot++;
    /* Reused by calloc, a marked block would seem to have been filled with zeros. */
    bool is_wanted = span->large.is_repeat && !span->large.marks;
    if (!is_wanted || slot == cache->slots + LARGE_SLOTS || !make_room(cache, span)) {
        let_go(cache, span);
        return;
    }
    *slot = span;
    cache->age = 0;
    span->large.is_cached = true;
    store_relaxed(&cache->bytes, load_relaxed(&cache->bytes) + large_usable(span));
}

void large_cache_flush(struct large_cache *cache) {
    if (!load_relaxed(&cache->bytes)) return;
    for (struct span **slot = cache->slots; slot < cache->slots + LARGE_SLOTS; slot++) {
        if (*slot) let_go(cache, *slot);
        *slot = NULL;
    }
    store_relaxed(&cache->bytes, 0);
}

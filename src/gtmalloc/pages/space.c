#include "pages/space.h"

#include "base/os.h"

/* `ulimit -v` and mlockall count reservations, so each is in proportion to what came before. */
#define FIRST_RESERVATION (2 * MIB)
#define LEAST_RESERVATION (8 * MIB)
#define LARGEST_RESERVATION (256 * MIB)

static size_t mapped;
static char *newest;

size_t space_mapped(void) {
    return mapped;
}

/* The least that is both a whole unit and a whole page. */
static size_t granule(void) {
    return max_size(UNIT, os_page_size());
}

static bool reserve(size_t bytes, size_t alignment) {
    /* Mappings grow downwards. One that lands next to the last merges with it, here and in the
     * kernel. */
    char *hint = (uintptr_t)newest > bytes ? align_down(newest - bytes, alignment) : NULL;
    char *start = os_map(bytes, alignment, hint, OS_RESERVED);
    if (!start) return false;
    if (!map_cover(start, bytes)) {
        os_unmap(start, bytes);
        return false;
    }
    newest = start;
    mapped += bytes;
    runs_add(RUN_CLEAN, (struct range){start, bytes});
    return true;
}

bool space_grow(size_t bytes, size_t alignment) {
    alignment = max_size(alignment, granule());
    bytes = round_up(bytes, granule());
    size_t ample =
        mapped ? clamp_size(mapped / 2, LEAST_RESERVATION, LARGEST_RESERVATION) : FIRST_RESERVATION;
    ample = round_up(max_size(ample, bytes), HUGE_PAGE);
    for (; ample >= bytes && ample >= HUGE_PAGE; ample = ample / (2 * HUGE_PAGE) * HUGE_PAGE)
        if (reserve(ample, max_size(alignment, HUGE_PAGE))) return true;
    return reserve(bytes, alignment);
}

static struct range whole_granules(char *start, size_t bytes) {
    char *first = align_up(start, granule()), *end = align_down(start + bytes, granule());
    return first < end ? (struct range){first, (size_t)(end - first)} : (struct range){0};
}

void space_shrink(struct range run) {
    struct range part = whole_granules(run.start, run.bytes);
    if (!part.start) return;
    /* First, since another allocator may be given these addresses at once. */
    map_set_kind(part.start, part.bytes / UNIT, KIND_UNKNOWN);
    if (!os_unmap(part.start, part.bytes)) {
        map_set_kind(part.start, part.bytes / UNIT, KIND_FREED);
        return;
    }
    runs_cut(run, part);
    mapped -= part.bytes;
}

struct range space_adopt(char *start, size_t bytes) {
    struct range units = whole_granules(start, bytes);
    if (!units.start || !map_cover(units.start, units.bytes)) return (struct range){0};
    size_t before = (size_t)(units.start - start), after = bytes - before - units.bytes;
    if (before) os_unmap(start, before);
    if (after) os_unmap(range_end(units), after);
    /* So that a second free is not taken for another allocator's block. */
    map_set_kind(units.start, 1, KIND_FREED);
    mapped += units.bytes;
    return units;
}

void space_forget(size_t bytes) {
    mapped -= bytes;
}

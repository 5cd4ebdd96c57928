#include "pages/space.h"

#include "base/os.h"

/* Each step is half of what is mapped, within these bounds; an eighth while that is little. */
#define SMALL_POOL (32 * MIB)
#define LEAST_STEP (256 * KIB)
#define LARGEST_STEP (32 * MIB)
/* How far to skip when another mapping is in the way. */
#define DETOUR (1024 * MIB)

/* The last few places in the list of holes are for those that are at least this long. */
#define LONG_HOLE (16 * MIB)

enum { HOLES = 1024, PLACES_FOR_LONG_HOLES = 64 };

static struct {
    size_t mapped;
    char *bottom, *top; /* Of the addresses that it has chosen. The kernel reuses any others. */
    size_t hole_count;
} space;

/* The ranges between `bottom` and `top` that were unmapped. Mapping these again keeps the map's
 * tables from growing without end. They are only hints: someone else may have mapped one since. */
static struct range holes[HOLES] BULKY;

size_t space_mapped(void) {
    return space.mapped;
}

/* The least that is both a whole unit and a whole page. */
static size_t granule(void) {
    return max_size(UNIT, os_page_size());
}

/* Between a quarter and a half of the way up to the stack, near the start of one leaf of the map.
 * It is as random as the addresses that the kernel chose, and so repeats under a debugger. */
static char *first_address(void) {
    char *stack = __builtin_frame_address(0);
    uintptr_t quarter = (uintptr_t)stack / 4;
    uintptr_t scatter = hash_address(&space, 63) ^ hash_address(align_down(stack, MIB), 55);
    char *address = stack - 3 * quarter + scatter % quarter;
    return align_down(address, (size_t)1 << LEAF_BITS) + scatter % 256 * HUGE_PAGE;
}

static bool is_chosen(struct range range) {
    return range.start >= space.bottom && range.start < space.top;
}

static bool are_neighbours(struct range a, struct range b) {
    return range_end(a) == b.start || a.start == range_end(b);
}

bool space_can_track_hole(struct range run) {
    size_t places = run.bytes >= LONG_HOLE ? HOLES : HOLES - PLACES_FOR_LONG_HOLES;
    if (space.hole_count < places || !is_chosen(run) || range_end(run) == space.top) return true;
    for (size_t i = 0; i < space.hole_count; i++)
        if (are_neighbours(holes[i], run)) return true;
    return false;
}

static void drop_hole(struct range *hole) {
    *hole = holes[--space.hole_count];
}

/* It is forgotten if the list is full. */
static void remember_hole(struct range hole) {
    if (!is_chosen(hole)) return;
    for (size_t i = space.hole_count; i--;) {
        if (!are_neighbours(holes[i], hole)) continue;
        if (holes[i].start < hole.start) hole.start = holes[i].start;
        hole.bytes += holes[i].bytes;
        drop_hole(&holes[i]);
    }
    if (range_end(hole) == space.top)
        space.top = hole.start;
    else if (space.hole_count < HOLES)
        holes[space.hole_count++] = hole;
}

static size_t gap_to(char *address, size_t alignment) {
    return (size_t)(align_up(address, alignment) - address);
}

static struct range claim_top(size_t bytes) {
    space.top += bytes;
    return (struct range){space.top - bytes, bytes};
}

/* The shortest, since a few blocks that stay would make a long one useless to long blocks. */
static struct range *find_hole(size_t bytes, size_t alignment) {
    struct range *best = NULL;
    for (struct range *hole = holes; hole < holes + space.hole_count; hole++)
        if (hole->bytes >= gap_to(hole->start, alignment) + bytes &&
            (!best || hole->bytes < best->bytes))
            best = hole;
    return best;
}

/* Chooses addresses that hold `least` bytes at `alignment`, and `most` if it can. */
static struct range claim_addresses(size_t least, size_t most, size_t alignment) {
    if (!space.top) space.bottom = space.top = first_address();
    struct range *hole = find_hole(least, alignment);
    if (!hole) return claim_top(gap_to(space.top, alignment) + most);
    struct range part = {hole->start, min_size(gap_to(hole->start, alignment) + most, hole->bytes)};
    *hole = (struct range){range_end(part), hole->bytes - part.bytes};
    if (!hole->bytes) drop_hole(hole);
    return part;
}

/* Maps the claimed addresses or, if they are taken and `alignment` is not 0, any others. */
static bool map_claimed(struct range claim, size_t alignment, struct lock *pool_lock) {
    lock_release(pool_lock);
    enum os_placement placement = os_map_at(claim.start, claim.bytes);
    char *start = placement == OS_PLACED ? claim.start : NULL;
    if (placement == OS_OCCUPIED && alignment) start = os_map(claim.bytes, alignment);
    if (start && !map_cover(start, claim.bytes)) {
        os_unmap(start, claim.bytes);
        start = NULL;
    }
    lock_acquire(pool_lock);
    if (placement == OS_OCCUPIED && space.top == range_end(claim)) space.top += DETOUR;
    if (placement != OS_OCCUPIED && !start) remember_hole(claim);
    if (!start) return false;
    space.mapped += claim.bytes;
    runs_add(RUN_CLEAN, (struct range){start, claim.bytes});
    return true;
}

static size_t next_step(void) {
    size_t step =
        clamp_size(space.mapped / (space.mapped < SMALL_POOL ? 8 : 2), LEAST_STEP, LARGEST_STEP);
    return round_up(step, step >= HUGE_PAGE / 2 ? HUGE_PAGE : granule());
}

bool space_grow(size_t bytes, size_t alignment, struct lock *pool_lock) {
    alignment = max_size(alignment, granule());
    bytes = round_up(bytes, granule());
    for (size_t most = max_size(next_step(), bytes);;
         most = max_size(round_up(most / 4, granule()), bytes)) {
        if (map_claimed(claim_addresses(bytes, most, alignment), alignment, pool_lock)) return true;
        if (most == bytes) return false;
    }
}

bool space_extend(char *end, size_t bytes, struct lock *pool_lock) {
    if (end != space.top) return false;
    return map_claimed(claim_top(max_size(next_step(), round_up(bytes, granule()))), 0, pool_lock);
}

static struct range whole_granules(char *start, size_t bytes) {
    char *first = align_up(start, granule()), *end = align_down(start + bytes, granule());
    return first < end ? (struct range){first, (size_t)(end - first)} : (struct range){0};
}

bool space_shrink(enum run_state state, struct range run, struct lock *pool_lock) {
    struct range part = whole_granules(run.start, run.bytes);
    if (!part.start) return false;
    runs_cut(run, part);
    lock_release(pool_lock);
    /* First, since another allocator may be given these addresses at once. */
    map_forget(part.start, part.bytes);
    bool unmapped = os_unmap(part.start, part.bytes);
    if (!unmapped) map_set_kind(part.start, part.bytes / UNIT, KIND_FREED);
    lock_acquire(pool_lock);
    if (unmapped)
        space_forget(part);
    else
        runs_add(state, part);
    return unmapped;
}

struct range space_trim_to_units(char *start, size_t bytes) {
    struct range units = whole_granules(start, bytes);
    if (!units.start || !map_cover(units.start, units.bytes)) return (struct range){0};
    size_t before = (size_t)(units.start - start), after = bytes - before - units.bytes;
    if (before) os_unmap(start, before);
    if (after) os_unmap(range_end(units), after);
    /* So that a second free is not taken for another allocator's block. */
    map_set_kind(units.start, 1, KIND_FREED);
    return units;
}

void space_adopt(struct range units) {
    space.mapped += units.bytes;
}

void space_refill(struct range units, struct lock *pool_lock) {
    space.mapped -= units.bytes;
    /* So that a free of the block that was here is not taken for another allocator's. */
    if (map_claimed(units, 0, pool_lock)) map_set_kind(units.start, 1, KIND_FREED);
}

void space_forget(struct range units) {
    space.mapped -= units.bytes;
    remember_hole(units);
}

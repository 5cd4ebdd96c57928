// What `gauntlet growth` found. Each member is the key of that name in docs/growth.md. A saved file
// may lack any of them, which leaves it absent as schema.h describes.
#pragma once

#include "model/place.h"

// Resident memory is the sum of these.
enum memory_part {
    MEMORY_LIVE,          // the resident bytes of live blocks, with their headers and rounding
    MEMORY_FRAGMENTATION, // the rest of the pages that live blocks lie in
    MEMORY_RETAINED,      // pages that once held blocks, and now hold none
    MEMORY_OUTSIDE,       // all else
    MEMORY_PARTS
};

// And the last part is the sum of these.
enum outside_kind {
    OUTSIDE_FILES,
    OUTSIDE_SHARED,
    OUTSIDE_STACKS,
    OUTSIDE_HUGE_PAGES, // the parts of the heap's huge pages that no block has reached
    OUTSIDE_MAPPINGS,
    OUTSIDE_UNFOLLOWED, // in processes whose blocks are unknown
    OUTSIDE_KINDS
};

struct memory_split {
    double parts[MEMORY_PARTS];
};

struct outside_split {
    double kinds[OUTSIDE_KINDS];
};

struct growth_site {
    struct code_place place;
    code_place_list callers;
    char *through; // the outermost wrapper between it and the allocator
    double bytes, rate, live, blocks;
};

struct growth_history {
    number_list time, resident, parts[MEMORY_PARTS];
};

// One variant's run.
struct growth_entry {
    char *benchmark, *variant, *served_by;
    char *reason; // why its blocks could not be followed; it then has no cause and no parts
    char *cause, *sentence, *ended;
    double seconds, rate, resident, peak;
    double parts[MEMORY_PARTS];
    struct outside_split outside_split;
    double blocks, processes, instrument;
    VECTOR(struct growth_site) sites;
    struct growth_history history;
};
typedef VECTOR(struct growth_entry) growth_list;

extern const struct schema growth_entry_schema, memory_split_schema;

// "live", and so on.
const char *memory_part_name(enum memory_part part);

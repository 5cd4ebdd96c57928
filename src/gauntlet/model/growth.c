#include "model/growth.h"

// The keys of an array of four that lies at `member`.
#define PART(type, member, key, part, of)                                                          \
    { key, offsetof(type, member) + (part) * sizeof(*((type *)0)->member), .schema = &(of) }
#define PARTS(type, member, of)                                                                    \
    PART(type, member, "live", MEMORY_LIVE, of),                                                   \
        PART(type, member, "fragmentation", MEMORY_FRAGMENTATION, of),                             \
        PART(type, member, "retained", MEMORY_RETAINED, of),                                       \
        PART(type, member, "outside", MEMORY_OUTSIDE, of)

// clang-format off
#define T struct memory_split
const struct schema memory_split_schema = RECORD(T, PARTS(T, parts, number_schema));
#undef T

#define T struct outside_split
#define KIND(key, kind) PART(T, kinds, key, kind, number_schema)
static const struct schema outside = RECORD(T,
    KIND("files", OUTSIDE_FILES), KIND("shared", OUTSIDE_SHARED), KIND("stacks", OUTSIDE_STACKS),
    KIND("huge_pages", OUTSIDE_HUGE_PAGES), KIND("mappings", OUTSIDE_MAPPINGS),
    KIND("unfollowed", OUTSIDE_UNFOLLOWED));
#undef T

#define T struct growth_site
_Static_assert(offsetof(T, place) == 0, "see PLACE_FIELDS");
static const struct schema site = RECORD(T,
    PLACE_FIELDS, FIELD(T, bytes), FIELD(T, rate), FIELD(T, live), FIELD(T, blocks),
    FIELD(T, through), NESTED(T, callers, LIST_OF(&code_place_schema)));
#undef T

#define T struct growth_history
static const struct schema history =
    RECORD(T, FIELD(T, time), FIELD(T, resident), PARTS(T, parts, numbers_schema));
#undef T

#define T struct growth_entry
const struct schema growth_entry_schema = RECORD(T,
    FIELD(T, benchmark), FIELD(T, variant), FIELD(T, served_by),
    FIELD(T, cause), FIELD(T, sentence), FIELD(T, reason),
    FIELD(T, ended), FIELD(T, seconds), FIELD(T, rate), FIELD(T, resident), FIELD(T, peak),
    PARTS(T, parts, number_schema),
    NESTED(T, outside_split, &outside),
    FIELD(T, blocks), FIELD(T, processes), FIELD(T, instrument),
    NESTED(T, sites, LIST_OF(&site)),
    NESTED(T, history, &history));
// clang-format on

const char *memory_part_name(enum memory_part part) {
    return memory_split_schema.fields[part].key;
}

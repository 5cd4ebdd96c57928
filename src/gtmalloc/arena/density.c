#include "arena/density.h"

#include "base/os.h"
#include "base/sparing.h"

enum { WORDS_IN_A_PROBE = 24 };

static bool is_set(const char *word) {
    return os_look_at_word(word) == OS_WORD_SET;
}

/* Records are often mostly zeros. The stride is an odd number of words, so it meets each field of a
 * record in turn, and both halves of a 64-bit value. */
static bool some_word_is_set(const char *page) {
    enum { STRIDE = 395 * sizeof(uint32_t) };
    if (is_set(page + SMALL_PAGE - 4) || is_set(page + 4)) return true;
    for (size_t i = 0; i < WORDS_IN_A_PROBE; i++)
        if (is_set(page + i * STRIDE % SMALL_PAGE)) return true;
    return false;
}

/* A hash table may have only a word or two in each page. Loads are safe only if no other thread can
 * make this a guard page meanwhile. */
static bool any_word_is_set(const char *page) {
    enum os_word first = os_look_at_word(page);
    return first == OS_WORD_SET || (first == OS_WORD_ZERO && !page_is_zero(page));
}

/* One page from each eighth of the range. They depend on the address, so that no stride of the
 * program's can match them all, and a block that is probed again shows the same pages. */
static bool probe_is_touched(const char *start, size_t bytes, size_t probe,
                             enum density_access access) {
    size_t pages = bytes / SMALL_PAGE;
    if (!pages) return false;
    size_t eighth = probe % DENSITY_PROBES;
    size_t page = (eighth * pages + hash_address(start + probe, 32) % pages) / DENSITY_PROBES;
    char *at = (char *)start + page * SMALL_PAGE;
    if (access == DENSITY_SHARED) return some_word_is_set(at);
    at = align_up(at, SMALL_PAGE);
    return access == DENSITY_HELD ? any_word_is_set(at) : !page_is_zero(at);
}

/* Each sample has pages of its own. The count stops once it is over `most`. */
static int count_misses(const char *start, size_t bytes, size_t sample, int most,
                        enum density_access access) {
    int misses = 0;
    /* From the end, which is the part most often left empty. */
    for (size_t eighth = DENSITY_PROBES; eighth-- && misses <= most;)
        misses += !probe_is_touched(start, bytes, sample * DENSITY_PROBES + eighth, access);
    return misses;
}

bool density_is_high(const char *start, size_t bytes, int misses, enum density_access access) {
    return count_misses(start, bytes, 0, misses, access) <= misses;
}

bool density_is_half_full(const char *start, size_t bytes, enum density_access access) {
    /* A range with a quarter of its pages touched would pass one sample in nine. */
    enum { SAMPLES = 4 };
    int spare_misses = SAMPLES * DENSITY_PROBES / 2;
    for (size_t sample = 0; sample < SAMPLES && spare_misses >= 0; sample++)
        spare_misses -= count_misses(start, bytes, sample, spare_misses, access);
    return spare_misses >= 0;
}

bool density_is_nearly_full(const char *start, size_t bytes, enum density_access access) {
    int misses = count_misses(start, bytes, 0, 1, access);
    /* A range with a third of its pages untouched would pass one sample in five. */
    return !misses || (misses == 1 && count_misses(start, bytes, 1, 1, access) <= 1);
}

unsigned density_percent(const char *start, size_t bytes) {
    unsigned touched = 0;
    for (size_t probe = 0; probe < DENSITY_PROBES; probe++)
        touched += probe_is_touched(start, bytes, probe, DENSITY_SHARED);
    return 100 * touched / DENSITY_PROBES;
}

bool density_is_low(const char *start, size_t bytes) {
    for (size_t probe = 0; probe < DENSITY_PROBES; probe++)
        if (probe_is_touched(start, bytes, probe, DENSITY_HELD)) return false;
    return true;
}

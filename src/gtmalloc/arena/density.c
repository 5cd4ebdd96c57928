#include "arena/density.h"

#include "base/os.h"
#include "base/size_class.h"

enum {
    PROBES = 8,
    /* Programs often allocate a few arrays before they fill any. */
    PATIENCE = 8,
    MOST_TRUST = 2,
    MOST_MISSES = 9,
    /* Filled blocks in a row that it takes to earn trust back. After a loss it takes this many, so
     * that at most one trusted block in nine is a loss. */
    PENALTY = 1,
    PENALTY_AFTER_A_LOSS = 8,
};

/* Both halves of a 64-bit value, since small integers and round doubles each leave one at 0. */
static bool is_touched(const char *page) {
    static const uint16_t offsets[] = {0, 4, SMALL_PAGE - 4, 1048, 2060, 3112, 532, 2576};
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++)
        if (os_word_is_set(page + offsets[i])) return true;
    return false;
}

/* One page from each eighth of the range. They depend on the address, so that no stride of the
 * program's can match them all, and a block that is probed again shows the same pages. */
static bool probe_is_touched(const char *start, size_t bytes, size_t probe) {
    size_t pages = bytes / SMALL_PAGE;
    if (!pages) return false;
    size_t page = (probe * pages + hash_address(start + probe, 32) % pages) / PROBES;
    return is_touched(start + page * SMALL_PAGE);
}

bool density_is_high(const char *start, size_t bytes, int misses) {
    /* From the end, which is the part most often left empty. */
    for (size_t probe = PROBES; probe--;)
        if (!probe_is_touched(start, bytes, probe) && misses-- == 0) return false;
    return true;
}

bool density_is_low(const char *start, size_t bytes) {
    for (size_t probe = 0; probe < PROBES; probe++)
        if (probe_is_touched(start, bytes, probe)) return false;
    return true;
}

enum { RECORDS = sizeof(struct density) / sizeof(struct density_record) };

static struct density_record *record_of(struct density *density, size_t size) {
    size_t doublings = log2_floor(size / MEDIUM_MAX | 1);
    return &density->records[min_size(doublings, RECORDS - 1)];
}

static void judge_sample(struct density_record *record, bool is_last_chance) {
    if (density_is_high(record->sample, record->sample_size, 0)) {
        record->shown_full += record->sample_size;
        record->misses = 0;
        if (record->trust < MOST_TRUST) record->trust++;
    } else if (is_last_chance) {
        /* Probing costs more than a block that is barely used, so it becomes rare. */
        if (record->misses < MOST_MISSES) record->misses++;
        record->to_skip = (uint8_t)((1u << record->misses) / 8);
        int trust = record->was_trusted ? -PENALTY_AFTER_A_LOSS : -PENALTY;
        if (trust < record->trust) record->trust = (int8_t)trust;
    } else {
        return;
    }
    record->sample = NULL;
}

size_t density_predict(struct density *density, size_t size) {
    struct density_record *record = record_of(density, size);
    if (record->sample) judge_sample(record, --record->patience == 0);
    if (record->sample || record->trust <= 0) return 0;
    /* A wrong guess then wastes little beside the memory that the program has really used. */
    return min_size(size, record->shown_full / 2);
}

void density_note_fresh(struct density *density, const char *block, size_t size, bool was_trusted) {
    struct density_record *record = record_of(density, size);
    if (record->sample) return;
    if (record->to_skip) {
        record->to_skip--;
        return;
    }
    record->sample = block;
    record->sample_size = size;
    record->patience = PATIENCE;
    record->was_trusted = was_trusted;
}

void density_note_end(struct density *density, const char *block, size_t usable) {
    /* Rounding may have carried the usable size into the next doubling. */
    struct density_record *record = record_of(density, usable);
    if (record->sample != block && record > density->records) record--;
    if (record->sample == block) judge_sample(record, true);
}

// mimalloc-bench's benchres.csv, which has spaces between its fields: a benchmark, an allocator,
// and what GNU time prints for "%E %M %U %S %F %R".
#include "base/text.h"
#include "read/formats/formats.h"

enum { NAMES = 2, FIELDS = 6 };

static const struct {
    const char *metric;
    struct unit unit;
    bool whole;
} fields[FIELDS] = {
    {"elapsed", {"s", 1, 1}, false},    {"peak-rss", {"B", 1024, 1}, true},
    {"user", {"s", 1, 1}, false},       {"system", {"s", 1, 1}, false},
    {"major-faults", {"", 1, 1}, true}, {"minor-faults", {"", 1, 1}, true},
};

struct row {
    struct number values[FIELDS]; // a missing one has a zero step
    size_t first, count;          // the fields that the values stand for
    size_t numbers;               // among the words after the names
};

static bool fits_from(const struct row *row, size_t first) {
    for (size_t i = 0; i < row->count; i++) {
        const struct number *value = &row->values[i];
        if (value->step != 0 && fields[first + i].whole != (value->decimals < 0)) return false;
    }
    return true;
}

// When a score is missing the other fields shift left, and early versions have no faults. Whole
// numbers and decimals alternate in a way that tells which is which.
static bool parse_row(const struct lines *lines, struct row *row) {
    *row = (struct row){0};
    if (lines->words.count <= NAMES || *lines->words.items[0] == '#') return false;
    row->count = lines->words.count - NAMES;
    bool readable = row->count <= FIELDS;
    for (size_t i = 0; i < row->count; i++) {
        const char *word = lines->words.items[NAMES + i];
        struct number value;
        bool is_number = number_parse_clock(word, &value);
        row->numbers += is_number;
        if (is_number && i < FIELDS) row->values[i] = value;
        if (!is_number && !means_missing(word)) readable = false;
    }
    if (!readable || row->numbers < 3) return false;
    if (row->count == FIELDS) return true;
    row->first = row->count % 2;
    return fits_from(row, row->first);
}

static bool is_score(const char *benchmark) {
    static const char *const names[] = {"larson", "rptest", "xmalloc-test", "glibc-thread",
                                        "redis"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts_with(benchmark, names[i])) return true;
    return false;
}

static bool add_row(struct reader *reader, struct place *place, const struct row *row) {
    for (size_t i = 0; i < row->count; i++) {
        const struct number *value = &row->values[i];
        size_t field = row->first + i;
        place->metric = fields[field].metric;
        place->unit = fields[field].unit;
        if (value->step != 0 &&
            !reader_add(reader, place, value->value, fields[field].whole ? 0 : value->step))
            return false;
    }
    return true;
}

struct results {
    struct reader *reader;
    struct buffer failure; // GNU time's line above the row of a run that failed
    bool has_scores, has_elapsed;
};

static bool read_line(struct results *results) {
    struct reader *reader = results->reader;
    struct lines *lines = &reader->lines;
    const char *failure = after_phrase(lines->text, "Command ");
    if (failure &&
        (after_phrase(failure, "exited with") || after_phrase(failure, "terminated by"))) {
        squeeze(&results->failure, failure, strlen(failure));
        return true;
    }
    struct row row;
    lines_split(lines);
    if (!parse_row(lines, &row)) {
        reader_notice_side(reader);
        return row.numbers < 3 || row.numbers * 3 < row.count * 2 ||
               reader_error(reader,
                            "expected a benchmark, an allocator, and elapsed, rss, user, "
                            "sys, page-faults and page-reclaims; write - for a missing one");
    }
    struct place place = {.benchmark = lines->words.items[0],
                          .side = reader_side(reader),
                          .variant = lines->words.items[1]};
    if (is_score(place.benchmark)) results->has_scores = true;
    if (!results->failure.length) {
        if (row.first == 0 && row.values[0].step != 0) results->has_elapsed = true;
        return add_row(reader, &place, &row);
    }
    bool exited = text_starts_with(results->failure.data, "exited");
    reader_add_failure(reader, &place, exited ? FAILURE_EXIT : FAILURE_SIGNAL,
                       results->failure.data);
    buffer_truncate(&results->failure, 0);
    return true;
}

static bool read_results(struct reader *reader) {
    struct results results = {.reader = reader};
    bool ok = true;
    while (ok && lines_next(&reader->lines)) ok = read_line(&results);
    buffer_free(&results.failure);
    // The first row may be one that lacks it.
    if (results.has_elapsed) string_set(&reader->result->criteria.main_metric, fields[0].metric);
    if (results.has_scores)
        result_note(reader->result, "For larson, rptest, xmalloc-test, glibc-thread and redis, "
                                    "mimalloc-bench derives \"elapsed\" from throughput.");
    return ok;
}

static enum claim claim(const struct lines *lines) {
    const char *header = after_phrase(lines->text, "#");
    if (after_phrase(header ? header : lines->text, "benchmark allocator elapsed rss"))
        return CLAIM_SURE;
    struct row row;
    struct number number;
    if (!parse_row(lines, &row) || number_parse(lines->words.items[0], &number) ||
        !fits_from(&row, row.first))
        return CLAIM_NONE;
    return row.count >= FIELDS - 1 && row.numbers == row.count ? CLAIM_SURE : CLAIM_WEAK;
}

const struct format mimalloc_bench_format = {"mimalloc-bench's output", claim, read_results};

// lmbench's `make see`. A row is one run, and its OS is the variant. A row that keeps its spacing
// is read by position, since any cell may be blank; otherwise by its words, and must be full.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/formats/lmbench.h"

// Rows begin with "%-9.9s %13.13s".
enum { HOST_END = 9, OS_END = 23, TAB_STOP = 8 };

struct summary {
    struct reader *reader;
    const struct lmbench_table *table; // NULL outside one
    const struct lmbench_column *columns[LMBENCH_MOST_COLUMNS];
    size_t ends[LMBENCH_MOST_COLUMNS]; // of their rules, from the start of the host's
    size_t width, indent;
    bool spaced, ruled; // the header kept its spaces; its rule has been seen
    bool has_guesses;
    size_t last_line; // of the header, the rule or a row
    struct index hosts;
    struct index switches[2]; // runs whose 2p/0K came from each of the two tables that show it
    struct buffer line, host, os, key;
};

// A cell with a zero step is blank.
typedef struct number row_cells[LMBENCH_MOST_COLUMNS];

static bool parse_cell(const char *word, size_t length, struct number *cell) {
    char text[32] = "";
    if (length >= sizeof text) return false;
    memcpy(text, word, length);
    const char *end = number_scan(text, cell);
    if (end && *number_scan_multiplier(end, cell)) return false;
    // lmbench prints -1 for a clock that it could not measure.
    if (!end || cell->value < 0) *cell = (struct number){0};
    return end || means_missing(text);
}

static bool is_cell(const char *word) {
    struct number cell;
    return parse_cell(word, strlen(word), &cell);
}

// The line with tabs expanded, and without the guesses that follow memory latencies.
static const char *prepare_line(struct summary *summary) {
    struct buffer *line = &summary->line;
    buffer_truncate(line, 0);
    buffer_reserve(line, 0);
    for (const char *at = summary->reader->lines.text; *at;) {
        size_t length = strcspn(at, "\t");
        buffer_append(line, at, length);
        at += length;
        if (*at) buffer_repeat(line, " ", TAB_STOP - line->length % TAB_STOP);
        if (*at) at++;
    }
    const char *guess = strstr(line->data, " No L");
    if (!guess) guess = strstr(line->data, " Bad mhz");
    if (guess && summary->has_guesses) buffer_truncate(line, (size_t)(guess - line->data));
    return line->data;
}

static const char *after_host_and_os(const char *text) {
    return after_phrase(text, "Host OS ");
}

static void read_header(struct summary *summary, const char *text) {
    const char *names = after_host_and_os(text);
    summary->table = lmbench_find_table(names);
    if (!summary->table) {
        result_warn(summary->reader->result, "unread-results",
                    "%s:%zu: this is not one of lmbench's own tables, and was left out",
                    summary->reader->name, summary->reader->lines.number);
        return;
    }
    summary->width = 0;
    for (size_t i = 0; i < LMBENCH_MOST_COLUMNS; i++) {
        const struct lmbench_column *column = &summary->table->columns[i];
        if ((column->name || column->fact) && (!column->keyword || strstr(names, column->keyword)))
            summary->columns[summary->width++] = column;
    }
    summary->spaced = strstr(text, "OS") - skip_blanks(text) > HOST_END;
    summary->has_guesses = strstr(names, "Guesses") != NULL;
    summary->ruled = false;
    summary->last_line = summary->reader->lines.number;
}

static bool read_rule(struct summary *summary, const char *text, size_t rules) {
    // The host and the OS come first.
    if (rules != 2 + summary->width + summary->has_guesses)
        return reader_error(summary->reader,
                            "this table has %zu columns where lmbench's has %zu; if lines were "
                            "wrapped or columns cut, restore them",
                            rules, 2 + summary->width + summary->has_guesses);
    const char *start = skip_blanks(text), *at = start;
    summary->indent = (size_t)(start - text);
    for (size_t i = 0; i < 2 + summary->width; i++) {
        at = skip_blanks(at);
        at += strspn(at, "-");
        if (i >= 2) summary->ends[i - 2] = (size_t)(at - start);
    }
    summary->ruled = true;
    summary->last_line = summary->reader->lines.number;
    return true;
}

// The first column from `first` on that ends near `end`, or the table's width.
static size_t column_ending_at(const struct summary *summary, size_t first, size_t end) {
    size_t slack = summary->table->slack;
    for (size_t i = first; i < summary->width; i++)
        if (end + slack >= summary->ends[i] && end <= summary->ends[i] + 1) return i;
    return summary->width;
}

static bool split_by_position(struct summary *summary, const char *text, row_cells cells) {
    if (!summary->spaced || !summary->ruled || strspn(text, " ") != summary->indent) return false;
    text += summary->indent;
    if (strlen(text) < OS_END || text[HOST_END] != ' ' || (text[OS_END] && text[OS_END] != ' '))
        return false;
    size_t column = 0;
    memset(cells, 0, sizeof(row_cells));
    for (const char *at = skip_blanks(text + OS_END); *at; column++) {
        size_t length = strcspn(at, " ");
        column = column_ending_at(summary, column, (size_t)(at - text) + length);
        if (column == summary->width) return false;
        const char *fact = summary->columns[column]->fact;
        if (!summary->table->unit)
            reader_fact(summary->reader, fact, squeeze(&summary->key, at, length));
        else if (!parse_cell(at, length, &cells[column]))
            return false;
        at = skip_blanks(at + length);
    }
    squeeze(&summary->host, text, HOST_END);
    squeeze(&summary->os, text + HOST_END, OS_END - HOST_END);
    return true;
}

// Where the cells begin. A release such as "SunOS 5.8" looks like one.
static size_t first_cell(const struct summary *summary, char *const *words, size_t count) {
    size_t first = count;
    while (first > 2 && is_cell(words[first - 1])) first--;
    if (first != 2 || count == 2) return first;
    bool has_release = count - first == summary->width + 1 ||
                       word_among(words[1], "Linux SunOS AIX IRIX IRIX64 HP-UX OSF1 FreeBSD NetBSD "
                                            "OpenBSD Darwin");
    return first + has_release;
}

static bool split_by_words(struct summary *summary, row_cells cells) {
    struct lines *lines = &summary->reader->lines;
    size_t count = lines->words.count, first = first_cell(summary, lines->words.items, count);
    if (count < 2 || count - first != summary->width) return false;
    char *const *words = lines->words.items;
    for (size_t i = first; i < count; i++)
        parse_cell(words[i], strlen(words[i]), &cells[i - first]);
    squeeze(&summary->host, words[0], strlen(words[0]));
    squeeze(&summary->os, words[1], strlen(words[1]));
    for (size_t i = 2; i < first; i++) buffer_printf(&summary->os, " %s", words[i]);
    return true;
}

// Two tables show the same measurement of 2p/0K, which must count once.
static bool is_repeat(struct summary *summary, const struct place *place) {
    if (!text_equal(place->benchmark, "2p/0K ctxsw")) return false;
    bool table = text_equal(summary->table->keyword, "2p/0K");
    buffer_truncate(&summary->key, 0);
    buffer_printf(&summary->key, "%s\n%s\n%s", place->host, place->side, place->variant);
    if (index_find(&summary->switches[!table], summary->key.data) != NOT_FOUND) return true;
    index_add(&summary->switches[table], summary->key.data);
    return false;
}

static bool add_row(struct summary *summary, const row_cells cells) {
    struct reader *reader = summary->reader;
    struct place place = {
        .host = summary->host.data, .side = reader_side(reader), .variant = summary->os.data};
    lmbench_set_unit(&place, summary->table->unit);
    for (size_t i = 0; i < summary->width; i++) {
        if (cells[i].step == 0) continue;
        place.benchmark = summary->columns[i]->name;
        if (!place.benchmark) {
            buffer_truncate(&summary->key, 0);
            buffer_printf(&summary->key, "%g", cells[i].value);
            reader_fact(reader, summary->columns[i]->fact, summary->key.data);
        } else if (!is_repeat(summary, &place) &&
                   !reader_add(reader, &place, cells[i].value, cells[i].step)) {
            return false;
        }
        reader_fact(reader, FACT_HOST, place.host);
    }
    return true;
}

// Whether a line that cannot be read was meant as a row, and is not prose.
static bool seems_a_row(const struct summary *summary) {
    const struct lines *lines = &summary->reader->lines;
    char *const *words = lines->words.items;
    size_t count = lines->words.count, numbers = 0;
    bool attached = summary->last_line + 1 == lines->number;
    struct number number;
    if (attached && number_scan(words[0], &number) && is_cell(words[0])) return true;
    // The number in "Linux 6.1" is part of the OS, not a cell.
    for (size_t i = 3; i < count; i++) numbers += number_scan(words[i], &number) != NULL;
    if (index_find(&summary->hosts, words[0]) != NOT_FOUND) return numbers * 3 >= count - numbers;
    return attached ? numbers >= 2 : numbers >= 3 && numbers * 2 >= count;
}

static bool read_row(struct summary *summary, const char *text) {
    struct reader *reader = summary->reader;
    struct lines *lines = &reader->lines;
    row_cells cells = {0};
    bool placed = split_by_position(summary, text, cells);
    if (!summary->table->unit) return true;
    lines->text = text;
    if (!lines_split(lines)) return true;
    if (placed || split_by_words(summary, cells)) {
        summary->last_line = lines->number;
        index_add(&summary->hosts, summary->host.data);
        return add_row(summary, cells);
    }
    // Until the rule, the lines are the header's.
    if (!summary->ruled && lines->number == summary->last_line + 1) return true;
    if (!seems_a_row(summary)) return true;
    return reader_error(reader,
                        "expected a host, an OS and %zu numbers. Where a row has lost its spacing, "
                        "blank cells cannot be placed: write - in each, or use the original file",
                        summary->width);
}

static bool read_line(struct summary *summary) {
    const char *text = prepare_line(summary);
    if (after_host_and_os(text)) {
        read_header(summary, text);
        return true;
    }
    reader_notice_side(summary->reader);
    if (strstr(text, " is better")) summary->table = NULL;
    if (!summary->table) return true;
    size_t rules = count_rules(text);
    if (rules > 2 && !summary->ruled) return read_rule(summary, text, rules);
    return rules || read_row(summary, text);
}

static bool read_summary(struct reader *reader) {
    struct summary summary = {.reader = reader};
    reader->result->variants_are_labels = true;
    bool ok = true;
    while (ok && lines_next(&reader->lines)) ok = read_line(&summary);
    index_free(&summary.hosts);
    index_free(&summary.switches[0]);
    index_free(&summary.switches[1]);
    buffer_free(&summary.line);
    buffer_free(&summary.host);
    buffer_free(&summary.os);
    buffer_free(&summary.key);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    const char *names = after_host_and_os(lines->text);
    return (names && lmbench_find_table(names)) || after_phrase(lines->text, "L M B E N C H")
               ? CLAIM_SURE
               : CLAIM_NONE;
}

const struct format lmbench_summary_format = {"an lmbench summary", claim, read_summary};

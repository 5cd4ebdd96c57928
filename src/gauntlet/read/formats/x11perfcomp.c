// x11perfcomp's tables: rates alone, rates with ratios (-r), or one rate and then ratios (-ro).
// Rows are read by their words, since mail tends to collapse the spaces.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/formats/x11.h"
#include "read/scan/bounds.h"

#include <math.h>

struct row {
    struct number cells[MOST_COLUMNS]; // 0 where missing, as x11perfcomp itself has it
    size_t count, numbers;
    bool has_ratios; // in parentheses
    const char *label;
};

// What follows a cell; NULL if there is none.
static const char *scan_cell(const char *text, struct number *cell, bool *is_number) {
    const char *end = number_scan(text, cell);
    *is_number = end && (!*end || is_blank(*end) || *end == '(') && cell->value >= 0;
    if (*is_number) return skip_blanks(end);
    char word[8] = "";
    size_t length = strcspn(text, " \t");
    if (!length || length >= sizeof word) return NULL;
    memcpy(word, text, length);
    *cell = (struct number){.decimals = -1};
    // "lots" is the ratio to a missing rate.
    return means_missing(word) || text_equal(word, "lots") ? skip_blanks(text + length) : NULL;
}

static const char *skip_ratio(const char *text) {
    struct number ratio;
    const char *end = after_phrase(text, "(");
    if (end) end = number_scan(end, &ratio);
    return end ? after_phrase(end, ")") : NULL;
}

static void parse_row(const char *text, size_t most, struct row *row) {
    row->count = row->numbers = 0;
    row->has_ratios = false;
    for (text = skip_blanks(text); row->count < most; row->count++) {
        bool is_number;
        const char *next = scan_cell(text, &row->cells[row->count], &is_number);
        if (!next) break;
        row->numbers += is_number;
        text = skip_ratio(next);
        if (text && row->count) row->has_ratios = true;
        if (!text) text = next;
    }
    row->label = text;
}

// How surely a line is a row, with no header to say so.
static enum claim row_claim(const struct row *row) {
    if (row->numbers < 2 || !*row->label) return CLAIM_NONE;
    if (row->has_ratios) return CLAIM_SURE;
    return row->cells[0].decimals == 1 && row->cells[1].decimals > 0 ? CLAIM_WEAK : CLAIM_NONE;
}

static bool ends_in_operation(const struct lines *lines) {
    return lines->words.count >= 2 && lines->words.count <= MOST_COLUMNS &&
           text_equal(*vector_last(&lines->words), "Operation");
}

static bool is_numbered_header(const struct lines *lines) {
    if (!ends_in_operation(lines)) return false;
    for (size_t i = 0; i + 1 < lines->words.count; i++)
        if (!is_whole_number(lines->words.items[i])) return false;
    return text_equal(lines->words.items[0], "1") || lines->words.count > 2;
}

struct table {
    struct reader *reader;
    string_list legend, header;
    struct taken_names columns; // empty until the first row
    size_t width;               // 0 until a header, a rule or a row gives it
    size_t number;              // of tables so far
    bool ratios_only;
    bool in_other_table; // until the next empty line
    size_t words_above;  // in the line of text just above, past any rule; or 0
    size_t last_line;    // of the header, the rule or a row
    size_t stray_line;   // text straight after a row, which may be the rest of its label
    unsigned depth;
    struct x11_row latest;
    struct index seen;            // "COLUMN\nLABEL"
    VECTOR(size_t) seen_in_table; // in the order of `seen`
    struct buffer label, key;
    struct row row;
};

static void end_table(struct table *table) {
    taken_names_free(&table->columns);
    string_list_free(&table->header);
    table->width = table->last_line = table->stray_line = 0;
}

// "2: NAME", in order from 1.
static bool read_legend(struct table *table, const char *text) {
    struct number number;
    const char *name = number_scan(skip_blanks(text), &number);
    if (!name || number.decimals >= 0 || !(name = after_phrase(name, ": "))) return false;
    if (number.value == 1) {
        string_list_free(&table->legend);
        if (table->columns.uses.count) end_table(table);
    }
    if (number.value == (double)table->legend.count + 1)
        string_list_add(&table->legend, squeeze(&table->label, name, strlen(name)));
    return true;
}

// Names of several words need two spaces between them.
static void split_at_gaps(string_list *names, const char *text) {
    string_list_free(names);
    for (text = skip_blanks(text); *text;) {
        const char *end = text;
        while (*end && *end != '\t' && !(end[0] == ' ' && is_blank(end[1]))) end++;
        if (*end) vector_push(names, xstrndup(text, (size_t)(end - text)));
        text = skip_blanks(end);
    }
}

// The rule on the next line, as a count of columns; 0 if there is none.
static size_t width_by_rule(const struct lines *lines) {
    struct lines ahead = {.next = lines->next, .end = lines->end};
    size_t rules = lines_next(&ahead) ? count_rules(ahead.text) : 0;
    lines_free(&ahead);
    return rules >= 2 && rules <= MOST_COLUMNS ? rules - 1 : 0;
}

static bool read_header(struct table *table) {
    struct lines *lines = &table->reader->lines;
    if (!text_ends_with(lines->text, "Operation") || !lines_split(lines) ||
        !ends_in_operation(lines))
        return false;
    bool numbered = is_numbered_header(lines);
    size_t width = numbered ? lines->words.count - 1 : width_by_rule(lines);
    if (!width) return false;
    end_table(table);
    table->width = width;
    table->last_line = lines->number;
    for (size_t i = 0; i + 1 < lines->words.count; i++)
        string_list_add(&table->header, lines->words.items[i]);
    if (table->header.count != width) split_at_gaps(&table->header, lines->text);
    if (table->header.count != width) string_list_free(&table->header);
    return true;
}

// A column's name is in the header, or in the legend under the header's number.
static void name_columns(struct table *table) {
    for (size_t i = 0; i < table->width; i++) {
        char *position = xformat("%zu", i + 1);
        const char *name = table->header.count ? table->header.items[i] : position;
        size_t entry = is_whole_number(name) ? strtoul(name, NULL, 10) : 0;
        if (entry && entry <= table->legend.count && table->legend.count >= table->width)
            name = table->legend.items[entry - 1];
        result_variant(table->reader->result, name_uniquely(&table->columns, name));
        free(position);
    }
    table->number++;
    table->ratios_only = false;
}

// Rates have one decimal at most, and bare ratios two or three.
static bool shows_bare_ratios(const struct row *row) {
    if (row->has_ratios || row->cells[0].decimals > 1) return false;
    for (size_t i = 1; i < row->count; i++)
        if (row->cells[i].decimals > 1) return true;
    return false;
}

// An operation that an earlier table gave for this column was measured in another setting.
static const char *name_benchmark(struct table *table, const char *column) {
    const char *label = squeeze(&table->label, table->row.label, strlen(table->row.label));
    buffer_truncate(&table->key, 0);
    buffer_puts(&table->key, column);
    buffer_putc(&table->key, '\n');
    buffer_puts(&table->key, label);
    size_t key = index_add(&table->seen, table->key.data);
    if (key == table->seen_in_table.count) vector_push(&table->seen_in_table, table->number);
    if (table->seen_in_table.items[key] != table->number)
        buffer_printf(&table->label, " (table %zu)", table->number);
    return table->label.data;
}

static bool add_row(struct table *table) {
    const struct row *row = &table->row;
    if (!table->columns.uses.count) name_columns(table);
    if (shows_bare_ratios(row)) table->ratios_only = true;
    for (size_t i = 0; i < row->count; i++) {
        double rate = row->cells[i].value, step = x11_rate_step(rate);
        if (i && table->ratios_only) {
            rate *= row->cells[0].value;
            step = fmax(x11_rate_step(rate), row->cells[i].step * row->cells[0].value);
        }
        if (rate == 0) continue;
        struct place place = X11_PLACE;
        place.variant = index_key(&table->columns.names, i);
        place.benchmark = name_benchmark(table, place.variant);
        if (!reader_add(table->reader, &place, rate, step)) return false;
    }
    return true;
}

// The width of the row as x11perfcomp printed it, before a mailer collapsed its spaces.
static size_t printed_width(const struct row *row) {
    enum { RATE_WIDTH = 11, RATIO_WIDTH = 9 };
    size_t ratios = row->has_ratios ? row->count - 1 : 0;
    return row->count * RATE_WIDTH + ratios * RATIO_WIDTH + strlen(row->label);
}

// Whether a line that is apart from our rows starts some other table, such as that of size(1).
static bool starts_other_table(const struct table *table) {
    const struct row *row = &table->row;
    if (!table->columns.uses.count || row->numbers < 2 || row->has_ratios) return false;
    bool has_rates = row->cells[0].decimals == 1;
    bool has_header =
        table->words_above == row->count + (*row->label != '\0') && table->words_above > 2;
    return has_header || (!has_rates && (table->words_above || row->count != table->width));
}

static bool read_row(struct table *table) {
    struct reader *reader = table->reader;
    const struct lines *lines = &reader->lines;
    struct row *row = &table->row;
    bool attached = table->last_line && table->last_line + 1 == lines->number;
    parse_row(lines->text, MOST_COLUMNS, row);
    table->in_other_table |= !attached && starts_other_table(table);
    if (table->in_other_table) {
        result_note(reader->result, "A table in %s that is not x11perfcomp's was left out.",
                    reader->name);
        return true;
    }
    bool is_sentence = strchr(":.,", strchr(lines->text, '\0')[-1]);
    table->words_above = row->numbers || is_sentence ? 0 : lines_split(&reader->lines);
    if (!attached && row->count != table->width && row_claim(row) != CLAIM_NONE &&
        !table->header.count) {
        end_table(table);
        table->width = row->count;
    }
    bool fits = row->count == table->width && *row->label;
    bool looks_like_rate = row->numbers && row->cells[0].decimals == 1;
    if (!table->width || !row->numbers || !(attached || looks_like_rate || row->numbers > 1)) {
        bool is_remark = strstr(lines->text, "...") || text_ends_with(lines->text, ":");
        if (attached && lines->depth == table->depth && !is_remark && !row->count)
            table->stray_line = lines->number;
        return x11_check_wrapping(reader, &table->latest);
    }
    if (table->stray_line && table->stray_line + 1 == lines->number)
        return reader_error_at(reader, table->stray_line,
                               "this is no row of the table; if a line was wrapped, join it");
    if (!fits && !attached && row->numbers < 2) return true;
    if (!fits)
        return reader_error(reader,
                            "expected %zu rates and an operation's name, but found %zu%s; "
                            "write 0.0 for a missing rate",
                            table->width, row->count, *row->label ? "" : " and no name");
    table->last_line = lines->number;
    table->depth = lines->depth;
    table->latest = x11_row_of(lines, row->label, printed_width(row));
    return add_row(table);
}

static bool read_line(struct table *table) {
    const struct lines *lines = &table->reader->lines;
    if (!*lines->text || read_legend(table, lines->text) || read_header(table)) {
        table->in_other_table = false;
        table->words_above = 0;
        return true;
    }
    size_t rules = count_rules(lines->text);
    if (!rules) return read_row(table);
    if (!table->width && rules >= 3 && rules <= MOST_COLUMNS) table->width = rules - 1;
    if (!table->columns.uses.count && rules >= 2) table->last_line = lines->number;
    return true;
}

static bool read_tables(struct reader *reader) {
    struct table *table = xcalloc(1, sizeof *table);
    table->reader = reader;
    bool ok = true;
    while (ok && lines_next(&reader->lines)) ok = read_line(table);
    end_table(table);
    string_list_free(&table->legend);
    index_free(&table->seen);
    vector_free(&table->seen_in_table);
    buffer_free(&table->label);
    buffer_free(&table->key);
    free(table);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    if (is_numbered_header(lines) || (ends_in_operation(lines) && width_by_rule(lines)))
        return CLAIM_SURE;
    struct row row;
    parse_row(lines->text, MOST_COLUMNS, &row);
    return row_claim(&row);
}

const struct format x11perfcomp_format = {"an x11perfcomp table", claim, read_tables};

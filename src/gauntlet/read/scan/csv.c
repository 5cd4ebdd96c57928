#include "read/scan/csv.h"

#include "base/text.h"
#include "read/scan/bounds.h"

#include <ctype.h>

static bool separates(const struct csv *csv, char byte) {
    return byte == csv->separator || (csv->separator == ' ' && byte == '\t');
}

// Copies a quoted field's text down to `*out`, and returns what follows; NULL if it is not closed.
static char *unquote_field(char *in, char **out) {
    for (in++; *in != '"' || in[1] == '"'; in++) {
        if (!*in) return NULL;
        if (*in == '"') in++;
        *(*out)++ = *in;
    }
    return in + 1;
}

bool csv_split(struct csv *csv, const char *text) {
    buffer_truncate(&csv->storage, 0);
    buffer_puts(&csv->storage, text);
    csv->fields.count = 0;
    for (char *in = csv->storage.data;; in++) {
        while (*in == ' ' || (*in == '\t' && csv->separator != '\t')) in++;
        char *start = in, *out = in;
        if (*in == '"' && !(in = unquote_field(in, &out))) return false;
        while (*in && !separates(csv, *in)) *out++ = *in++;
        bool last = !*in;
        while (out > start && is_blank(out[-1])) out--;
        *out = '\0';
        vector_push(&csv->fields, start + strspn(start, " \t"));
        if (last) return true;
    }
}

bool csv_read_row(struct csv *csv, struct reader *reader) {
    enum { MOST_ROW_LINES = 100 };
    struct lines *lines = &reader->lines;
    if (csv_split(csv, lines->text)) return true;
    size_t first = lines->number;
    buffer_truncate(&csv->joined, 0);
    buffer_puts(&csv->joined, lines->text);
    while (lines->number - first < MOST_ROW_LINES && csv->joined.length < MOST_LINE_BYTES &&
           lines_next(lines)) {
        buffer_putc(&csv->joined, '\n');
        buffer_puts(&csv->joined, lines->text);
        if (strchr(lines->text, '"') && csv_split(csv, csv->joined.data)) return true;
    }
    return reader_error_at(reader, first, "a quote opens a field here, and none closes it");
}

const char *csv_field(const struct csv *csv, size_t column) {
    return column < csv->fields.count ? csv->fields.items[column] : "";
}

size_t csv_filled(const struct csv *csv) {
    size_t count = csv->fields.count;
    while (count && !*csv->fields.items[count - 1]) count--;
    return count;
}

void csv_free(struct csv *csv) {
    vector_free(&csv->fields);
    buffer_free(&csv->storage);
    buffer_free(&csv->joined);
}

bool csv_starts_word(const char *name, const char *at) {
    if (at == name || !isupper((unsigned char)*at)) return false;
    // The B of "KiB" and of "kB" ends a word.
    bool ends_unit =
        *at == 'B' && !islower((unsigned char)at[1]) &&
        (at[-1] == 'i' || (at[-1] == 'k' && (at - 1 == name || !islower((unsigned char)at[-2]))));
    return (islower((unsigned char)at[-1]) || is_digit(at[-1])) && !ends_unit;
}

const char *csv_column_key(struct buffer *key, const char *name) {
    buffer_truncate(key, 0);
    const char *start = name;
    for (bool gap = false; *name; name++) {
        gap |= key->length && csv_starts_word(start, name);
        if (!isalnum((unsigned char)*name)) {
            gap = key->length > 0;
            continue;
        }
        if (gap) buffer_putc(key, '_');
        buffer_putc(key, (char)tolower((unsigned char)*name));
        gap = false;
    }
    return buffer_text(key);
}

bool csv_is_total(const char *name) {
    static const char *const names[] = {"total",   "totals",  "subtotal", "grand total",
                                        "overall", "average", "geomean",  "geometric mean"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if ((*name | 0x20) == *names[i] && strcasecmp(name, names[i]) == 0) return true;
    return false;
}

// The digits of a cell, and the marks among them.
struct digits {
    const char *start, *end;
    size_t marks;
    const char *last_mark;
    char decimal; // the decimal mark, or the one that this grouping implies; 0 if neither shows
    bool ambiguous, well_formed;
};

static bool is_mark(const char *at) {
    return *at == '.' || *at == ',' || ((*at == ' ' || *at == '\'') && is_digit(at[1]));
}

// Whether all marks before `end` are alike, with three digits after each.
static bool groups_thousands(const char *start, const char *end) {
    size_t lead = strspn(start, "0123456789");
    if (start + lead >= end) return true;
    if (lead == 0 || lead > 3 || *start == '0') return false;
    for (const char *mark = start + lead; mark < end; mark += 4)
        if (*mark != start[lead] || strspn(mark + 1, "0123456789") != 3) return false;
    return true;
}

static struct digits scan_digits(const char *cell) {
    static const char minus[] = "\u2212";
    cell += text_starts_with(cell, minus) ? strlen(minus) : *cell == '-' || *cell == '+';
    struct digits digits = {.start = cell, .end = cell, .well_formed = true};
    for (; is_digit(*digits.end) || is_mark(digits.end); digits.end++) {
        if (is_digit(*digits.end)) continue;
        digits.marks++;
        digits.last_mark = digits.end;
    }
    if (!digits.marks) return digits;
    char last = *digits.last_mark;
    bool can_be_decimal = last == '.' || last == ',';
    bool has_exponent = (*digits.end | 0x20) == 'e' && digits.end[1];
    if (!has_exponent && groups_thousands(cell, digits.end)) {
        digits.ambiguous = digits.marks == 1 && can_be_decimal;
        if (digits.marks > 1 && can_be_decimal) digits.decimal = last == '.' ? ',' : '.';
        return digits;
    }
    digits.decimal = last;
    digits.well_formed = can_be_decimal && groups_thousands(cell, digits.last_mark) &&
                         strchr(cell, last) == digits.last_mark;
    return digits;
}

void csv_survey_number(struct csv *csv, const char *cell) {
    struct digits digits = scan_digits(cell);
    if (digits.well_formed && digits.decimal == '.') csv->saw_decimal_point = true;
    if (digits.well_formed && digits.decimal == ',') csv->saw_decimal_comma = true;
}

// The decimal mark for a cell such as 1,234; 0 if the file does not tell.
static char settle_mark(const struct csv *csv, char mark) {
    if (csv->saw_decimal_point != csv->saw_decimal_comma) return csv->saw_decimal_point ? '.' : ',';
    if (csv->saw_decimal_point) return 0;
    // Spreadsheets separate fields with semicolons where the decimal mark is a comma.
    if (mark == '.' || csv->separator == ';') return mark;
    return 0;
}

bool csv_read_number(const struct csv *csv, struct reader *reader, const char *cell,
                     struct number *number, const char **rest) {
    struct digits digits = scan_digits(cell);
    if (digits.ambiguous && !(digits.decimal = settle_mark(csv, *digits.last_mark)))
        return reader_error(reader,
                            "\"%s\" may have a decimal mark or a mark between thousands; write "
                            "decimals with a point, and no thousands",
                            cell);
    char plain[128];
    size_t length = 0;
    const char *end = NULL;
    if (digits.well_formed && strlen(cell) < sizeof plain) {
        if (digits.start > cell && *cell != '+') plain[length++] = '-';
        for (const char *at = digits.start; at < digits.end; at++)
            if (is_digit(*at) || *at == digits.decimal) plain[length++] = *at;
        memcpy(plain + length, digits.end, strlen(digits.end) + 1);
        end = number_scan(plain, number);
    }
    if (!end || end < plain + length)
        return reader_error(reader, "\"%s\" is not a number; leave a missing value empty", cell);
    *rest = skip_blanks(digits.end + (end - (plain + length)));
    return true;
}

// The table that ends JMH's output: "NAME PARAMETER... MODE COUNT SCORE ± ERROR UNIT". A score is
// a mean of iterations that the table does not list.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/formats/jmh.h"

struct row {
    char *const *words;
    size_t mode;       // its place among them
    const char *score; // NULL for one too small to print, as in "≈ 10⁻⁴"
    const char *unit;
};

// sbt and Maven put "[info]" before each line.
static size_t prefix_words(const struct lines *lines) {
    return lines->words.count && word_among(lines->words.items[0], "[info]");
}

static bool parse_row(const struct lines *lines, struct row *row) {
    size_t skipped = prefix_words(lines), count = lines->words.count - skipped;
    if (count < 4) return false;
    char *const *words = lines->words.items + skipped;
    *row = (struct row){.words = words, .mode = count - 3, .unit = words[count - 1]};
    while (row->mode && !jmh_metric_of_mode(words[row->mode])) row->mode--;
    struct number number;
    if (!row->mode || count - row->mode > 6 || number_parse(row->unit, &number)) return false;
    // The count is blank if it is 1, and the error if it is unknown. Only the error follows a sign,
    // which encodings garble in many ways.
    size_t first = row->mode + 1, figures = count - 1 - first;
    bool counted = figures > 1 && is_whole_number(words[first]) &&
                   (figures != 3 || number_parse(words[first + 1], &number) ||
                    !number_parse(words[first + 2], &number) || is_whole_number(words[first + 2]));
    const char *score = words[first + counted];
    if (number_parse(score, &number)) row->score = score;
    if (!row->score && text_equal(words[count - 2], "0")) row->score = "0";
    return row->score || text_starts_with(words[count - 2], "10") || means_missing(score);
}

// Whether a line ends as a row does, so that it must not be passed over as prose.
static bool ends_like_row(const struct lines *lines) {
    bool has_mode = false;
    vector_each(word, &lines->words) has_mode |= jmh_metric_of_mode(*word) != NULL;
    const char *unit = has_mode ? *vector_last(&lines->words) : "";
    return (text_starts_with(unit, "ops/") || text_ends_with(unit, "/op")) &&
           !after_phrase(lines->text, "#");
}

static bool is_header(const struct lines *lines) {
    size_t skipped = prefix_words(lines);
    return lines->words.count >= skipped + 4 &&
           text_equal(lines->words.items[skipped], "Benchmark") &&
           text_equal(*vector_last(&lines->words), "Units") && strstr(lines->text, "Mode");
}

struct table {
    struct reader *reader;
    string_list parameters;
    struct jmh_names names;
};

static void read_header(struct table *table) {
    string_list_free(&table->parameters);
    vector_each(word, &table->reader->lines.words)
        if (**word == '(')
            vector_push(&table->parameters, xstrndup(*word + 1, strcspn(*word + 1, ")")));
}

// Values with spaces in them are told apart by the wider gaps between columns.
static bool add_parameters(struct table *table, const struct row *row) {
    size_t wanted = table->parameters.count, given = 0;
    bool by_gaps = wanted && row->mode - 1 > wanted;
    struct buffer value = {0};
    for (size_t i = 1; i < row->mode; i++) {
        buffer_printf(&value, "%s%s", value.length ? " " : "", row->words[i]);
        bool is_near = row->words[i + 1] == strchr(row->words[i], '\0') + 1;
        if (by_gaps && i + 1 < row->mode && (is_near || wanted == 1)) continue;
        if (!text_equal(value.data, "N/A"))
            jmh_add_parameter(&table->names, given < wanted ? table->parameters.items[given] : NULL,
                              value.data);
        given++;
        buffer_truncate(&value, 0);
    }
    buffer_free(&value);
    return !wanted || given == wanted ||
           reader_error(table->reader,
                        "the header has %zu parameters, and this row %zu; keep the "
                        "table's spacing, or save the results with -rf json",
                        wanted, given);
}

static bool read_row(struct table *table, const struct row *row) {
    struct reader *reader = table->reader;
    const char *name = row->words[0], *colon = strchrnul(name, ':');
    jmh_name(&table->names, name, (size_t)(colon - name));
    if (!add_parameters(table, row)) return false;
    struct place place =
        jmh_place(&table->names, row->words[row->mode], *colon ? colon + 1 : NULL, row->unit);
    place.side = reader_side(reader);
    struct number score;
    if (row->score && number_parse(row->score, &score))
        return reader_add_summary(reader, &place, score.value, score.value == 0 ? 0 : score.step);
    result_note(reader->result,
                "Scores that %s gives only roughly, or not at all, were left out. JMH's -rf json "
                "has them in full.",
                reader->name);
    return true;
}

static bool read_table(struct reader *reader) {
    struct table table = {.reader = reader};
    bool ok = true;
    while (ok && lines_next(&reader->lines)) {
        struct row row;
        lines_split(&reader->lines);
        if (is_header(&reader->lines))
            read_header(&table);
        else if (parse_row(&reader->lines, &row))
            ok = read_row(&table, &row);
        else if (ends_like_row(&reader->lines))
            ok = reader_error(reader, "expected a name, parameters, a mode, a count, a score, its "
                                      "error and a unit; or save the results with -rf json");
        else if (!after_phrase(reader->lines.text, "# ") || !strchr(reader->lines.text, ':'))
            reader_notice_side(reader); // but not for JMH's own "# Fork: 1 of 5" and the like
    }
    string_list_free(&table.parameters);
    jmh_names_free(&table.names);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    struct row row;
    bool is_row = parse_row(lines, &row) && ends_like_row(lines);
    return is_row || is_header(lines) ? CLAIM_SURE : CLAIM_NONE;
}

const struct format jmh_table_format = {"JMH's table", claim, read_table};

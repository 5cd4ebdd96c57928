// What Criterion.rs prints: "NAME time: [LOW ESTIMATE HIGH]", perhaps with "thrpt:" below it. Its
// --output-format bencher, which is also libtest's, is read too. Each figure is a summary of
// batches that are not listed.
#include "base/text.h"
#include "read/formats/formats.h"

struct estimate_line {
    size_t name_length; // of what comes before the label
    bool is_time;
    struct number value;
    char unit[16];
};

// Fails on the lines under "change:", which have the same labels and percentages for figures.
static bool parse_estimate(const char *text, struct estimate_line *line) {
    const char *open = strrchr(text, '['), *label = open;
    if (!open) return false;
    while (label > text && is_blank(label[-1])) label--;
    size_t before = (size_t)(label - text);
    line->is_time = before >= 5 && text_starts_with(label - 5, "time:");
    if (!line->is_time && !(before >= 6 && text_starts_with(label - 6, "thrpt:"))) return false;
    line->name_length = before - (line->is_time ? 5 : 6);
    const char *at = open + 1;
    for (int i = 0; i < 3; i++) {
        struct number number;
        at = number_scan(skip_blanks(at), &number);
        if (!at || !is_blank(*at)) return false;
        at = skip_blanks(at);
        size_t length = strcspn(at, " \t]");
        if (!length || length >= sizeof line->unit) return false;
        if (i == 1) {
            line->value = number;
            *(char *)mempcpy(line->unit, at, length) = '\0';
        }
        at += length;
    }
    return *skip_blanks(at) == ']';
}

// "test NAME ... bench:   1,234 ns/iter (+/- 56)". Sets the name, unless that is NULL.
static bool parse_bencher(const char *text, struct buffer *name, struct number *time) {
    const char *start = after_phrase(text, "test "), *dots = start ? strstr(start, " ... ") : NULL;
    const char *figure = dots ? after_phrase(dots, "... bench:") : NULL;
    if (!figure) return false;
    char digits[32] = "";
    for (size_t length = 0; *figure && !is_blank(*figure) && length + 1 < sizeof digits; figure++)
        if (*figure != ',') digits[length++] = *figure;
    if (name) squeeze(name, start, (size_t)(dots - start));
    return after_phrase(figure, "ns/iter") && number_parse(digits, time);
}

struct output {
    struct reader *reader;
    struct buffer target, name;
    struct buffer above; // the last line of other text: a long name has a line to itself
};

static bool add(struct output *output, bool is_time, struct number value, const char *unit) {
    struct reader *reader = output->reader;
    struct place place = {.group = output->target.data,
                          .benchmark = output->name.length ? output->name.data : "benchmark",
                          .side = reader_side(reader),
                          .metric = is_time ? "time" : "throughput",
                          .unit = unit_named(unit),
                          .leaning = is_time ? LEANS_LOWER : LEANS_HIGHER};
    if (is_time && !text_equal(place.unit.name, "s"))
        return reader_error(
            reader, "\"%s\" is not a unit of time; if it stands for \u00b5s, write us", unit);
    return reader_add_summary(reader, &place, value.value, value.step);
}

// "Running benches/parse.rs (target/release/deps/parse-0123456789abcdef)"
static void read_target(struct output *output, const char *path) {
    const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path,
               *hash = strrchr(file, '-');
    squeeze(&output->target, file, hash ? (size_t)(hash - file) : strlen(file));
}

static bool read_line(struct output *output) {
    struct reader *reader = output->reader;
    const char *text = skip_blanks(reader->lines.text);
    struct estimate_line line;
    if (parse_bencher(text, &output->name, &line.value)) return add(output, true, line.value, "ns");
    if (parse_estimate(text, &line)) {
        if (line.name_length) squeeze(&output->name, text, line.name_length);
        if (!line.name_length && line.is_time)
            squeeze(&output->name, buffer_text(&output->above), output->above.length);
        return add(output, line.is_time, line.value, line.unit);
    }
    if (strstr(text, "time:") && strchr(text, '[') && !strchr(text, ']'))
        return reader_error(reader, "the estimate is cut short; if the line was wrapped, join it");
    if (after_phrase(text, "Running ") && strstr(text, "deps")) {
        read_target(output, text);
    } else if (strstr(text, "panicked at") && after_phrase(text, "thread ")) {
        struct place place = {.group = output->target.data,
                              .benchmark = output->name.length ? output->name.data : "benchmark",
                              .side = reader_side(reader)};
        reader_add_failure(reader, &place, FAILURE_EXIT, "panicked");
    } else if (after_phrase(text, "Benchmarking ")) {
        const char *name = after_phrase(text, "Benchmarking "),
                   *stage = strstr(name, ": Warming up");
        if (stage) squeeze(&output->name, name, (size_t)(stage - name));
    } else if (*text) {
        squeeze(&output->above, text, strlen(text));
        struct lines ahead = {.next = reader->lines.next, .end = reader->lines.end};
        bool is_name = lines_next(&ahead) && after_phrase(ahead.text, "time:");
        if (!is_name && !after_phrase(text, "running ")) reader_notice_side(reader);
        lines_free(&ahead);
    }
    return true;
}

static bool read_output(struct reader *reader) {
    struct output output = {.reader = reader};
    bool ok = true;
    while (ok && lines_next(&reader->lines)) ok = read_line(&output);
    buffer_free(&output.target);
    buffer_free(&output.name);
    buffer_free(&output.above);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    struct estimate_line line;
    return parse_estimate(lines->text, &line) || parse_bencher(lines->text, NULL, &line.value)
               ? CLAIM_SURE
               : CLAIM_NONE;
}

const struct format criterion_format = {"the output of Criterion.rs", claim, read_output};

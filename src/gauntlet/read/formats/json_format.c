// Finds the JSON in a file, and hands it to the reader that its keys call for.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/scan/json.h"

typedef bool json_reader(struct reader *reader, const struct json *root);

static const struct json *first_item(const struct json *array) {
    return json_is(array, IS_ARRAY) && array->inside ? array + 1 : NULL;
}

static json_reader *reader_for(const struct json *root) {
    if (text_equal(json_text(root, "format"), "gauntlet")) return read_gauntlet_json;
    const struct json *benchmarks = json_member(root, "benchmarks");
    if (benchmarks &&
        (json_member(root, "machine_info") || json_member(first_item(benchmarks), "stats")))
        return read_pytest_benchmark;
    if (benchmarks) return read_google_benchmark;
    if (json_member(first_item(root), "primaryMetric")) return read_jmh_json;
    if (is_criterion_sample(root)) return read_criterion_sample;
    if (json_member(root, "results")) return read_hyperfine_json;
    return NULL;
}

static enum claim claim(const struct lines *lines) {
    static const char *const keys[] = {"\"series\"", "\"results\"", "\"benchmarks\"",
                                       "\"primaryMetric\"", "\"iters\""};
    const char *text = skip_blanks(lines->text);
    if (*text != '{' && *text != '"' && *text != '[') return CLAIM_NONE;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *key = strstr(text, keys[i]);
        if (key && *skip_blanks(key + strlen(keys[i])) == ':') return CLAIM_SURE;
    }
    const char *close = *text == '"' ? strchr(text + 1, '"') : NULL;
    bool is_member = close && *skip_blanks(close + 1) == ':';
    bool opens = *text == '{' || after_phrase(text, "[[") || after_phrase(text, "[{") ||
                 text_equal(text, "[");
    return is_member || opens ? CLAIM_WEAK : CLAIM_NONE;
}

// Where JSON begins on the current line, or NULL. Unlike a brace in prose, it is followed by a key.
static char *find_start(struct reader *reader) {
    const char *text = skip_blanks(reader->lines.text);
    if (*text != '{' && *text != '[') return NULL;
    char *start = strchr(reader->text.data + (reader->lines.start - reader->text.data), *text);
    if (!start) return NULL;
    char next = start[1 + strspn(start + 1, " \t\n>\xc2\xa0")];
    return (*text == '{' ? next == '"' || next == '/' || !next : next == '{' || next == '[') ? start
                                                                                             : NULL;
}

// Leaves in `values` the one object that holds results.
static bool find_results(struct reader *reader, json_values *values) {
    json_values next = {0};
    size_t stranger = 0;
    bool ok = true, from_go_test = false;
    while (ok && lines_next(&reader->lines)) {
        char *start = find_start(reader);
        if (!start) continue;
        next.count = 0;
        ok = json_parse(reader, start, &next);
        if (!ok) break;
        if (!reader_for(next.items)) {
            stranger = stranger ? stranger : next.items->line;
            if (json_text(next.items, "Action")) from_go_test = true;
            // A line of many small objects must not be scanned once for each.
            lines_next(&reader->lines);
        } else if (values->count) {
            ok = reader_error_at(reader, next.items->line,
                                 "a second set of results begins here; put each in its own file");
        } else {
            *values = next;
            next = (json_values){0};
        }
    }
    vector_free(&next);
    if (!ok || values->count) return ok;
    if (from_go_test)
        return reader_error_at(reader, stranger,
                               "these are the events of go test; run it without -json");
    return reader_error_at(
        reader, stranger,
        "not the JSON of gauntlet, hyperfine, Google Benchmark, pytest-benchmark or JMH. For "
        "Criterion.rs, give a sample.json or the folder target/criterion");
}

static bool read_json(struct reader *reader) {
    json_values values = {0};
    json_reader *read = find_results(reader, &values) ? reader_for(values.items) : NULL;
    bool ok = read && read(reader, values.items);
    vector_free(&values);
    return ok;
}

const struct format json_format = {"JSON", claim, read_json};

// Go's benchmark format (go.dev/design/14313-benchmark-format): "BenchmarkNAME ITERATIONS" and then
// pairs of a value and a unit, under "key: value" lines that describe all that follows them.
#include "base/text.h"
#include "read/formats/formats.h"

#include <ctype.h>

// Keys that tell the machine, and keys that tell what was compared.
static const char *const machine_keys[] = {"host", "hostname", "goos", "goarch", "cpu"};
static const char *const variant_keys[] = {"variant",   "label",     "branch", "commit",
                                           "toolchain", "goversion", "note"};

struct output {
    struct reader *reader;
    struct facts settings, directions;
    bool settings_changed;
    struct buffer host, variant, value;
    struct buffer name;    // of the last benchmark in this process
    struct buffer waiting; // a name whose figures the benchmark's own output pushed to a later line
    size_t last_line;      // of figures
    bool is_repeat;
    struct buffer crash;             // the first sign that this process died, until it is recorded
    bool package_failed, any_failed; // a failure has been recorded
};

static const char *benchmark_name(const char *word) {
    if (!text_starts_with(word, "Benchmark")) return NULL;
    const char *name = word + strlen("Benchmark");
    return islower((unsigned char)*name) ? NULL : *name ? name : word;
}

static bool is_value(const char *word) {
    struct number number;
    return number_parse(word, &number) || word_among(word, "NaN +Inf -Inf");
}

// Whether the words are pairs of a value and a unit, and the first unit has a slash, as in "ns/op".
static bool are_figures(char *const *words, size_t count) {
    if (count < 2 || count % 2 || !strchr(words[1], '/')) return false;
    for (size_t i = 0; i < count; i += 2)
        if (!is_value(words[i])) return false;
    return true;
}

static void join_settings(struct buffer *text, const struct facts *settings,
                          const char *const *keys, size_t count) {
    buffer_truncate(text, 0);
    for (size_t i = 0; i < count; i++) {
        const char *value = facts_get(settings, keys[i]);
        if (value && *value) buffer_printf(text, "%s%s", text->length ? " " : "", value);
    }
}

static struct place current_place(struct output *output, const char *benchmark) {
    if (output->settings_changed) {
        join_settings(&output->host, &output->settings, machine_keys, COUNT_OF(machine_keys));
        join_settings(&output->variant, &output->settings, variant_keys, COUNT_OF(variant_keys));
        output->settings_changed = false;
    }
    // The variant is named by a heading, else by settings such as "commit:", else by quoting.
    bool by_settings = output->variant.length && !reader_has_heading(output->reader);
    return (struct place){.host = buffer_text(&output->host),
                          .group = facts_get(&output->settings, "pkg"),
                          .benchmark = benchmark,
                          .side = by_settings ? output->variant.data : reader_side(output->reader)};
}

// Returns whether the figure is a measurement that was rounded for printing, and not a count.
static bool set_metric(const struct output *output, struct place *place, const char *unit) {
    static const struct {
        const char *source, *metric;
        struct unit unit;
        enum leaning leaning;
        bool rounded;
    } standard[] = {
        {"ns/op", "time", {"s", 1, 1e9}, LEANS_LOWER, true},
        {"B/op", "B/op", {"B", 1, 1}, LEANS_LOWER, false},
        {"allocs/op", "allocs/op", {"allocs/op", 1, 1}, LEANS_LOWER, false},
        {"MB/s", "throughput", {"B/s", 1e6, 1}, LEANS_HIGHER, true},
        {"sec/op", "time", {"s", 1, 1}, LEANS_LOWER, true},
    };
    for (size_t i = 0; i < COUNT_OF(standard); i++) {
        if (!text_equal(unit, standard[i].source)) continue;
        place->metric = standard[i].metric;
        place->unit = standard[i].unit;
        place->leaning = standard[i].leaning;
        return standard[i].rounded;
    }
    const char *stated = facts_get(&output->directions, unit);
    place->metric = unit;
    place->unit = unit_named(unit);
    place->leaning = !stated                        ? LEANS_AS_NAMED
                     : text_equal(stated, "higher") ? LEANS_HIGHER
                                                    : LEANS_LOWER;
    return false;
}

static bool read_figures(struct output *output, char *const *words, size_t count) {
    struct reader *reader = output->reader;
    if (count % 2)
        return reader_error(reader, "\"%s\" has no unit; if the line was wrapped, join it",
                            words[count - 1]);
    struct place place = current_place(output, output->name.data);
    output->last_line = reader->lines.number;
    for (size_t i = 0; i < count; i += 2) {
        struct number number;
        if (!is_digit(*words[i]) && means_missing(words[i])) continue;
        if (strchr(words[i], ',') || !number_parse(words[i], &number))
            return reader_error(reader, "\"%s\" is not a number as Go prints it", words[i]);
        bool rounded = set_metric(output, &place, words[i + 1]);
        struct series *series = reader_add(reader, &place, number.value, rounded ? number.step : 0);
        if (!series) return false;
        if (output->is_repeat) series->one_process = true;
    }
    return true;
}

static bool read_result(struct output *output, const char *name, char *const *words, size_t count) {
    output->is_repeat = text_equal(name, output->name.data);
    if (!output->is_repeat) squeeze(&output->name, name, strlen(name));
    buffer_truncate(&output->waiting, 0);
    return read_figures(output, words, count);
}

static void read_setting(struct output *output, const char *key) {
    const char *text = strchr(output->reader->lines.text, ':') + 1;
    const char *value = squeeze(&output->value, text, strlen(text));
    facts_set(&output->settings, key, value);
    output->settings_changed = true;
    if (word_among(key, "host hostname")) reader_fact(output->reader, FACT_HOST, value);
    if (word_among(key, "goos goarch cpu")) reader_fact(output->reader, key, value);
}

static void add_failure(struct output *output, const char *benchmark, const char *detail) {
    struct place place = current_place(output, benchmark);
    reader_add_failure(output->reader, &place, FAILURE_EXIT, detail);
    output->package_failed = output->any_failed = true;
}

// The benchmark that was running may not have printed its name, and then the package takes the
// blame.
static void add_crash(struct output *output, const char *package) {
    if (!package) package = facts_get(&output->settings, "pkg");
    const char *culprit = output->waiting.length ? output->waiting.data : package;
    if (!output->package_failed)
        add_failure(output, culprit ? culprit : "go test",
                    output->crash.length ? output->crash.data : "go test reported FAIL");
    buffer_truncate(&output->crash, 0);
}

// A process that panics or is killed prints no "--- FAIL", and its figures until then look sound.
static void notice_crash(struct output *output, char *const *words, size_t count) {
    const char *line = output->reader->lines.text;
    bool traceback = count > 2 && text_equal(words[0], "goroutine") && is_whole_number(words[1]) &&
                     *words[2] == '[';
    bool died = traceback || after_phrase(line, "panic: ") || after_phrase(line, "fatal error: ") ||
                after_phrase(line, "signal: ") || after_phrase(line, "exit status ") ||
                (count == 1 && text_equal(words[0], "FAIL") && !output->any_failed);
    if (died && !output->crash.length) squeeze(&output->crash, line, strlen(line));
    // "FAIL PACKAGE 7.3s" or "FAIL PACKAGE [build failed]" ends a package's output.
    if (count > 2 && text_equal(words[0], "FAIL") && (is_digit(*words[2]) || *words[2] == '[')) {
        add_crash(output, words[1]);
        output->package_failed = false;
    } else if (text_equal(words[0], "PASS")) {
        buffer_truncate(&output->crash, 0); // the program only printed such a line
    } else if (text_equal(words[0], "goos:") && output->crash.length) {
        add_crash(output, NULL);
        output->package_failed = false;
    }
}

static void read_other_line(struct output *output, char *const *words, size_t count) {
    const char *failed = count >= 3 && after_phrase(output->reader->lines.text, "--- FAIL:")
                             ? benchmark_name(words[2])
                             : NULL;
    size_t length = strlen(words[0]);
    notice_crash(output, words, count);
    if (failed) {
        add_failure(output, failed, "go test reported FAIL");
    } else if (word_among(words[0], "PASS FAIL ok")) {
        buffer_truncate(&output->name, 0);
        buffer_truncate(&output->waiting, 0);
    } else if (count > 1 && islower((unsigned char)*words[0]) &&
               strchr(words[0], ':') == words[0] + length - 1) {
        words[0][length - 1] = '\0';
        read_setting(output, words[0]);
    }
    reader_notice_side(output->reader);
}

static bool read_line(struct output *output) {
    struct lines *lines = &output->reader->lines;
    size_t count = lines_split(lines);
    if (!count) return true;
    char *const *words = lines->words.items;
    const char *name = benchmark_name(words[0]);
    if (name && count >= 3 && is_whole_number(words[1]) &&
        (name != words[0] || are_figures(words + 2, count - 2)))
        return read_result(output, name, words + 2, count - 2);
    if (output->waiting.length && is_whole_number(words[0]) && are_figures(words + 1, count - 1))
        return read_result(output, output->waiting.data, words + 1, count - 1);
    // The rest of a wrapped line.
    if (output->name.length && output->last_line + 1 == lines->number && are_figures(words, count))
        return read_figures(output, words, count);
    if (name && count >= 4 && are_figures(words + 2, count - 2))
        return reader_error(output->reader, "\"%s\" is not a count of iterations", words[1]);
    if (name && count > 1 && strstr(lines->text, "--- FAIL")) {
        add_failure(output, name, "go test reported FAIL");
    } else if (name && count == 2 && is_whole_number(words[1]) && name != words[0]) {
        return read_result(output, name, words + 2, 0);
    } else if (name) {
        squeeze(&output->waiting, name, strlen(name));
    } else {
        read_other_line(output, words, count);
    }
    return true;
}

// "Unit UNIT better=higher" holds for the whole file, wherever it stands.
static void find_directions(struct output *output) {
    if (!strstr(output->reader->text.data, "better=")) return;
    struct lines lines = lines_over(&output->reader->text);
    while (lines_next(&lines)) {
        if (!after_phrase(lines.text, "Unit ")) continue;
        for (size_t i = 2, count = lines_split(&lines); i < count; i++) {
            const char *better = after_phrase(lines.words.items[i], "better=");
            if (better) facts_set(&output->directions, lines.words.items[1], better);
        }
    }
    lines_free(&lines);
}

static bool read_output(struct reader *reader) {
    struct output output = {.reader = reader};
    find_directions(&output);
    bool ok = true;
    while (ok && lines_next(&reader->lines)) ok = read_line(&output);
    if (ok && output.crash.length) add_crash(&output, NULL);
    buffer_free(&output.crash);
    facts_free(&output.settings);
    facts_free(&output.directions);
    buffer_free(&output.host);
    buffer_free(&output.variant);
    buffer_free(&output.value);
    buffer_free(&output.name);
    buffer_free(&output.waiting);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    char *const *words = lines->words.items;
    size_t count = lines->words.count;
    if (text_equal(words[0], "goos:") || after_phrase(lines->text, "--- FAIL: Benchmark"))
        return CLAIM_WEAK;
    if (count >= 3 && is_whole_number(words[0]) && text_equal(words[2], "ns/op")) return CLAIM_WEAK;
    if (count < 4 || !benchmark_name(words[0]) || !is_whole_number(words[1])) return CLAIM_NONE;
    return are_figures(words + 2, 2) ? CLAIM_SURE : is_value(words[2]) ? CLAIM_WEAK : CLAIM_NONE;
}

const struct format go_format = {"the output of Go benchmarks", claim, read_output};

#include "read/read.h"

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "model/kernel_cmdline.h"
#include "read/formats/formats.h"
#include "read/scan/bounds.h"
#include "read/scan/decode.h"

#include <sys/stat.h>

// If two formats claim a line equally, the earlier wins.
static const struct format *const formats[] = {
    &json_format,
    &jmh_table_format,
    &pytest_table_format,
    &criterion_format,
    &google_benchmark_csv_format,
    &x11perf_format,
    &lmbench_summary_format,
    &lmbench_raw_format,
    &go_format,
    &x11perfcomp_format,
    &mimalloc_bench_format,
    &hyperfine_csv_format,
    &table_format,
};

// How far past the first results those of another format are noticed.
enum { LOOKOUT_LINES = 5000 };

static const struct format *claimant(struct lines *lines, enum claim *strongest) {
    const struct format *best = NULL;
    *strongest = CLAIM_NONE;
    if (!lines_split(lines)) return NULL;
    for (size_t i = 0; i < COUNT_OF(formats) && *strongest != CLAIM_SURE; i++) {
        enum claim claim = formats[i]->claim(lines);
        if (claim <= *strongest) continue;
        *strongest = claim;
        best = formats[i];
        // Stop here: a string in a line of JSON could pass for another format's line.
        if (best == &json_format) break;
    }
    return best;
}

static void warn_of_other_formats(struct reader *reader, const struct format *chosen) {
    struct lines *lines = &reader->lines;
    for (size_t i = 0; i < LOOKOUT_LINES && lines_next(lines); i++) {
        enum claim claim;
        const struct format *format = claimant(lines, &claim);
        if (claim != CLAIM_SURE || format == chosen) continue;
        result_warn(reader->result, "unread-results",
                    "%s:%zu: this looks like %s, but the file was read as %s; put each in a file "
                    "of its own",
                    reader->name, lines->number, format->name, chosen->name);
        return;
    }
}

static const struct format *sniff(struct reader *reader) {
    struct lines *lines = &reader->lines;
    const struct format *likely = NULL;
    size_t rows = 0;
    while (lines->number < MOST_LEADING_LINES && rows < MOST_ROWS_BEFORE_HEADER &&
           lines_next(lines)) {
        enum claim claim;
        const struct format *format = claimant(lines, &claim);
        if (claim == CLAIM_SURE) {
            // JSON's strings may quote any program's output.
            if (format != &json_format) warn_of_other_formats(reader, format);
            return format;
        }
        if (!likely) likely = format;
        rows += format == &table_format;
    }
    return likely;
}

static bool check_line_lengths(struct reader *reader) {
    const char *start = reader->text.data;
    for (size_t line = 1; *start; line++) {
        const char *end = strchrnul(start, '\n');
        if (end - start > MOST_LINE_BYTES)
            return reader_error_at(reader, line, "longer than the limit of %d KiB for a line",
                                   MOST_LINE_BYTES >> 10);
        start = end + (*end == '\n');
    }
    return true;
}

static bool refuse(struct reader *reader) {
    const char *text = reader->text.data;
    if (!text[strspn(text, " \t\n")]) return reader_error_at(reader, 0, "the file is empty");
    return reader_error_at(
        reader, 0,
        "no results found%s. Give the output of gauntlet, x11perf, x11perfcomp, lmbench, "
        "hyperfine (--export-json or --export-csv), Google Benchmark (--benchmark_format=json), "
        "Criterion.rs, JMH, pytest-benchmark, go test -bench or mimalloc-bench, "
        "or a CSV file with the header benchmark,variant,value",
        reader->lines.number < MOST_LEADING_LINES ? "" : " near the start");
}

// Other tools' files, and our first release's, give a memory limit only in a name: NAME@SIZE.
static void find_limits_in_names(struct result *result) {
    for (size_t i = 0; i < index_count(&result->benchmarks); i++) {
        const char *name = index_key(&result->benchmarks, i), *at = strrchr(name, '@');
        uint64_t bytes;
        struct error ignored;
        if (!at || !parse_size(at + 1, &bytes, &ignored) || bytes < LEAST_MEMORY_LIMIT) continue;
        char *unlimited = xstrndup(name, (size_t)(at - name));
        result_limit(result, unlimited, at + 1, bytes);
        free(unlimited);
    }
}

static bool read_text(struct reader *reader) {
    if (!decode_text(&reader->text, reader->error)) {
        error_prefix(reader->error, "%s: ", reader->name);
        return false;
    }
    reader->lines = lines_over(&reader->text);
    const struct format *format = sniff(reader);
    if (format != &json_format && !check_line_lengths(reader)) return false;
    if (!format) return refuse(reader);
    lines_free(&reader->lines);
    reader->lines = lines_over(&reader->text);
    if (!format->read(reader)) return false;
    if (!reader->series.count && !reader->result->series.count && !reader->result->growth.count &&
        !reader->result->failures.count)
        result_note(reader->result, "%s is %s, and holds no results.", reader->name, format->name);
    return true;
}

// Release 0.1.0 saved the whole command line, and a report on such a file would pass it on.
static void filter_kernel_cmdlines(struct result *result) {
    vector_each(source, &result->sources) {
        const char *whole = facts_get(&source->environment, FACT_CMDLINE);
        char *kept = whole ? kernel_cmdline_filter(whole) : NULL;
        if (kept) facts_set(&source->environment, FACT_CMDLINE, kept);
        free(kept);
    }
}

// Takes over the contents.
static struct result *read_contents(const char *name, struct buffer contents,
                                    bool (*read)(struct reader *), struct error *error) {
    struct reader reader = {.name = name, .text = contents, .result = result_new(), .error = error};
    bool ok = read(&reader);
    if (ok) reader_finish(&reader);
    if (ok && !reader.lists_limits) find_limits_in_names(reader.result);
    reader_free(&reader);
    if (ok) filter_kernel_cmdlines(reader.result);
    if (ok) return reader.result;
    result_free(reader.result);
    return NULL;
}

struct result *read_result_bytes(const char *name, const void *bytes, size_t length,
                                 struct error *error) {
    if (length > MOST_FILE_BYTES) {
        error_format(error, "%s: larger than the limit of %d MiB", name, MOST_FILE_BYTES >> 20);
        return NULL;
    }
    struct buffer contents = {0};
    buffer_append(&contents, bytes, length);
    return read_contents(name, contents, read_text, error);
}

struct result *read_result_file(const char *path, struct error *error) {
    struct buffer contents = {0};
    struct stat status;
    if (!text_equal(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return read_contents(path, contents, read_criterion_folder, error);
    if (file_read(path, MOST_FILE_BYTES, &contents, error))
        return read_contents(text_equal(path, "-") ? "standard input" : path, contents, read_text,
                             error);
    buffer_free(&contents);
    return NULL;
}

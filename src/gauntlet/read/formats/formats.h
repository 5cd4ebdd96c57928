// The formats. Each can say whether a line is one of its own, and read a whole file from its first
// line, passing over the prose around the results.
#pragma once

#include "read/scan/reader.h"

enum claim {
    CLAIM_NONE,
    CLAIM_WEAK, // counts only if no format is sure of any line
    CLAIM_SURE,
};

struct format {
    const char *name;
    enum claim (*claim)(const struct lines *lines); // the line has been split into words
    bool (*read)(struct reader *reader);
};

extern const struct format json_format, x11perf_format, x11perfcomp_format, lmbench_summary_format,
    lmbench_raw_format, go_format, mimalloc_bench_format, hyperfine_csv_format,
    google_benchmark_csv_format, criterion_format, jmh_table_format, pytest_table_format,
    table_format;

// The formats within JSON, which json_format tells apart by the shape of the top value.
struct json;
bool read_gauntlet_json(struct reader *reader, const struct json *root);
bool read_hyperfine_json(struct reader *reader, const struct json *root);
bool read_google_benchmark(struct reader *reader, const struct json *root);
bool read_pytest_benchmark(struct reader *reader, const struct json *root);
bool read_jmh_json(struct reader *reader, const struct json *root);
bool is_criterion_sample(const struct json *root);
bool read_criterion_sample(struct reader *reader, const struct json *root);
// `throughput` is that member of the benchmark.json beside the samples, or NULL.
bool read_criterion_batches(struct reader *reader, const struct json *root, struct place place,
                            const struct json *throughput);

// The reader's name is the folder's path.
bool read_criterion_folder(struct reader *reader);

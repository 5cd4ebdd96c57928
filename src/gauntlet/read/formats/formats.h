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
    lmbench_raw_format, go_format, mimalloc_bench_format, hyperfine_csv_format, table_format;

// The formats within JSON, which json_format tells apart by the keys of the top object.
struct json;
bool read_gauntlet_json(struct reader *reader, const struct json *root);
bool read_hyperfine_json(struct reader *reader, const struct json *root);
bool read_google_benchmark(struct reader *reader, const struct json *root);

// pytest-benchmark's JSON. Each round is a sample, and all are taken in one process. A file that
// was saved without its rounds gives their mean.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/scan/json.h"

static bool read_stats(struct reader *reader, const struct place *place, const struct json *stats) {
    const struct json *rounds, *mean, *stddev = json_member(stats, "stddev");
    if (!json_optional(reader, stats, "data", IS_ARRAY, &rounds)) return false;
    json_each_item(round, rounds) {
        if (!json_require(reader, round, IS_NUMBER, "a round")) return false;
        struct series *series = reader_add(reader, place, round->number, 0);
        if (!series) return false;
        series->one_process = series->samples.count > 1;
    }
    if (json_count(rounds)) return true;
    if (!json_required(reader, stats, "mean", IS_NUMBER, &mean)) return false;
    struct series *series = reader_add_summary(reader, place, mean->number, 0);
    if (series && json_is(stddev, IS_NUMBER)) series->stddev = stddev->number;
    return series != NULL;
}

static bool read_test(struct reader *reader, const struct json *test) {
    const struct json *name, *stats;
    if (!json_require(reader, test, IS_OBJECT, "a benchmark") ||
        !json_required(reader, test, "name", IS_STRING, &name) ||
        !json_required(reader, test, "stats", IS_OBJECT, &stats))
        return false;
    // The full name is "FILE::CLASS::NAME".
    const char *full = or_empty(json_text(test, "fullname"));
    size_t length = strlen(full), tail = strlen("::") + strlen(name->text);
    char *group =
        xstrndup(full, length > tail && text_ends_with(full, name->text) ? length - tail : length);
    struct place place = {
        .group = group, .benchmark = name->text, .metric = "time", .unit = unit_named("s")};
    bool ok = read_stats(reader, &place, stats);
    free(group);
    return ok;
}

bool read_pytest_benchmark(struct reader *reader, const struct json *root) {
    const struct json *tests, *machine = json_member(root, "machine_info");
    if (!json_required(reader, root, "benchmarks", IS_ARRAY, &tests)) return false;
    reader_fact(reader, FACT_HOST, json_text(machine, "node"));
    reader_fact(reader, FACT_KERNEL, json_text(machine, "release"));
    reader_fact(reader, FACT_CPU, json_text(json_member(machine, "cpu"), "brand_raw"));
    reader_fact(reader, "python", json_text(machine, "python_version"));
    json_each_item(test, tests) {
        if (!read_test(reader, test)) return false;
    }
    return true;
}

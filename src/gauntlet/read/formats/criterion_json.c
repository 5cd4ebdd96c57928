// Criterion.rs's sample.json: the iterations of each batch and the nanoseconds that it took, as an
// object or, before version 0.3, as two arrays. Each batch is a sample, and all share one process.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/scan/json.h"

static const struct json *counts_of(const struct json *root) {
    return json_is(root, IS_ARRAY) && root->inside ? root + 1 : json_member(root, "iters");
}

bool is_criterion_sample(const struct json *root) {
    const struct json *counts = counts_of(root);
    if (!json_is(counts, IS_ARRAY)) return false;
    return json_member(root, "times") ||
           (json_count(root) == 2 && counts->inside && counts[1].kind == IS_NUMBER);
}

bool read_criterion_batches(struct reader *reader, const struct json *root, struct place place,
                            const struct json *throughput) {
    const struct json *counts = counts_of(root), *count = counts + 1;
    const struct json *times =
        root->kind == IS_ARRAY ? json_after(counts) : json_member(root, "times");
    if (!json_require(reader, times, IS_ARRAY, "the times")) return false;
    if (json_count(times) != json_count(counts))
        return reader_error(reader, "%zu times for %zu batches", json_count(times),
                            json_count(counts));
    struct place rate = place;
    place.metric = "time";
    place.unit = unit_named("ns");
    // The work of an iteration, as in {"Bytes": 1024} or {"Elements": 10}.
    const struct json *work = json_first_member(throughput);
    rate.metric = "throughput";
    rate.leaning = LEANS_HIGHER;
    rate.unit = unit_named(!work                                      ? ""
                           : text_starts_with(json_key(work), "Byte") ? "B/s"
                           : text_equal(json_key(work), "Bits")       ? "bit/s"
                                                                      : "1/s");
    json_each_item(time, times) {
        if (!json_require(reader, count, IS_NUMBER, "a count of iterations") ||
            !json_require(reader, time, IS_NUMBER, "a time"))
            return false;
        if (count->number <= 0) return reader_error(reader, "a batch has no iterations");
        double each = time->number / count++->number;
        for (int of_rate = 0; of_rate <= (json_is(work, IS_NUMBER) && each > 0); of_rate++) {
            struct series *series = of_rate
                                        ? reader_add(reader, &rate, 1e9 * work->number / each, 0)
                                        : reader_add(reader, &place, each, 0);
            if (!series) return false;
            series->one_process = true;
        }
    }
    return true;
}

bool read_criterion_sample(struct reader *reader, const struct json *root) {
    return read_criterion_batches(reader, root, (struct place){.benchmark = "benchmark"}, NULL);
}

#include "read/formats/hyperfine.h"

#include "base/text.h"

static const struct {
    const char *theirs, *ours, *unit;
} metrics[] = {
    {"time_wall_clock", "wall", "s"},
    {"time_user", "user", "s"},
    {"time_system", "system", "s"},
    {"time_cpu", "cpu", "s"},
    {"memory_peak_resident", "peak-rss", "B"},
};

const char *hyperfine_metric(const char *name) {
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (text_equal(name, metrics[i].theirs)) return metrics[i].ours;
    return name;
}

bool hyperfine_set_metric(struct reader *reader, struct place *place, const char *metric,
                          const char *unit) {
    const char *expected = NULL;
    for (size_t i = 0; i < COUNT_OF(metrics) && !expected; i++)
        if (text_equal(metric, metrics[i].ours)) expected = metrics[i].unit;
    place->metric = metric;
    place->unit = unit_named(*unit || !expected ? unit : expected);
    return !expected || text_equal(place->unit.name, expected) ||
           reader_error(reader, "\"%s\" is no unit for %s; write %s or a multiple", unit, metric,
                        expected);
}

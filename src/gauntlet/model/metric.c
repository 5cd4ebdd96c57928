#include "model/metric.h"

#include "base/text.h"

enum role { ROLE_SHOWN, ROLE_PEAK_MEMORY, ROLE_DETAIL };

static const struct built_in {
    const char *name, *title;
    enum role role;
} built_ins[] = {
    {"wall", "time", ROLE_SHOWN},
    {"user", "user time", ROLE_DETAIL},
    {"system", "system time", ROLE_DETAIL},
    {"peak-rss", "peak memory", ROLE_PEAK_MEMORY},
    {"minor-faults", "minor faults", ROLE_DETAIL},
    {"major-faults", "major faults", ROLE_DETAIL},
    {"server-user", "server user time", ROLE_DETAIL},
    {"server-system", "server system time", ROLE_DETAIL},
    {"server-cpu", "server CPU time", ROLE_SHOWN},
    {"server-peak-rss", "server peak memory", ROLE_PEAK_MEMORY},
    {"server-idle-rss", "server idle memory", ROLE_SHOWN},
    {"tree-peak", "peak memory of the group", ROLE_SHOWN},
    {"swap-peak", "peak swap", ROLE_SHOWN},
    {"refaults", "refaults", ROLE_SHOWN},
    {"stall", "stall time", ROLE_SHOWN},
};

static const struct built_in *find(const char *metric) {
    for (size_t i = 0; i < COUNT_OF(built_ins); i++)
        if (text_equal(built_ins[i].name, metric)) return &built_ins[i];
    return NULL;
}

bool metric_is_built_in(const char *metric) {
    return find(metric) != NULL;
}

bool metric_is_detail(const char *metric) {
    const struct built_in *known = find(metric);
    return known && known->role == ROLE_DETAIL;
}

bool metric_is_peak_memory(const char *metric) {
    const struct built_in *known = find(metric);
    return known && known->role == ROLE_PEAK_MEMORY;
}

const char *metric_title(const char *metric) {
    const struct built_in *known = find(metric);
    return known ? known->title : metric;
}

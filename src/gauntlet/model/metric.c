#include "model/metric.h"

#include "base/text.h"

#define METRIC_ROW(id, ...) {__VA_ARGS__},
const struct metric own_metrics[] = {OWN_METRICS(METRIC_ROW)};

const struct metric *metric_named(const char *name) {
    for (size_t i = 0; i < OWN_METRIC_COUNT; i++)
        if (text_equal(own_metrics[i].name, name)) return &own_metrics[i];
    return NULL;
}

bool metric_is_built_in(const char *metric) {
    return metric_named(metric) != NULL;
}

bool metric_is_detail(const char *metric) {
    const struct metric *known = metric_named(metric);
    return known && known->role == ROLE_DETAIL;
}

bool metric_is_peak_memory(const char *metric) {
    const struct metric *known = metric_named(metric);
    return known && known->role == ROLE_PEAK_MEMORY;
}

const char *metric_title(const char *metric) {
    const struct metric *known = metric_named(metric);
    return known ? known->title : metric;
}

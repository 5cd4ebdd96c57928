#include "read/formats/jmh.h"

#include "base/text.h"

const char *jmh_metric_of_mode(const char *word) {
    static const char *const modes[][2] = {{"thrpt", "throughput"},
                                           {"avgt", "time"},
                                           {"sample", "sample-time"},
                                           {"ss", "single-shot-time"}};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (text_equal(word, modes[i][0])) return modes[i][1];
    return NULL;
}

void jmh_name(struct jmh_names *names, const char *full_name, size_t length) {
    const char *method = memrchr(full_name, '.', length);
    const char *dot = method ? memrchr(full_name, '.', (size_t)(method - full_name)) : NULL;
    size_t package = dot ? (size_t)(dot - full_name) : 0, skipped = dot ? package + 1 : 0;
    buffer_truncate(&names->package, 0);
    buffer_truncate(&names->benchmark, 0);
    buffer_append(&names->package, full_name, package);
    buffer_append(&names->benchmark, full_name + skipped, length - skipped);
}

void jmh_add_parameter(struct jmh_names *names, const char *key, const char *value) {
    buffer_printf(&names->benchmark, "/%s%s%s", or_empty(key), key ? "=" : "", value);
}

// Times for an operation become seconds, and operations in a time become 1/s.
static struct unit unit_of(struct jmh_names *names, const char *text) {
    const char *slash = strchrnul(text, '/');
    struct unit above = unit_named(squeeze(&names->unit, text, (size_t)(slash - text)));
    if (text_equal(slash, "/op") && unit_is_known(names->unit.data)) return above;
    struct unit below = unit_named(slash + (*slash == '/'));
    if (text_equal(above.name, "ops") && text_equal(below.name, "s"))
        return (struct unit){"1/s", below.over, below.times};
    return unit_named(text);
}

struct place jmh_place(struct jmh_names *names, const char *mode, const char *secondary,
                       const char *unit) {
    buffer_truncate(&names->metric, 0);
    buffer_puts(&names->metric, jmh_metric_of_mode(mode));
    if (secondary) {
        // Before JMH 1.37, such a name starts with a middle dot, and a percentile with its method.
        const char *dot = strstr(secondary, "\u00b7");
        buffer_printf(&names->metric, ":%s", dot ? dot + strlen("\u00b7") : secondary);
    }
    return (struct place){.group = names->package.data,
                          .benchmark = names->benchmark.data,
                          .metric = names->metric.data,
                          .unit = unit_of(names, unit),
                          .leaning = leaning_of(or_empty(secondary), unit)};
}

void jmh_names_free(struct jmh_names *names) {
    buffer_free(&names->package);
    buffer_free(&names->benchmark);
    buffer_free(&names->metric);
    buffer_free(&names->unit);
}

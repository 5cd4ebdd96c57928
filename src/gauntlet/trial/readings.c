#include "trial/readings.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>

void readings_add(reading_list *readings, enum own_metric metric, double value) {
    vector_push(readings, (struct reading){.metric = own_metrics[metric].name,
                                           .unit = own_metrics[metric].unit,
                                           .value = value,
                                           .is_own = true});
}

void readings_add_resident(reading_list *readings, enum own_metric metric, double bytes,
                           size_t processes) {
    readings_add(readings, metric, bytes);
    vector_last(readings)->processes = processes ? (unsigned)processes : 1;
}

struct reading *readings_find(const reading_list *readings, enum own_metric metric) {
    vector_each(reading, readings)
        if (reading->metric == own_metrics[metric].name) return reading;
    return NULL;
}

double readings_get(const reading_list *readings, enum own_metric metric) {
    const struct reading *reading = readings_find(readings, metric);
    return reading ? reading->value : 0;
}

static struct reading reading_of(const struct figure_rule *rule, double printed) {
    return (struct reading){.benchmark = rule->benchmark,
                            .metric = rule->metric,
                            .unit = rule->unit ? rule->unit : "",
                            .better = rule->better,
                            .value = rule->scale ? printed * rule->scale : printed};
}

reading_list readings_foreseen(const struct benchmark_plan *benchmark, bool limited) {
    reading_list readings = {0};
    vector_each(rule, &benchmark->figures) vector_push(&readings, reading_of(rule, 0));
    const bool gives[] = {[IN_EVERY_RUN] = true,
                          [WITH_SERVER] = benchmark->server.commands.count > 0,
                          [WITH_SERVER_AND_RATE] = benchmark_rate(benchmark) != NULL,
                          [WITH_LIMIT] = limited,
                          [WITH_COUNTER] = false};
    for (enum own_metric metric = 0; metric < OWN_METRIC_COUNT && !benchmark->figures_only;
         metric++)
        if (gives[own_metrics[metric].scope] || benchmark_counts(benchmark, metric))
            readings_add(&readings, metric, 0);
    return readings;
}

// Takes "1234.5" and "1,234.5". A comma that does not mark thousands makes it no number.
static bool parse_figure(const char *text, double *value) {
    struct buffer plain = {0};
    bool after_point = false;
    for (const char *at = text; *at; at++) {
        after_point |= *at == '.';
        bool marks_thousands = *at == ',' && !after_point && at > text && text[0] != '0' &&
                               isdigit((unsigned char)at[-1]) && strspn(at + 1, "0123456789") == 3;
        if (!marks_thousands) buffer_putc(&plain, *at);
    }
    char *end;
    *value = strtod(buffer_text(&plain), &end);
    bool whole = end != buffer_text(&plain) && !end[strspn(end, " \t")];
    buffer_free(&plain);
    return whole && isfinite(*value);
}

static bool search_output(const char *text, struct slice out, struct slice err,
                          struct buffer *group, struct error *why) {
    regex_t pattern;
    if (!pattern_compile(&pattern, text, why)) return false;
    bool found = pattern_search(&pattern, out, group) || pattern_search(&pattern, err, group);
    regfree(&pattern);
    return found || error_set(why, "printed nothing that matches `%s`", text);
}

static bool read_figure(reading_list *readings, const struct figure_rule *rule, struct slice out,
                        struct slice err, struct error *why) {
    struct buffer group = {0};
    double value = 0;
    bool read = search_output(rule->pattern, out, err, &group, why) &&
                (parse_figure(buffer_text(&group), &value) ||
                 error_set(why, "printed \"%.80s\" for %s, which is not a number",
                           buffer_text(&group), rule->metric));
    buffer_free(&group);
    if (read) vector_push(readings, reading_of(rule, value));
    return read;
}

bool readings_from_output(reading_list *readings, const struct benchmark_plan *benchmark,
                          struct slice out, struct slice err, struct error *why) {
    vector_each(text, &benchmark->expect) {
        if (!search_output(*text, out, err, NULL, why)) return false;
    }
    vector_each(rule, &benchmark->figures) {
        if (!read_figure(readings, rule, out, err, why)) return false;
    }
    return true;
}

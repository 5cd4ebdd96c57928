// JMH's JSON (-rf json). The iterations of a fork share one JVM and its compiled code, so each
// fork is one sample: their mean. Only a lone fork gives its iterations, as repeats in one process.
#include "base/sort.h"
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/formats/jmh.h"
#include "read/scan/json.h"

#include <math.h>

struct mean {
    double sum, weight;
};

// An iteration is a score or, in the mode "sample", a histogram of [time, count] pairs.
static bool add_iteration(struct reader *reader, const struct json *iteration, struct mean *mean) {
    if (iteration->kind == IS_NUMBER)
        *mean = (struct mean){mean->sum + iteration->number, mean->weight + 1};
    if (iteration->kind == IS_STRING && !means_missing(iteration->text))
        return json_require(reader, iteration, IS_NUMBER, "an iteration");
    json_each_item(pair, iteration) {
        if (!json_is(pair, IS_ARRAY) || pair->inside != 2 || pair[1].kind != IS_NUMBER ||
            pair[2].kind != IS_NUMBER)
            return reader_error_at(reader, pair->line, "expected a time and its count");
        mean->sum += pair[1].number * pair[2].number;
        mean->weight += pair[2].number;
    }
    return true;
}

static bool take_mean(struct reader *reader, const struct place *place, struct mean *mean,
                      bool one_process) {
    if (!(mean->weight > 0)) return true;
    struct series *series = reader_add(reader, place, mean->sum / mean->weight, 0);
    if (series && one_process && series->samples.count > 1) series->one_process = true;
    *mean = (struct mean){0};
    return series != NULL;
}

static bool read_metric(struct reader *reader, struct jmh_names *names, const char *mode,
                        const char *secondary, const struct json *metric) {
    const struct json *unit, *forks, *score = json_member(metric, "score");
    const char *key = json_member(metric, "rawData") ? "rawData" : "rawDataHistogram";
    if (!json_require(reader, metric, IS_OBJECT, "a metric") ||
        !json_required(reader, metric, "scoreUnit", IS_STRING, &unit) ||
        !json_optional(reader, metric, key, IS_ARRAY, &forks))
        return false;
    struct place place = jmh_place(names, mode, secondary, unit->text);
    size_t count = json_count(forks);
    if (!count)
        return !json_is(score, IS_NUMBER) || reader_add_summary(reader, &place, score->number, 0);
    json_each_item(fork, forks) {
        if (!json_require(reader, fork, IS_ARRAY, "a fork")) return false;
        struct mean mean = {0};
        json_each_item(iteration, fork) {
            if (!add_iteration(reader, iteration, &mean) ||
                (count == 1 && !take_mean(reader, &place, &mean, true)))
                return false;
        }
        if (!take_mean(reader, &place, &mean, false)) return false;
    }
    return true;
}

static int by_key(const void *a, const void *b) {
    return strcmp(json_key(*(const struct json *const *)a),
                  json_key(*(const struct json *const *)b));
}

// In order of name, as in the table.
static void add_parameters(struct jmh_names *names, const struct json *object) {
    typedef const struct json *member_ref;
    VECTOR(member_ref) parameters = {0};
    json_each_member(parameter, object) vector_push(&parameters, parameter);
    sort_items(parameters.items, parameters.count, sizeof(member_ref), by_key);
    vector_each(parameter, &parameters) {
        char *value = json_show(*parameter);
        jmh_add_parameter(names, json_key(*parameter), value);
        free(value);
    }
    vector_free(&parameters);
}

static bool read_result(struct reader *reader, struct jmh_names *names, const struct json *result,
                        bool threads_vary) {
    const struct json *name, *mode, *primary, *threads = json_member(result, "threads");
    if (!json_require(reader, result, IS_OBJECT, "a result") ||
        !json_required(reader, result, "benchmark", IS_STRING, &name) ||
        !json_required(reader, result, "primaryMetric", IS_OBJECT, &primary) ||
        !json_required(reader, result, "mode", IS_STRING, &mode))
        return false;
    if (!jmh_metric_of_mode(mode->text))
        return reader_error(reader, "the mode \"%s\" is not thrpt, avgt, sample or ss", mode->text);
    reader_fact(reader, "jdk", json_text(result, "jdkVersion"));
    reader_fact(reader, "jvm", json_text(result, "vmName"));
    jmh_name(names, name->text, strlen(name->text));
    add_parameters(names, json_member(result, "params"));
    // As part of the group, they join the name only where one benchmark has several counts.
    if (threads_vary && json_is(threads, IS_NUMBER))
        buffer_printf(&names->package, "/threads=%g", threads->number);
    if (!read_metric(reader, names, mode->text, NULL, primary)) return false;
    const struct json *others = json_member(result, "secondaryMetrics");
    json_each_member(other, others) {
        if (!read_metric(reader, names, mode->text, json_key(other), other)) return false;
    }
    return true;
}

bool read_jmh_json(struct reader *reader, const struct json *root) {
    double least = INFINITY, most = -INFINITY;
    json_each_item(result, root) {
        const struct json *threads = json_member(result, "threads");
        if (!json_is(threads, IS_NUMBER)) continue;
        least = fmin(least, threads->number);
        most = fmax(most, threads->number);
    }
    struct jmh_names names = {0};
    bool ok = true;
    json_each_item(result, root) ok = ok && read_result(reader, &names, result, least < most);
    jmh_names_free(&names);
    return ok;
}

#include "judge/sweep.h"

#include "base/text.h"
#include "base/units.h"
#include "stats/looks.h"
#include "stats/median.h"

#include <ctype.h>
#include <math.h>

// A number, or a size such as "4K"; else NAN.
static double value_of(const char *text) {
    char *end;
    double number = strtod(text, &end);
    if (end > text && !*end) return isfinite(number) && fabs(number) < 1e100 ? number : NAN;
    uint64_t bytes;
    struct error not_a_size;
    return parse_size(text, &bytes, &not_a_size) ? (double)bytes : NAN;
}

// What each parameter's values are like, over the whole result.
struct census {
    struct index names, pairs;
    VECTOR(struct tally {
        size_t values;
        bool has_words;
    })
    tallies;
};

static void count_values(struct census *census, const struct facts *parameters) {
    for (size_t i = 0; i < facts_count(parameters); i++) {
        size_t id = index_add(&census->names, facts_key(parameters, i));
        if (id >= census->tallies.count) vector_push(&census->tallies, (struct tally){0});
        char *pair = xformat("%zu %s", id, facts_value(parameters, i));
        size_t known = index_count(&census->pairs);
        census->tallies.items[id].values += index_add(&census->pairs, pair) == known;
        census->tallies.items[id].has_words |= isnan(value_of(facts_value(parameters, i)));
        free(pair);
    }
}

// The numeric parameter with the most values goes along the curve. NOT_FOUND if there is none.
static size_t choose_axis(const struct census *census, const struct facts *parameters) {
    size_t chosen = NOT_FOUND, most = 1;
    for (size_t i = 0; census->tallies.items && i < facts_count(parameters); i++) {
        const struct tally *tally =
            &census->tallies.items[index_find(&census->names, facts_key(parameters, i))];
        if (tally->has_words || tally->values <= most) continue;
        chosen = i;
        most = tally->values;
    }
    return chosen;
}

// Removes the last `part` that is not within a longer number, or with `whole_word` a longer word.
static bool remove_last(char *name, const char *part, bool whole_word) {
    size_t length = strlen(part);
    char *last = NULL;
    for (char *at = name; length && (at = strstr(at, part)); at++) {
        unsigned char before = at > name ? (unsigned char)at[-1] : 0,
                      after = (unsigned char)at[length];
        if (whole_word ? !isalnum(before) && !isalnum(after) : !isdigit(before) && !isdigit(after))
            last = at;
    }
    if (last) memmove(last, last + length, strlen(last + length) + 1);
    return last != NULL;
}

// What is left of a name without the parameters' values; NULL if it lacks that of `axis`.
static char *stem_of(const char *name, const struct facts *parameters, size_t axis) {
    char *stem = xstrdup(name);
    bool has_axis = false;
    for (size_t i = 0; i < facts_count(parameters); i++) {
        const char *value = facts_value(parameters, i);
        char *setting = xformat("%s=%s", facts_key(parameters, i), value);
        bool found = remove_last(stem, setting, true) || remove_last(stem, value, true) ||
                     remove_last(stem, value, false);
        has_axis |= found && i == axis;
        free(setting);
    }
    struct buffer words = {0};
    for (char *rest = stem, *word; (word = strsep(&rest, " "));)
        if (*word) buffer_printf(&words, "%s%s", words.length ? " " : "", word);
    free(stem);
    if (has_axis) return buffer_take(&words);
    buffer_free(&words);
    return NULL;
}

static char *name_of_sweep(const struct series *series, size_t axis, bool of_variants) {
    const struct facts *parameters = &series->parameters;
    char *stem =
        of_variants ? xstrdup(series->benchmark) : stem_of(series->benchmark, parameters, axis);
    struct buffer name = {0};
    buffer_puts(&name, stem ? stem : "");
    free(stem);
    for (size_t i = 0; i < facts_count(parameters); i++)
        if (i != axis)
            buffer_printf(&name, "%s%s=%s", name.length ? " " : "", facts_key(parameters, i),
                          facts_value(parameters, i));
    return buffer_take(&name);
}

static struct sweep_point point_of(const struct series *series, const char *label) {
    struct sweep_point point = {series, label, value_of(label), {series_median(series), NAN, NAN}};
    size_t count = series->samples.count;
    double *values = xcalloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = series->samples.items[i].value;
    median_interval(values, count, FALSE_ALARM_RATE, &point.median.low, &point.median.high);
    free(values);
    return point;
}

static struct sweep_curve *curve_for(struct sweep *sweep, const char *name) {
    vector_each(curve, &sweep->curves) {
        if (text_equal(curve->name, name)) return curve;
    }
    vector_push(&sweep->curves, (struct sweep_curve){.name = xstrdup(name)});
    return vector_last(&sweep->curves);
}

static void add_point(sweep_list *sweeps, struct index *keys, const struct series *series,
                      size_t axis, bool of_variants) {
    const struct facts *parameters = &series->parameters;
    struct sweep fresh = {.name = name_of_sweep(series, axis, of_variants),
                          .parameter = facts_key(parameters, axis),
                          .of_variants = of_variants};
    char *key = xformat("%u %d %s %s", series->metric_id, of_variants, fresh.parameter, fresh.name);
    size_t number = index_add(keys, key);
    free(key);
    if (number >= sweeps->count)
        vector_push(sweeps, fresh);
    else
        free(fresh.name);
    char *name =
        of_variants ? stem_of(series->variant, parameters, axis) : xstrdup(series->variant);
    struct sweep_curve *curve = curve_for(&sweeps->items[number], name ? name : "");
    vector_push(&curve->points, point_of(series, facts_value(parameters, axis)));
    free(name);
}

static int by_value(const void *a, const void *b) {
    double x = ((const struct sweep_point *)a)->at, y = ((const struct sweep_point *)b)->at;
    return (x > y) - (x < y);
}

// A value that comes twice means that the points are of different things, and no curve.
static bool sort_points(struct sweep *sweep) {
    bool has_line = false;
    vector_each(curve, &sweep->curves) {
        qsort(curve->points.items, curve->points.count, sizeof *curve->points.items, by_value);
        for (size_t i = 1; i < curve->points.count; i++)
            if (curve->points.items[i - 1].at == curve->points.items[i].at) return false;
        has_line |= curve->points.count > 1;
    }
    return has_line;
}

static void sweep_free(struct sweep *sweep) {
    vector_each(curve, &sweep->curves) {
        free(curve->name);
        vector_free(&curve->points);
    }
    vector_free(&sweep->curves);
    free(sweep->name);
}

static bool same_values(const struct facts *a, const struct facts *b) {
    for (size_t i = 0; i < facts_count(a); i++)
        if (!text_equal(facts_value(a, i), facts_get(b, facts_key(a, i)))) return false;
    return true;
}

sweep_list sweeps_of(const struct judgement *judgement) {
    const struct result *result = judgement->result;
    struct swept_benchmark {
        const struct facts *first;
        bool of_variants;
    } *benchmarks = xcalloc(index_count(&result->benchmarks), sizeof *benchmarks);
    VECTOR(const struct series *) members = {0};
    struct census census = {0};
    vector_each(each, &result->series) {
        const struct series *series = *each;
        if (!facts_count(&series->parameters) || !series->samples.count ||
            series->metric_id != judgement->leading_metric[series->benchmark_id])
            continue;
        struct swept_benchmark *benchmark = &benchmarks[series->benchmark_id];
        if (!benchmark->first) benchmark->first = &series->parameters;
        benchmark->of_variants |= !same_values(benchmark->first, &series->parameters);
        count_values(&census, &series->parameters);
        vector_push(&members, series);
    }
    sweep_list sweeps = {0};
    struct index keys = {0};
    vector_each(series, &members) {
        size_t axis = choose_axis(&census, &(*series)->parameters);
        if (axis != NOT_FOUND)
            add_point(&sweeps, &keys, *series, axis,
                      benchmarks[(*series)->benchmark_id].of_variants);
    }
    size_t kept = 0;
    vector_each(sweep, &sweeps) {
        if (sort_points(sweep))
            sweeps.items[kept++] = *sweep;
        else
            sweep_free(sweep);
    }
    sweeps.count = kept;
    index_free(&keys);
    index_free(&census.names);
    index_free(&census.pairs);
    vector_free(&census.tallies);
    vector_free(&members);
    free(benchmarks);
    return sweeps;
}

void sweep_list_free(sweep_list *sweeps) {
    vector_each(sweep, sweeps) sweep_free(sweep);
    vector_free(sweeps);
}

struct sweep_point *sweep_stations(const struct sweep *sweep, size_t *count) {
    size_t all = 0;
    vector_each(curve, &sweep->curves) all += curve->points.count;
    struct sweep_point *stations = xcalloc(all, sizeof *stations), *next = stations;
    vector_each(curve, &sweep->curves) {
        vector_each(point, &curve->points) *next++ = *point;
    }
    qsort(stations, all, sizeof *stations, by_value);
    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (i == 0 || stations[i].at != stations[*count - 1].at) stations[(*count)++] = stations[i];
    return stations;
}

bool stations_are_geometric(const struct sweep_point *stations, size_t count) {
    double first = stations[0].at, last = stations[count - 1].at, plain = 1, geometric = 1;
    if (first <= 0) return false;
    for (size_t i = 1; i < count; i++) {
        plain = fmin(plain, (stations[i].at - stations[i - 1].at) / (last - first));
        geometric = fmin(geometric, log(stations[i].at / stations[i - 1].at) / log(last / first));
    }
    return geometric > plain;
}

#include "model/result.h"

#include "base/sort.h"
#include "base/text.h"

#include <assert.h>
#include <math.h>

struct result *result_new(void) {
    struct result *result = xcalloc(1, sizeof *result);
    result->criteria.margin = DEFAULT_MARGIN;
    schema_init(&result_schema, result);
    result_add_source(result);
    return result;
}

static void free_records(struct result *result) {
    vector_each(series, &result->series) {
        vector_free(&(*series)->samples);
        schema_free(&series_schema, *series);
        free(*series);
    }
    vector_each(details, &result->details) facts_free(details);
    vector_each(source, &result->sources) {
        free(source->name);
        free(source->race);
        facts_free(&source->environment);
    }
    vector_each(failure, &result->failures) {
        free(failure->detail);
        free(failure->stderr_tail);
    }
    vector_free(&result->series);
    vector_free(&result->details);
    vector_free(&result->sources);
    vector_free(&result->failures);
}

void result_free(struct result *result) {
    if (!result) return;
    free_records(result);
    schema_free(&result_schema, result);
    index_free(&result->benchmarks);
    index_free(&result->variants);
    index_free(&result->metrics);
    index_free(&result->units);
    index_free(&result->series_keys);
    warning_list_free(&result->warnings);
    string_list_free(&result->notes);
    facts_free(&result->commands);
    facts_free(&result->extras);
    criteria_free(&result->criteria);
    free(result->label);
    free(result->invocation);
    free(result);
}

static const char *intern(struct index *names, const char *name) {
    return index_key(names, index_add(names, name));
}

static size_t variant_id(struct result *result, const char *name) {
    size_t id = index_add(&result->variants, name);
    if (id == result->details.count) vector_push(&result->details, (struct facts){0});
    return id;
}

struct facts *result_variant(struct result *result, const char *name) {
    size_t id = variant_id(result, name);
    return &result->details.items[id];
}

struct series *result_series(struct result *result, const char *benchmark, const char *variant,
                             const char *metric, const char *unit, enum direction better) {
    uint32_t key[] = {(uint32_t)index_add(&result->benchmarks, benchmark),
                      (uint32_t)variant_id(result, variant),
                      (uint32_t)index_add(&result->metrics, metric)};
    size_t number = index_add_bytes(&result->series_keys, key, sizeof key);
    if (number < result->series.count) return result->series.items[number];
    assert(number == result->series.count);
    struct series *series = xmalloc(sizeof *series);
    *series = (struct series){
        .benchmark = index_key(&result->benchmarks, key[0]),
        .variant = index_key(&result->variants, key[1]),
        .metric = index_key(&result->metrics, key[2]),
        .unit = intern(&result->units, unit ? unit : ""),
        .benchmark_id = key[0],
        .variant_id = key[1],
        .metric_id = key[2],
        .better = better,
    };
    schema_init(&series_schema, series);
    vector_push(&result->series, series);
    return series;
}

struct series *result_find_ids(const struct result *result, size_t benchmark, size_t variant,
                               size_t metric) {
    uint32_t key[] = {(uint32_t)benchmark, (uint32_t)variant, (uint32_t)metric};
    size_t number = index_find_bytes(&result->series_keys, key, sizeof key);
    return number == NOT_FOUND ? NULL : result->series.items[number];
}

struct series *result_find(const struct result *result, const char *benchmark, const char *variant,
                           const char *metric) {
    return result_find_ids(result, index_find(&result->benchmarks, benchmark),
                           index_find(&result->variants, variant),
                           index_find(&result->metrics, metric));
}

struct sample *series_add(struct series *series, double value, int32_t round) {
    assert(isfinite(value) && round >= NO_ROUND);
    vector_push(&series->samples, (struct sample){.value = value, .round = round});
    return vector_last(&series->samples);
}

double series_median(const struct series *series) {
    size_t count = series->samples.count;
    double *values = xcalloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = series->samples.items[i].value;
    double median = median_of(values, count);
    free(values);
    return median;
}

struct facts *result_environment(struct result *result) {
    return &result->sources.items[0].environment;
}

uint32_t result_add_source(struct result *result) {
    vector_push(&result->sources, (struct source){0});
    return (uint32_t)result->sources.count - 1;
}

void result_limit(struct result *result, const char *unlimited, const char *label, uint64_t bytes) {
    vector_push(&result->memory_limits,
                (struct limited_benchmark){xformat("%s@%s", unlimited, label), xstrdup(unlimited),
                                           xstrdup(label), (double)bytes});
}

void result_fail(struct result *result, const char *benchmark, const char *variant, int32_t round,
                 enum failure_reason reason, const char *detail, const char *stderr_tail) {
    struct failure failure = {
        .benchmark = intern(&result->benchmarks, benchmark),
        .variant = index_key(&result->variants, variant_id(result, variant)),
        .round = round,
        .reason = reason,
    };
    string_set(&failure.detail, detail);
    string_set(&failure.stderr_tail, stderr_tail);
    vector_push(&result->failures, failure);
}

void result_name_growth(struct result *result) {
    vector_each(entry, &result->growth) {
        if (entry->benchmark) intern(&result->benchmarks, entry->benchmark);
        if (entry->variant) result_variant(result, entry->variant);
    }
}

void result_prove(struct result *result, const char *benchmark, const char *variant,
                  const char *served_by, uint64_t allocations) {
    struct proof proof = {xstrdup(intern(&result->benchmarks, benchmark)), xstrdup(variant),
                          .allocations = (double)allocations};
    variant_id(result, variant);
    string_set(&proof.served_by, served_by);
    vector_push(&result->proofs, proof);
}

// Repeats are sought only this far back, so that a file full of warnings reads in linear time.
enum { REPEAT_WINDOW = 256 };

static size_t window_start(size_t count) {
    return count > REPEAT_WINDOW ? count - REPEAT_WINDOW : 0;
}

void warning_add(warning_list *warnings, const char *code, const char *text) {
    for (size_t i = window_start(warnings->count); i < warnings->count; i++)
        if (text_equal(warnings->items[i].code, code) && text_equal(warnings->items[i].text, text))
            return;
    vector_push(warnings, (struct warning){xstrdup(code), xstrdup(text)});
}

void warning_list_free(warning_list *warnings) {
    vector_each(warning, warnings) {
        free(warning->code);
        free(warning->text);
    }
    vector_free(warnings);
}

void result_warn(struct result *result, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    warning_add(&result->warnings, code, text);
    free(text);
}

void result_note(struct result *result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    bool repeat = false;
    for (size_t i = window_start(result->notes.count); i < result->notes.count; i++)
        repeat = repeat || text_equal(result->notes.items[i], text);
    if (!repeat) string_list_add(&result->notes, text);
    free(text);
}

static const char *const reason_names[] = {
    [FAILURE_EXIT] = "exit", [FAILURE_SIGNAL] = "signal", [FAILURE_TIMEOUT] = "timeout",
    [FAILURE_OOM] = "oom",   [FAILURE_OUTPUT] = "output", [FAILURE_UNVERIFIED] = "unverified",
};

const char *failure_reason_name(enum failure_reason reason) {
    return reason_names[reason];
}

bool failure_reason_parse(const char *name, enum failure_reason *reason) {
    for (size_t i = 0; i < COUNT_OF(reason_names); i++) {
        if (!text_equal(name, reason_names[i])) continue;
        *reason = (enum failure_reason)i;
        return true;
    }
    return false;
}

void criteria_add_control(struct criteria *criteria, const char *benchmark) {
    vector_each(control, &criteria->controls) {
        if (text_equal(*control, benchmark)) return;
    }
    string_list_add(&criteria->controls, benchmark);
}

void criteria_add_gate(struct criteria *criteria, const char *metric, double limit) {
    vector_push(&criteria->gates, (struct gate){metric ? xstrdup(metric) : NULL, limit});
}

void criteria_free(struct criteria *criteria) {
    free(criteria->baseline);
    free(criteria->main_metric);
    string_list_free(&criteria->controls);
    vector_each(gate, &criteria->gates) free(gate->metric);
    vector_free(&criteria->gates);
}

// Reads a file, and prints what the reader made of it, as JSON, before any merging or judging.
#include "read/read.h"

#include <jansson.h>
#include <stdio.h>

static json_t *show_facts(const struct facts *facts) {
    json_t *object = json_object();
    for (size_t i = 0; i < facts_count(facts); i++)
        json_object_set_new(object, facts_key(facts, i), json_string(facts_value(facts, i)));
    return object;
}

static json_t *show_series(const struct result *result, const struct series *series) {
    json_t *samples = json_array();
    vector_each(sample, &series->samples) {
        json_array_append_new(samples,
                              json_pack("[ffis?]", sample->value, (double)sample->step,
                                        sample->round, result->sources.items[sample->source].race));
    }
    // json_real gives NULL for NAN.
    return json_pack("{ss ss ss ss sb so sb sb so? so? sf}", "benchmark", series->benchmark,
                     "variant", series->variant, "metric", series->metric, "unit", series->unit,
                     "higher", series->better == HIGHER_IS_BETTER, "samples", samples,
                     "one_process", series->one_process, "summary_only", series->summary_only,
                     "stddev", json_real(series->stddev), "total", json_real(series->total),
                     "alpha", series->alpha);
}

static json_t *show_result(const struct result *result) {
    json_t *series = json_array(), *failures = json_array(), *warnings = json_array();
    json_t *variants = json_object();
    vector_each(each, &result->series) json_array_append_new(series, show_series(result, *each));
    vector_each(failure, &result->failures) {
        json_array_append_new(failures, json_pack("[sss]", failure->benchmark, failure->variant,
                                                  failure_reason_name(failure->reason)));
    }
    vector_each(warning, &result->warnings) {
        json_array_append_new(warnings, json_string(warning->code));
    }
    for (size_t i = 0; i < index_count(&result->variants); i++)
        json_object_set_new(variants, index_key(&result->variants, i),
                            show_facts(&result->details.items[i]));
    return json_pack("{so so so so so so}", "series", series, "failures", failures, "warnings",
                     warnings, "variants", variants, "extras", show_facts(&result->extras),
                     "environment", show_facts(&result->sources.items[0].environment));
}

int main(int count, char **arguments) {
    struct error error;
    struct result *result = read_result_file(count > 1 ? arguments[1] : "-", &error);
    if (!result) {
        error_print(&error);
        return STATUS_USAGE;
    }
    json_t *shown = show_result(result);
    int failed = json_dumpf(shown, stdout, JSON_REAL_PRECISION(12));
    json_decref(shown);
    result_free(result);
    return failed ? STATUS_FAILED : STATUS_DONE;
}

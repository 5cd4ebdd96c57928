// The result file. docs/result-format.md defines each key; once released, a key keeps its meaning.
#include "base/json_writer.h"
#include "base/text.h"
#include "render/formats/formats.h"
#include "render/view/curves.h"
#include "render/view/view.h"

#include <inttypes.h>
#include <math.h>

static void write_members(struct json_writer *json, const struct facts *facts) {
    for (size_t i = 0; i < facts_count(facts); i++)
        write_string(json, facts_key(facts, i), facts_value(facts, i));
}

static void write_facts(struct json_writer *json, const char *key, const struct facts *facts) {
    write_open(json, key, '{');
    write_members(json, facts);
    write_close(json, '}');
}

static void write_fields(struct json_writer *json, const struct schema *schema, const void *record);

static void write_value(struct json_writer *json, const char *key, const struct schema *schema,
                        const void *value) {
    if (schema->kind == SCHEMA_TEXT) write_string(json, key, *(char *const *)value);
    if (schema->kind == SCHEMA_NUMBER) write_number(json, key, *(const double *)value);
    if (schema->kind == SCHEMA_COUNT) write_number(json, key, *(const unsigned *)value);
    if (schema->kind == SCHEMA_FLAG) write_bool(json, key, *(const bool *)value);
    if (schema->kind == SCHEMA_FACTS) write_facts(json, key, value);
    if (schema->kind == SCHEMA_LIST) {
        const struct any_list *list = value;
        write_open(json, key, '[');
        for (size_t i = 0; i < list->count; i++)
            write_value(json, NULL, schema->item, list->items + i * schema->item->size);
        write_close(json, ']');
    } else if (schema->kind == SCHEMA_RECORD && schema_is_absent(schema, value)) {
        write_raw(json, key, "null");
    } else if (schema->kind == SCHEMA_RECORD) {
        write_open(json, key, '{');
        write_fields(json, schema, value);
        write_close(json, '}');
    }
}

static void write_fields(struct json_writer *json, const struct schema *schema,
                         const void *record) {
    each_field(field, schema) {
        const void *value = field_in(record, field);
        if (field->optional && schema_is_absent(field->schema, value)) continue;
        if (!field->applies || field->applies(record))
            write_value(json, field->key, field->schema, value);
    }
}

static void write_origin(struct json_writer *json, const struct result *result) {
    write_string(json, "invocation", result->invocation);
    if (!result->has_seed || result->seed < UINT64_C(1) << 53) {
        write_number(json, "seed", result->has_seed ? (double)result->seed : NAN);
    } else {
        char *digits = xformat("%" PRIu64, result->seed);
        write_string(json, "seed", digits);
        free(digits);
    }
    write_string(json, "label", result->label);
    struct facts shared = shared_environment(result);
    write_facts(json, "environment", &shared);
    facts_free(&shared);
    if (result->sources.count == 1) return;
    write_open(json, "sources", '[');
    vector_each(source, &result->sources) {
        write_open(json, NULL, '{');
        write_string(json, "name", source->name);
        write_string(json, "race", source->race);
        write_facts(json, "environment", &source->environment);
        write_close(json, '}');
    }
    write_close(json, ']');
}

static void write_setup(struct json_writer *json, const struct judgement *judgement) {
    const struct result *result = judgement->result;
    write_open(json, "variants", '[');
    for (size_t i = 0; i < result->details.count; i++) {
        write_open(json, NULL, '{');
        write_string(json, "name", index_key(&result->variants, i));
        write_members(json, &result->details.items[i]);
        write_close(json, '}');
    }
    write_close(json, ']');
    write_facts(json, "commands", &result->commands);
    write_string(json, "baseline", judgement->baseline);
    write_string(json, "main_metric", judgement->main_metric);
    write_number(json, "margin", result->criteria.margin);
    write_value(json, "controls", &texts_schema, &result->criteria.controls);
}

enum column { COLUMN_VALUE, COLUMN_ROUND, COLUMN_SOURCE, COLUMN_STEP };

static void write_column(struct json_writer *json, const char *key, const struct series *series,
                         enum column column) {
    write_open(json, key, '[');
    vector_each(sample, &series->samples) {
        double fields[] = {sample->value, sample->round == NO_ROUND ? NAN : (double)sample->round,
                           sample->source, sample->step};
        write_number(json, NULL, fields[column]);
    }
    write_close(json, ']');
}

static void write_measure(struct json_writer *json, const struct series *series) {
    write_string(json, "benchmark", series->benchmark);
    write_string(json, "variant", series->variant);
    write_string(json, "metric", series->metric);
    write_string(json, "unit", series->unit);
    write_string(json, "better", series->better == LOWER_IS_BETTER ? "lower" : "higher");
}

static void write_series(struct json_writer *json, const struct result *result,
                         const struct series *series) {
    const struct source *sources = result->sources.items;
    const char *race = sources[series->samples.count ? series->samples.items->source : 0].race;
    bool in_rounds = false, rounded = false;
    vector_each(sample, &series->samples) {
        if (!text_equal(race, sources[sample->source].race)) race = NULL;
        in_rounds = in_rounds || sample->round != NO_ROUND;
        rounded = rounded || sample->step > 0;
    }
    write_open(json, NULL, '{');
    write_measure(json, series);
    write_string(json, "race", race);
    if (in_rounds || (race && series->samples.count == 0))
        write_column(json, "rounds", series, COLUMN_ROUND);
    else
        write_raw(json, "rounds", "null");
    write_number(json, "median", series_median(series));
    write_column(json, "samples", series, COLUMN_VALUE);
    if (result->sources.count > 1) write_column(json, "sources", series, COLUMN_SOURCE);
    if (rounded) write_column(json, "steps", series, COLUMN_STEP);
    if (series->alpha > 0) write_number(json, "alpha", series->alpha);
    write_fields(json, &series_schema, series);
    write_close(json, '}');
}

static void write_runs(struct json_writer *json, const struct result *result) {
    write_open(json, "series", '[');
    vector_each(series, &result->series) write_series(json, result, *series);
    write_close(json, ']');
    write_open(json, "failures", '[');
    vector_each(failure, &result->failures) {
        write_open(json, NULL, '{');
        write_string(json, "benchmark", failure->benchmark);
        write_string(json, "variant", failure->variant);
        write_number(json, "round", failure->round == NO_ROUND ? NAN : (double)failure->round);
        write_string(json, "reason", failure_reason_name(failure->reason));
        write_string(json, "detail", failure->detail);
        write_string(json, "stderr", failure->stderr_tail);
        write_close(json, '}');
    }
    write_close(json, ']');
    write_value(json, "notes", &texts_schema, &result->notes);
}

static void write_comparison(struct json_writer *json, const struct comparison *comparison,
                             bool with_controls) {
    write_open(json, NULL, '{');
    write_measure(json, comparison->variant);
    write_string(json, "baseline", comparison->baseline->variant);
    write_number(json, "ratio", comparison->ratio.value);
    write_number(json, "low", comparison->ratio.low);
    write_number(json, "high", comparison->ratio.high);
    if (isnan(comparison->ratio.value)) {
        write_number(json, "difference", comparison->difference.value);
        write_number(json, "difference_low", comparison->difference.low);
        write_number(json, "difference_high", comparison->difference.high);
    }
    write_string(json, "verdict", verdict_name(comparison->verdict));
    char *reason = comparison_reason(comparison);
    if (reason) write_string(json, "reason", reason);
    free(reason);
    if (comparison->rounds_needed)
        write_number(json, "rounds_needed", (double)comparison->rounds_needed);
    write_number(json, "confidence", 1 - comparison->alpha);
    write_number(json, "p", comparison->p);
    write_bool(json, "paired", comparison->paired);
    write_bool(json, "by_boot", comparison->by_boot);
    write_number(json, "baseline_median", comparison->baseline_median);
    write_number(json, "variant_median", comparison->variant_median);
    write_number(json, "baseline_samples", (double)comparison->baseline_count);
    write_number(json, "variant_samples", (double)comparison->variant_count);
    if (with_controls) {
        write_bool(json, "control", comparison->is_control);
        write_number(json, "over_control", comparison->over_control);
    }
    write_close(json, '}');
}

static void write_comparisons(struct json_writer *json, const struct judgement *judgement) {
    bool with_controls = judgement->result->criteria.controls.count > 0;
    write_open(json, "comparisons", '[');
    vector_each(comparison, &judgement->comparisons)
        write_comparison(json, comparison, with_controls);
    write_close(json, ']');
    write_open(json, "overall", '[');
    vector_each(overall, &judgement->overall) {
        write_open(json, NULL, '{');
        write_string(json, "metric", overall->metric);
        write_string(json, "baseline", judgement->baseline);
        write_string(json, "variant", overall->variant);
        write_number(json, "ratio", overall->ratio);
        write_number(json, "low", overall->low);
        write_number(json, "high", overall->high);
        write_number(json, "benchmarks", (double)overall->benchmarks);
        if (with_controls) write_number(json, "over_control", overall->over_control);
        write_close(json, '}');
    }
    write_close(json, ']');
    write_open(json, "unmatched", '[');
    vector_each(unmatched, &judgement->unmatched) {
        write_open(json, NULL, '{');
        write_string(json, "benchmark", unmatched->benchmark);
        write_string(json, "variant", unmatched->variant);
        write_string(json, "missing_from", unmatched->missing_from);
        write_close(json, '}');
    }
    write_close(json, ']');
}

static void write_contrasts(struct json_writer *json, const struct judgement *judgement) {
    write_open(json, "environment_differences", '[');
    vector_each(contrast, &judgement->contrasts) {
        write_open(json, NULL, '{');
        write_string(json, "key", contrast->key);
        write_open(json, "values", '[');
        vector_each(side, &contrast->sides) {
            write_open(json, NULL, '{');
            write_string(json, "value", side->value);
            write_string(json, "in", side->holders);
            write_close(json, '}');
        }
        write_close(json, ']');
        write_close(json, '}');
    }
    write_close(json, ']');
}

static void write_cautions(struct json_writer *json, const struct judgement *judgement) {
    write_open(json, "gate", '[');
    vector_each(gate, &judgement->gates) {
        write_open(json, NULL, '{');
        write_string(json, "metric", gate->metric);
        write_number(json, "limit", gate->limit);
        write_string(json, "outcome", gate_outcome_name(gate->outcome));
        write_string(json, "text", gate->text);
        write_close(json, '}');
    }
    write_close(json, ']');
    write_open(json, "warnings", '[');
    vector_each(warning, &judgement->warnings) {
        write_open(json, NULL, '{');
        write_string(json, "code", warning->code);
        write_string(json, "text", warning->text);
        write_close(json, '}');
    }
    write_close(json, ']');
}

void render_json(struct buffer *out, const struct judgement *judgement) {
    const struct result *result = judgement->result;
    struct json_writer json = {.out = out};
    write_open(&json, NULL, '{');
    write_string(&json, "format", "gauntlet");
    write_number(&json, "version", 1);
    write_string(&json, "generator", "gauntlet " GAUNTLET_VERSION);
    write_string(&json, "conclusion", judgement->conclusion);
    write_origin(&json, result);
    write_setup(&json, judgement);
    write_runs(&json, result);
    write_comparisons(&json, judgement);
    write_curves(&json, judgement);
    write_contrasts(&json, judgement);
    write_cautions(&json, judgement);
    write_fields(&json, &result_schema, result);
    for (size_t i = 0; i < facts_count(&result->extras); i++)
        write_raw(&json, facts_key(&result->extras, i), facts_value(&result->extras, i));
    write_close(&json, '}');
    buffer_putc(out, '\n');
}

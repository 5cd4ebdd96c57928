// The warnings and notes that follow from the samples themselves. Each is given once, for the first
// or the plainest case, and says what to do.
#include "base/text.h"
#include "base/units.h"
#include "judge/parts.h"
#include "model/metric.h"
#include "stats/looks.h"
#include "stats/shape.h"

#include <math.h>

// A saved result holds these too, but they must fit the criteria and the files of this report.
static const char *const own_codes[] = {
    "control-moved", "environment-differs", "few-boots",    "slow-first-run",
    "two-modes",     "largest-process",     "turns-differ", "uncorrected",
};

PRINTF_LIKE(3, 4)
static void warn(struct judgement *judgement, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    warning_add(&judgement->warnings, code, text);
    free(text);
}

static void inherit(struct judgement *judgement) {
    vector_each(warning, &judgement->result->warnings) {
        bool own = false;
        for (size_t i = 0; i < COUNT_OF(own_codes); i++)
            own = own || text_equal(warning->code, own_codes[i]);
        if (!own) warning_add(&judgement->warnings, warning->code, warning->text);
    }
    vector_each(note, &judgement->result->notes) string_list_add(&judgement->notes, *note);
}

static bool has_moved(const struct comparison *control, double margin) {
    if (!isnan(control->p))
        return control->verdict == VERDICT_BETTER || control->verdict == VERDICT_WORSE;
    if (!isnan(control->ratio.value)) return fabs(control->ratio.value - 1) > margin;
    return fabs(control->difference.value) > margin * fabs(control->baseline_median);
}

static void warn_of_controls(struct judgement *judgement) {
    struct buffer moves = {0};
    const char *named = NULL;
    bool tested = false;
    vector_each(control, &judgement->comparisons) {
        if (!control->is_control || !control->leads) continue;
        if (!has_moved(control, judgement->result->criteria.margin)) continue;
        const struct series *series = control->variant;
        tested |= !isnan(control->p);
        if (named) buffer_puts(&moves, named == series->benchmark ? "," : ";");
        if (named != series->benchmark) buffer_printf(&moves, " \"%s\" by", series->benchmark);
        named = series->benchmark;
        struct figure amount = isnan(control->ratio.value)
                                   ? format_value(control->difference.value, series->unit)
                                   : format_change(control->ratio.value);
        buffer_printf(&moves, " %s under %s", amount.text, series->variant);
    }
    judgement->control_moved = named != NULL;
    if (named)
        warn(judgement, "control-moved",
             "The control moved:%s. The change under test cannot affect it, so something else "
             "differs, and the change's own work (for an allocator, time spent allocating) does "
             "not explain these results. Read each row relative to the control.%s",
             buffer_text(&moves),
             tested ? "" : " With too few runs for an interval, what differs may be only noise.");
    buffer_free(&moves);
}

static void warn_of_environments(struct judgement *judgement) {
    struct buffer keys = {0};
    vector_each(contrast, &judgement->contrasts) {
        buffer_printf(&keys, "%s%s (", keys.length ? ", " : "", contrast->key);
        vector_each(side, &contrast->sides)
            buffer_printf(&keys, "%s%s", side == contrast->sides.items ? "" : "; ", side->value);
        buffer_putc(&keys, ')');
    }
    if (keys.length)
        warn(judgement, "environment-differs",
             "The files differ in %s. Unless that is what you are comparing, it may be the cause "
             "of any difference; measure again in one environment.",
             buffer_text(&keys));
    buffer_free(&keys);
}

static size_t family_of(const struct judgement *judgement, const struct comparison *member) {
    size_t family = 0;
    vector_each(comparison, &judgement->comparisons)
        family += comparison->variant->metric_id == member->variant->metric_id;
    return family;
}

static void warn_if_uncorrected(struct judgement *judgement) {
    const struct comparison *example = NULL;
    vector_each(comparison, &judgement->comparisons) {
        if (comparison->uncorrected && (!example || comparison->leads > example->leads))
            example = comparison;
    }
    if (!example) return;
    size_t family = family_of(judgement, example), affected = 0;
    vector_each(comparison, &judgement->comparisons)
        affected += comparison->uncorrected &&
                    comparison->variant->metric_id == example->variant->metric_id;
    double alpha = example->alpha / (double)family;
    warn(judgement, "uncorrected",
         "The samples are too few to correct ranks for %zu comparisons, which could give %s false "
         "alarms, so each difference also had to pass a corrected t-test. That assumes normal "
         "noise; ranks alone need %zu %s.",
         family, format_count((double)affected * example->alpha).text,
         example->paired ? least_pairs(alpha) : least_per_side(alpha), comparison_counted(example));
}

static void warn_of_few_boots(struct judgement *judgement) {
    vector_each(comparison, &judgement->comparisons) {
        if (!comparison->leads || !comparison->baseline_boots || comparison->by_boot) continue;
        double alpha = comparison->alpha / (double)family_of(judgement, comparison);
        warn(judgement, "few-boots",
             "%s and %s were measured apart, in %zu and %zu boots, so each run counts as a sample "
             "and a boot's own luck can pass for a difference. With %zu boots a side, the boot is "
             "the sample.",
             comparison->baseline->variant, comparison->variant->variant,
             comparison->baseline_boots, comparison->variant_boots, least_per_side(alpha));
        return;
    }
}

static void warn_of_one_process(struct judgement *judgement) {
    vector_each(warning, &judgement->warnings) {
        if (text_equal(warning->code, "one-process")) return;
    }
    vector_each(series, &judgement->result->series) {
        if (!(*series)->one_process || (*series)->samples.count < 2) continue;
        warn(
            judgement, "one-process",
            "These samples are repeats inside one process. They share its memory layout and its "
            "luck, so intervals may be too narrow; to be sure, start the program afresh for each.");
        return;
    }
}

static void warn_of_unlike_series(struct judgement *judgement) {
    const struct result *result = judgement->result;
    bool memory = false, turns = false;
    vector_each(each, &result->series) {
        const struct series *series = *each;
        if (!metric_is_built_in(series->metric)) continue;
        const struct series *baseline =
            result_find(result, series->benchmark, judgement->baseline, series->metric);
        if (!baseline) continue;
        if (!memory && (memory = !measure_alike(baseline, series)))
            warn(judgement, "largest-process",
                 "The %s of %s is not compared: one file has that of several processes together, "
                 "and another that of the largest alone. Race the older side again.",
                 metric_title(series->metric), series->benchmark);
        if (!turns && (turns = baseline->turns != series->turns))
            warn(judgement, "turns-differ",
                 "%s ran in turns on one side only, and turns add a little to every time. Race "
                 "both sides in one command, or give both --no-turns.",
                 series->benchmark);
    }
}

// Looks at the runs of one race only: other files' samples have no order among them.
static double *runs_of(const struct judgement *judgement, const struct series *series) {
    if (series->metric_id != judgement->leading_metric[series->benchmark_id]) return NULL;
    if (series->turns) return NULL; // the shape is then the machine's, and cancels in each round
    vector_each(sample, &series->samples) {
        if (sample->source != series->samples.items[0].source || sample->round < 0 ||
            sample->value <= 0 || sample->step > 0)
            return NULL;
    }
    double *values = xcalloc(series->samples.count, sizeof *values);
    for (size_t i = 0; i < series->samples.count; i++) values[i] = series->samples.items[i].value;
    return values;
}

static void warn_of_shapes(struct judgement *judgement) {
    bool slow = false, split = false;
    vector_each(each, &judgement->result->series) {
        const struct series *series = *each;
        double *values = runs_of(judgement, series), factor;
        struct modes modes;
        if (!values) continue;
        if (!slow && series->better == LOWER_IS_BETTER &&
            shape_slow_start(values, series->samples.count, &factor)) {
            slow = true;
            warn(judgement, "slow-first-run",
                 "The first run of %s under %s took %.1f times as long as the rest, as with cold "
                 "caches. Add runs with --warmup, or clear the caches each time with --prepare.",
                 series->benchmark, series->variant, factor);
        }
        if (!split && shape_two_modes(values, series->samples.count, &modes)) {
            split = true;
            warn(judgement, "two-modes",
                 "The runs of %s under %s fall into two groups, near %s and near %s (%s of them), "
                 "so one figure describes neither. Look for what alternates, such as other work "
                 "or the choice of core; pinning to CPUs often helps.",
                 series->benchmark, series->variant, format_value(modes.low, series->unit).text,
                 format_value(modes.high, series->unit).text,
                 format_percent(modes.high_share).text);
        }
        free(values);
    }
}

static void note_unclear(struct judgement *judgement) {
    const struct comparison *examples[DOUBT_COUNT] = {0};
    size_t counts[DOUBT_COUNT] = {0}, leading = 0;
    bool single = true;
    vector_each(comparison, &judgement->comparisons) {
        if (!comparison->leads) continue;
        leading++;
        single = single && comparison->baseline_count == 1 && comparison->variant_count == 1;
        if (counts[comparison->doubt]++ == 0) examples[comparison->doubt] = comparison;
    }
    for (enum doubt doubt = DOUBT_FEW_SAMPLES; doubt < DOUBT_COUNT; doubt++) {
        if (!examples[doubt]) continue;
        char *reason = comparison_reason(examples[doubt]);
        if (doubt == DOUBT_FEW_SAMPLES && single)
            vector_push(&judgement->notes,
                        xformat("One run a side gives no interval for any row; a verdict needs "
                                "%zu %s.",
                                examples[doubt]->rounds_needed,
                                comparison_counted(examples[doubt])));
        else if (leading == 1)
            vector_push(&judgement->notes, xformat("Unclear: %s.", reason));
        else
            vector_push(&judgement->notes,
                        xformat("Unclear in %zu of %zu: %s.", counts[doubt], leading, reason));
        free(reason);
    }
}

static void note_samples_used(struct judgement *judgement) {
    size_t unpaired = 0;
    bool by_boot = false;
    vector_each(comparison, &judgement->comparisons) {
        if (!comparison->leads) continue;
        by_boot = by_boot || comparison->by_boot;
        if (comparison->paired)
            unpaired += comparison->baseline->samples.count + comparison->variant->samples.count -
                        2 * comparison->variant_count;
    }
    if (by_boot)
        string_list_add(&judgement->notes, "Each boot is one sample: the median of its runs.");
    if (unpaired)
        vector_push(&judgement->notes,
                    xformat("Runs with no partner in their round are left out of the comparisons "
                            "(%zu of them), and kept in the result file.",
                            unpaired));
}

// The ratio is not that of the medians, which puzzles a reader when the two point opposite ways.
static void note_contrary_medians(struct judgement *judgement) {
    // Among many benchmarks some always will, by a hair.
    bool several = index_count(&judgement->result->benchmarks) > 1;
    double visible = several ? 0.02 : 0.005;
    vector_each(comparison, &judgement->comparisons) {
        const struct series *series = comparison->variant;
        double ratio = comparison->ratio.value;
        double of_medians = comparison->variant_median / comparison->baseline_median;
        if (several && isnan(comparison->p)) continue;
        if (!comparison->leads && !metric_is_peak_memory(series->metric)) continue;
        if (!((ratio - 1) * (of_medians - 1) < 0 && fabs(ratio - of_medians) > visible)) continue;
        vector_push(&judgement->notes,
                    xformat("The median %s of %s under %s %s, yet its ratio is %.3f. The ratio "
                            "compares %s.",
                            metric_title(series->metric), series->benchmark, series->variant,
                            of_medians < 1 ? "falls" : "rises", ratio,
                            comparison->paired
                                ? "runs of the same round, which cancels the machine's drift; the "
                                  "medians are not paired"
                                : "every run with every other, not only the middle ones"));
        return;
    }
}

void add_caveats(struct judgement *judgement) {
    inherit(judgement);
    warn_of_controls(judgement);
    warn_of_environments(judgement);
    warn_if_uncorrected(judgement);
    warn_of_few_boots(judgement);
    warn_of_one_process(judgement);
    warn_of_unlike_series(judgement);
    warn_of_shapes(judgement);
    note_unclear(judgement);
    note_samples_used(judgement);
    note_contrary_medians(judgement);
}

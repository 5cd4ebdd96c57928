#include "race/sequence.h"

#include "base/text.h"
#include "process/interrupt.h"
#include "race/race.h"

// A live race fills the first source, so the one before must move out of it.
static void vacate_first_source(struct result *result) {
    uint32_t moved = result_add_source(result);
    result->sources.items[moved] = result->sources.items[0];
    result->sources.items[0] = (struct source){0};
    vector_each(series, &result->series) {
        vector_each(sample, &(*series)->samples)
            if (sample->source == 0) sample->source = moved;
    }
}

// Whether one of the failures from `first` on is of a variant that the user asked for.
static bool stops_at_failure(const struct race_plan *plan, const struct result *result,
                             size_t first) {
    for (size_t i = first; i < result->failures.count && !plan->keep_going; i++) {
        const struct failure *failure = &result->failures.items[i];
        vector_each(variant, &plan->variants) {
            if (failure->reason != FAILURE_OOM && text_equal(variant->name, failure->variant) &&
                (!variant->by_default || variant == plan->variants.items))
                return true;
        }
    }
    return false;
}

enum exit_status race_in_sequence(const struct race_plan *plan, struct result *result,
                                  struct error *error) {
    if (plan->sequence == SEQUENCE_NONE) return race_plan_run(plan, result, error);
    bool of_variants = plan->sequence == SEQUENCE_OF_VARIANTS;
    if (of_variants)
        result_note(result, "The values were raced one after another, since each has its own "
                            "set-up or settings. With {NAME} only in commands, --prepare and "
                            "--env, they share rounds, which cancels drift.");
    enum exit_status status = STATUS_DONE;
    for (size_t i = 0; i < plan->benchmarks.count && status == STATUS_DONE; i++) {
        if (i) vacate_first_source(result);
        struct race_plan part = *plan;
        part.benchmarks.items += i;
        part.benchmarks.count = 1;
        part.variants.items += of_variants ? i : 0;
        part.variants.count = of_variants ? 1 : plan->variants.count;
        part.comparisons_elsewhere =
            (plan->variants.count - 1) * (of_variants ? 1 : plan->benchmarks.count - 1);
        size_t failures = result->failures.count;
        status = race_plan_run(&part, result, error);
        if (interrupt_signal() || stops_at_failure(&part, result, failures)) break;
    }
    return status;
}

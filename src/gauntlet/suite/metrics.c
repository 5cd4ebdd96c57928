#include "suite/metrics.h"

#include "base/text.h"
#include "trial/figure_unit.h"

static bool read_direction(const struct node *node, const struct scope *scope, void *target,
                           struct error *error) {
    static const char *const names[] = {[LOWER_IS_BETTER] = "lower", [HIGHER_IS_BETTER] = "higher"};
    size_t choice;
    if (!read_choice(node, scope, names, COUNT_OF(names), &choice, error)) return false;
    *(enum direction *)target = choice;
    return true;
}

static const struct field metric_fields[] = {
    {"name", read_text, offsetof(struct figure_rule, metric)},
    {"pattern", read_pattern, offsetof(struct figure_rule, pattern)},
    {"unit", read_text, offsetof(struct figure_rule, unit)},
    {"better", read_direction, offsetof(struct figure_rule, better)},
    {0},
};

static bool read_metric(const struct node *node, const struct scope *scope, void *target,
                        struct error *error) {
    struct benchmark_plan *plan = target;
    vector_push(&plan->figures, (struct figure_rule){0});
    struct figure_rule *rule = vector_last(&plan->figures);
    if (!fields_check(node, "a metric", (const struct field *[]){metric_fields, NULL}, error) ||
        !fields_read(node, NULL, metric_fields, scope, rule, error) ||
        !fields_require(node, "the metric", "name", rule->metric, error) ||
        !fields_require(node, "the metric", "pattern", rule->pattern, error))
        return false;

    if (!node_get(node, "better") && rule->unit && text_ends_with(rule->unit, "/s"))
        rule->better = HIGHER_IS_BETTER;
    figure_convert_unit(rule);

    // Checked one by one, so that a complaint has the metric's own line.
    struct benchmark_plan so_far = {.figures = plan->figures, .figures_only = plan->figures_only};
    if (benchmark_plan_check(&so_far, error)) return true;
    node_locate(node, error);
    return false;
}

bool read_metrics(const struct node *node, const struct scope *scope, void *target,
                  struct error *error) {
    enum { MOST_METRICS = 100 };
    if (node->items.count > MOST_METRICS)
        return node_fail(node, error, "a benchmark may have at most %d", MOST_METRICS);
    return read_each(node, scope, read_metric, target, error);
}

#include "cli/judging.h"

#include "base/text.h"
#include "base/units.h"
#include "cli/planning.h"

static bool read_gate(const char *text, struct criteria *criteria, struct error *error) {
    const char *equals = strrchr(text, '=');
    double limit;
    if (!parse_percent(equals ? equals + 1 : text, &limit, error))
        return option_blame(OPTION_FAIL_ABOVE, error);
    char *metric = equals ? xstrndup(text, (size_t)(equals - text)) : NULL;
    criteria_add_gate(criteria, metric, limit);
    free(metric);
    return true;
}

bool read_verdict_options(const struct arguments *arguments, struct criteria *criteria,
                          struct error *error) {
    vector_each(option, &arguments->options) {
        if (option->id == OPTION_BASELINE) string_set(&criteria->baseline, option->value);
        if (option->id == OPTION_MAIN_METRIC) string_set(&criteria->main_metric, option->value);
        if (option->id == OPTION_FAIL_ABOVE && !read_gate(option->value, criteria, error))
            return false;
        if (option->id == OPTION_MARGIN && !parse_percent(option->value, &criteria->margin, error))
            return option_blame(OPTION_MARGIN, error);
    }
    enum output_policy policy = OUTPUT_WARN;
    if (!read_output_policy(arguments, &policy, error)) return false;
    criteria->free_output = policy == OUTPUT_FREE || policy == OUTPUT_DISCARD;
    return true;
}

bool read_criteria(const struct arguments *arguments, struct criteria *criteria,
                   struct error *error) {
    vector_each(option, &arguments->options) {
        if (option->id == OPTION_CONTROL) criteria_add_control(criteria, option->value);
    }
    return read_verdict_options(arguments, criteria, error);
}

bool check_criteria_against(const struct arguments *arguments, const struct result *result,
                            struct error *error) {
    // A main metric that a file chose may have been left out by --only. Another then stands in.
    struct result view = *result;
    if (!option_value(arguments, OPTION_MAIN_METRIC)) view.criteria.main_metric = NULL;
    return judge_check_criteria(&view, error);
}

bool read_presentation(const struct arguments *arguments, struct presentation *presentation,
                       struct error *error) {
    static const enum option_id exports[EXPORT_FORMAT_COUNT] = {
        [EXPORT_JSON] = OPTION_EXPORT_JSON,
        [EXPORT_CSV] = OPTION_EXPORT_CSV,
        [EXPORT_MARKDOWN] = OPTION_EXPORT_MARKDOWN,
        [EXPORT_HTML] = OPTION_EXPORT_HTML,
        [EXPORT_SVG] = OPTION_EXPORT_SVG,
        [EXPORT_X11PERFCOMP] = OPTION_EXPORT_X11PERFCOMP,
        [EXPORT_X11PERFCOMP_R] = OPTION_EXPORT_X11PERFCOMP_R,
        [EXPORT_X11PERFCOMP_RO] = OPTION_EXPORT_X11PERFCOMP_RO,
        [EXPORT_LMBENCH] = OPTION_EXPORT_LMBENCH,
        [EXPORT_FOLDED] = OPTION_EXPORT_FOLDED,
    };
    *presentation = (struct presentation){.all = option_value(arguments, OPTION_ALL) != NULL};
    for (size_t i = 0; i < EXPORT_FORMAT_COUNT; i++)
        presentation->exports[i] = option_value(arguments, exports[i]);
    return present_check(presentation, error);
}

char *invocation_of(const struct arguments *arguments) {
    struct buffer line = {0};
    buffer_puts(&line, "gauntlet");
    for (char **word = arguments->argv + 1; *word; word++) {
        buffer_putc(&line, ' ');
        text_append_shell_word(&line, *word);
    }
    return buffer_take(&line);
}

#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/judging.h"
#include "model/merge.h"
#include "process/patterns.h"
#include "read/read.h"

// Where on the command line a value stands, be it a word or the end of one ("--label=NAME").
static size_t position_of(const struct arguments *arguments, const char *value) {
    size_t position = 0;
    for (char **word = arguments->argv; *word; word++, position++)
        if (strchr(*word, '\0') == strchr(value, '\0')) break;
    return position;
}

// As many labels as files go to them in order. Otherwise each names the files that follow it.
static bool assign_labels(const struct arguments *arguments, struct merge_input *inputs,
                          struct error *error) {
    size_t files = arguments->operands.count, labels = 0, next = 0;
    vector_each(option, &arguments->options) labels += option->id == OPTION_LABEL;
    const char *previous = NULL;
    vector_each(option, &arguments->options) {
        if (option->id != OPTION_LABEL) continue;
        if (!*option->value) return error_set(error, "--label: a label cannot be empty");
        if (labels == files) {
            inputs[next++].label = option->value;
            continue;
        }
        size_t first = next, position = position_of(arguments, option->value);
        while (next < files && position_of(arguments, inputs[next].path) < position) next++;
        if (next == files || (previous && next == first))
            return error_set(error,
                             "--label %s names no file; give one label for each file, or put each "
                             "label before its files",
                             next == files ? option->value : previous);
        for (size_t i = next; i < files; i++) inputs[i].label = option->value;
        previous = option->value;
    }
    return true;
}

static bool check_paths(const struct merge_input *inputs, size_t count,
                        const struct presentation *presentation, struct error *error) {
    size_t standard = 0;
    for (const struct merge_input *input = inputs; input < inputs + count; input++) {
        standard += text_equal(input->path, "-");
        for (size_t i = 0; i < EXPORT_FORMAT_COUNT; i++) {
            const char *path = presentation->exports[i];
            if (path && !file_is_stream(path) && file_same(path, input->path))
                return error_set(error,
                                 "%s is being read, and an export would replace it; export "
                                 "to another file",
                                 path);
        }
    }
    return standard < 2 || error_set(error, "standard input can be read only once");
}

static struct result *merge_selected(const struct arguments *arguments, struct merge_input *inputs,
                                     struct error *error) {
    const char *pattern = option_value(arguments, OPTION_ONLY);
    regex_t only;
    if (pattern && !pattern_compile(&only, pattern, error)) {
        option_blame(OPTION_ONLY, error);
        return NULL;
    }
    string_list controls = {0};
    option_values(arguments, OPTION_CONTROL, &controls);
    struct merge_options options = {.only = pattern ? &only : NULL,
                                    .controls = &controls,
                                    .baseline = option_value(arguments, OPTION_BASELINE)};
    struct result *result = result_merge(inputs, arguments->operands.count, options, error);
    string_list_free(&controls);
    if (pattern) regfree(&only);
    if (result && pattern && index_count(&result->benchmarks) == 0) {
        // A gate then reports, by its own status, that it had nothing to compare.
        if (option_value(arguments, OPTION_FAIL_ABOVE)) return result;
        error_format(error, "--only: \"%s\" matches no benchmark; leave it out to list them",
                     pattern);
        result_free(result);
        return NULL;
    }
    return result;
}

static struct result *load(const struct arguments *arguments,
                           const struct presentation *presentation, struct error *error) {
    size_t count = arguments->operands.count;
    struct merge_input *inputs = xcalloc(count, sizeof *inputs);
    for (size_t i = 0; i < count; i++) inputs[i].path = arguments->operands.items[i];
    bool ok =
        assign_labels(arguments, inputs, error) && check_paths(inputs, count, presentation, error);
    for (size_t i = 0; ok && i < count; i++) {
        inputs[i].result = read_result_file(inputs[i].path, error);
        ok = inputs[i].result != NULL;
    }
    struct result *result = ok ? merge_selected(arguments, inputs, error) : NULL;
    for (size_t i = 0; i < count; i++) result_free(inputs[i].result);
    free(inputs);
    return result;
}

static int report(const struct arguments *arguments, struct error *error) {
    if (arguments->operands.count == 0) {
        error_format(error, "name the files to compare, as in `gauntlet report old.json new.json`; "
                            "- is standard input");
        return STATUS_USAGE;
    }
    struct presentation presentation;
    if (!read_presentation(arguments, &presentation, error)) return STATUS_USAGE;
    struct result *result = load(arguments, &presentation, error);
    int status = STATUS_USAGE;
    if (result && read_verdict_options(arguments, &result->criteria, error) &&
        check_criteria_against(arguments, result, error)) {
        if (!result->invocation) result->invocation = invocation_of(arguments);
        status = (int)present(result, &presentation);
    }
    result_free(result);
    return status;
}

const struct cli_command report_command = {
    .name = "report",
    .bit = FOR_REPORT,
    .summary = "compares saved results, ours or another tool's",
    .usages = {"[OPTIONS] FILE..."},
    .description =
        "Reads results, lines them up and says what they show. A file may be Gauntlet's JSON, or "
        "come from hyperfine, Google Benchmark, Go, Criterion.rs (its output, or the folder "
        "target/criterion), JMH, pytest-benchmark, x11perf, x11perfcomp, lmbench or "
        "mimalloc-bench, or be a CSV of benchmark, variant and value; - is standard input.\n\n"
        "Variants come from the file where it has several, and otherwise from its label or name. "
        "Give one --label for each file, or put each label before its files. Files with one label "
        "are pooled. Other files that hold the same variants are compared with the first, variant "
        "by variant.",
    .examples = {{"Two saved runs", "gauntlet report before.json after.json"},
                 {"Several boots of two kernels",
                  "gauntlet report --label 6.1 a*.json --label 6.12 b*.json"},
                 {"A page to post", "gauntlet report --export-html race.html race.json"},
                 {"A gate in CI", "gauntlet report --fail-above 5% main.txt branch.txt"}},
    .run = report,
};

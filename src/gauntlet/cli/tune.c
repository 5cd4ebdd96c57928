#include "tune/tune.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/racing.h"
#include "tune/goal.h"

#define SYSTEM "system"

static bool read_bound(const char *text, struct tuning *tuning, struct error *error) {
    const char *equals = strrchr(text, '=');
    double limit;
    if (!equals || equals == text)
        return error_set(error, "\"%s\" is not METRIC=PERCENT; write one such as peak-rss=25%%",
                         text);
    if (!parse_percent(equals + 1, &limit, error)) return false;
    char *metric = xstrndup(text, (size_t)(equals - text));
    goal_keep(tuning, metric, limit);
    free(metric);
    return true;
}

static bool read_options(struct racing *racing, struct tune_options *options, struct error *error) {
    if (!candidates_read(NULL, &options->candidates, error)) return false;
    vector_each(option, &racing->arguments->options) {
        if ((option->id == OPTION_KEEP &&
             !read_bound(option->value, &racing->result->tuning, error)) ||
            (option->id == OPTION_CANDIDATES &&
             !candidates_read(option->value, &options->candidates, error)))
            return option_blame(option->id, error);
    }
    return true;
}

// A candidate for an allocator that does not exist would never be tried, and nothing would say so.
static bool check_candidates(const struct race_plan *plan, const candidate_list *candidates,
                             struct error *error) {
    allocator_list found = {0};
    bool known = true;
    vector_each(candidate, candidates) {
        bool named = !candidate->allocator;
        vector_each(variant, &plan->variants) {
            named |= text_equal(variant->allocator.name, candidate->allocator);
        }
        vector_each(allocator, &found) named |= text_equal(allocator->name, candidate->allocator);
        known = known && (named || allocators_add(&found, candidate->allocator, error));
    }
    allocator_list_free(&found);
    return known || option_blame(OPTION_CANDIDATES, error);
}

// Puts `system` first, and adds it if -a left it out.
static bool lead_with_system(struct racing *racing, struct tune_options *options,
                             struct error *error) {
    struct race_plan *plan = &racing->plan;
    size_t place = 0;
    while (place < plan->variants.count &&
           !text_equal(plan->variants.items[place].allocator.name, SYSTEM))
        place++;
    options->skips_system = place == plan->variants.count;
    if (options->skips_system)
        vector_push(&plan->variants, (struct variant_plan){.name = xstrdup(SYSTEM),
                                                           .allocator.name = xstrdup(SYSTEM)});
    struct variant_plan system = plan->variants.items[place];
    plan->variants.items[place] = plan->variants.items[0];
    plan->variants.items[0] = system;

    struct criteria *criteria = &racing->result->criteria;
    if (criteria->baseline && !text_equal(criteria->baseline, system.name))
        return error_set(error, "--baseline: tune's baseline is always " SYSTEM
                                "; `gauntlet compare` races any two");
    string_set(&criteria->baseline, system.name);
    return true;
}

static bool check_one_subject(const struct race_plan *plan, struct error *error) {
    const struct benchmark_plan *benchmark = plan->benchmarks.items;
    if (plan->benchmarks.count > 1 || benchmark->programs.count > 1 ||
        benchmark->server.commands.count > 1)
        return error_set(error, "tune takes one program or one server; tune each in turn");
    return plan->limits.sizes.count <= 1 ||
           error_set(error, "--memory: tune takes one size; give the one that you will deploy");
}

static int tune(const struct arguments *arguments, struct error *error) {
    struct racing racing = racing_new(arguments);
    struct tune_options options = {.named = option_value(arguments, OPTION_ALLOCATOR) != NULL};
    int status = STATUS_USAGE;
    if (racing_read_program(&racing, error) && read_options(&racing, &options, error) &&
        racing_prepare(&racing, error) && check_one_subject(&racing.plan, error) &&
        lead_with_system(&racing, &options, error) &&
        check_candidates(&racing.plan, &options.candidates, error) &&
        goal_set(racing.result, &racing.plan, error))
        status =
            racing_report(&racing, tune_run(&racing.plan, &options, racing.result, error), error);
    candidate_list_free(&options.candidates);
    return racing_end(&racing, status);
}

const struct cli_command tune_command = {
    .name = "tune",
    .bit = FOR_TUNE,
    .summary = "finds the allocator and settings that suit a program or server",
    .usages = {"[OPTIONS] -- PROGRAM [ARG...]"},
    .description =
        "Searches the allocators that were found, and their settings, for the best on the main "
        "metric. It confirms the winner in a fresh race against `system`, and prints the lines "
        "that put it to use.\n\n"
        "Here -a limits the allocators searched, --budget is for the whole search (default: 10m), "
        "and --runs is for the confirming race. Ctrl-C reports what is known so far.",
    .examples =
        {
            {"Faster, with at most 10% more memory", "gauntlet tune -- lua5.4 trees.lua"},
            {"Smaller, and at most 5% slower", "gauntlet tune --main-metric peak-rss -- ./app"},
            {"Settings alone, with no new library",
             "gauntlet tune -a system --keep peak-rss=50% --budget 2m -- ./app"},
            {"A server", "gauntlet tune --server 'redis-server --port 0 --unixsocket {dir}/s' \\\n"
                         "      --ready 'redis-cli -s {dir}/s ping' --main-metric server-cpu \\\n"
                         "      --discard-output -- redis-benchmark -s {dir}/s -t set -q"},
        },
    .run = tune,
};

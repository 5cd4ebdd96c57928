#include "blame/dossier.h"

#include "base/sort.h"
#include "base/text.h"
#include "stats/shift.h"

#include <math.h>

static double sample_at(const struct series *series, size_t round) {
    return series && round < series->samples.count ? series->samples.items[round].value : 0;
}

void dossier_read_plain(struct dossier *dossier, const struct result *result, const char *benchmark,
                        bool has_server) {
    const char *name = dossier->variant->name;
    const struct series *wall = result_find(result, benchmark, name, "wall"),
                        *user = result_find(result, benchmark, name,
                                            has_server ? "server-user" : "user"),
                        *system = result_find(result, benchmark, name,
                                              has_server ? "server-system" : "system"),
                        *peak = result_find(result, benchmark, name,
                                            has_server ? "server-peak-rss" : "peak-rss");
    for (size_t i = 0; wall && i < wall->samples.count; i++)
        vector_push(&dossier->plain,
                    (struct usage){sample_at(wall, i), sample_at(user, i) + sample_at(system, i),
                                   sample_at(peak, i)});
}

struct usage usage_median(const usage_list *list) {
    size_t count = list->count;
    double *walls = xcalloc(3 * count + 1, sizeof *walls), *cpus = walls + count,
           *peaks = cpus + count;
    for (size_t i = 0; i < count; i++) {
        walls[i] = list->items[i].wall;
        cpus[i] = list->items[i].cpu;
        peaks[i] = list->items[i].peak_resident;
    }
    struct usage median = {median_of(walls, count), median_of(cpus, count),
                           median_of(peaks, count)};
    free(walls);
    return median;
}

static struct estimate interval_of(struct measure measure) {
    return (struct estimate){measure.value, measure.value - measure.margin,
                             measure.value + measure.margin};
}

static struct estimate share_of(const struct timing *timing, enum share_kind first,
                                enum share_kind last) {
    struct estimate share = interval_of(timing_share(timing, first, last));
    return (struct estimate){share.value, fmax(share.low, 0), fmin(share.high, 1)};
}

void dossier_write_timing(struct dossier *dossier) {
    const struct timing *timing = &dossier->timing;
    struct blame_entry *entry = &dossier->entry;
    struct usage plain = usage_median(&dossier->plain);
    entry->peak_resident = round(plain.peak_resident);
    entry->cpu = (struct cpu_split){plain.cpu, share_of(timing, SHARE_ALLOCATOR, SHARE_ALLOCATOR),
                                    share_of(timing, SHARE_KERNEL, SHARE_KERNEL),
                                    share_of(timing, SHARE_PROGRAM, SHARE_OTHER)};
    entry->ceiling =
        entry->allocations > 0 ? share_of(timing, SHARE_ALLOCATOR, SHARE_KERNEL).high : 0;
    entry->instrument = (struct instrument){
        .sampler = xstrdup(timing->used_perf ? "perf_event_open" : "timer"),
        .perf_error = timing->perf_error ? xstrdup(strerror(timing->perf_error)) : NULL,
        .timing_runs = (double)timing->runs.count,
        .samples = timing->samples,
        .timing_cost = usage_median(&dossier->timed).wall / plain.wall,
        .census_cost = dossier->census_wall / plain.wall};
}

// As the judge estimates it. With too few rounds for an interval, their range stands in.
static struct estimate paired_ratio(const usage_list *baseline, const usage_list *variant,
                                    bool of_cpu) {
    const double least = 1e-6; // the clocks' resolution
    size_t count = baseline->count < variant->count ? baseline->count : variant->count;
    double *logs = xcalloc(count + 1, sizeof *logs), low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        struct usage before = baseline->items[i], after = variant->items[i];
        logs[i] = log(fmax(of_cpu ? after.cpu : after.wall, least) /
                      fmax(of_cpu ? before.cpu : before.wall, least));
        low = fmin(low, logs[i]);
        high = fmax(high, logs[i]);
    }
    struct shift shift = shift_paired(logs, count);
    shift_interval(&shift, 0.05, &low, &high);
    struct estimate ratio = {exp(shift_estimate(&shift)), exp(low), exp(high)};
    free(logs);
    return ratio;
}

static bool tunes_allocator(const char *assignment) {
    char *name = xstrndup(assignment, strcspn(assignment, "="));
    bool tunes = (strstr(name, "ALLOC") && !text_equal(name, "PYTHONMALLOC")) ||
                 text_equal(name, "GLIBC_TUNABLES") || text_equal(name, "LD_PRELOAD");
    free(name);
    return tunes;
}

static void compare_settings(struct case_file *file, const string_list *ours,
                             const string_list *theirs) {
    vector_each(setting, ours) {
        bool shared = false;
        vector_each(other, theirs) shared |= strcmp(*setting, *other) == 0;
        if (shared) continue;
        if (tunes_allocator(*setting))
            file->allocator_differs = true;
        else
            file->same_program = false;
    }
}

// `env MALLOC_ARENA_MAX=1 ./app` is the program ./app, with a setting.
static size_t take_settings(const struct command *command, string_list *settings) {
    const string_list *words = &command->words;
    size_t next = text_equal(basename(words->items[0]), "env");
    while (next && next < words->count && strchr(words->items[next], '='))
        string_list_add(settings, words->items[next++]);
    return next;
}

static void compare_variants(struct case_file *file, const struct benchmark_plan *benchmark,
                             const struct variant_plan *const variants[2]) {
    const command_list *servers = &benchmark->server.commands;
    string_list settings[2] = {0};
    struct buffer programs[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        const struct command *command =
            command_for(servers->count ? servers : &benchmark->programs, variants[side]->build);
        for (size_t i = take_settings(command, &settings[side]); i < command->words.count; i++)
            buffer_printf(&programs[side], "%s\n", command->words.items[i]);
        variables_set_all(&settings[side], &variants[side]->environment);
    }
    file->same_program = text_equal(programs[0].data, programs[1].data) &&
                         variants[0]->revision == variants[1]->revision;
    file->allocator_differs = !text_equal(variants[0]->allocator.path, variants[1]->allocator.path);
    compare_settings(file, &settings[0], &settings[1]);
    compare_settings(file, &settings[1], &settings[0]);
    for (size_t side = 0; side < 2; side++) {
        string_list_free(&settings[side]);
        buffer_free(&programs[side]);
    }
}

static struct contender contender_of(const struct dossier *dossier) {
    struct contender contender = {.allocations = dossier->entry.allocations,
                                  .asleep = timing_asleep(&dossier->timing),
                                  .blocked = dossier->blocked};
    for (enum share_kind kind = 0; kind < SHARE_KINDS; kind++)
        contender.shares[kind] = timing_share(&dossier->timing, kind, kind);
    return contender;
}

void dossier_write_cause(struct dossier *dossier, const struct dossier *baseline,
                         const struct benchmark_plan *benchmark,
                         const struct comparison *comparison, double margin) {
    struct usage plain = usage_median(&baseline->plain);
    bool is_rate = comparison->variant->better == HIGHER_IS_BETTER;
    struct case_file file = {.baseline = contender_of(baseline),
                             .variant = contender_of(dossier),
                             .baseline_cpu = plain.cpu,
                             .baseline_wall = plain.wall,
                             .cpu_ratio = paired_ratio(&baseline->plain, &dossier->plain, true),
                             .wall_ratio = paired_ratio(&baseline->plain, &dossier->plain, false),
                             .verdict = comparison->verdict,
                             .slowdown =
                                 is_rate ? 1 / comparison->ratio.value : comparison->ratio.value,
                             .margin = margin,
                             .is_rate = is_rate};
    compare_variants(&file, benchmark,
                     (const struct variant_plan *[]){baseline->variant, dossier->variant});
    struct explanation explanation = explain(&file);

    dossier->entry.cause = xstrdup(cause_name(explanation.cause));
    dossier->entry.sentence = explanation.sentence;
    dossier->entry.same_program = file.same_program;
    dossier->entry.difference =
        (struct difference_split){.metric = xstrdup(comparison->variant->metric),
                                  .seconds = explanation.total,
                                  .waiting = explanation.waiting,
                                  .allocator = interval_of(explanation.parts[CAUSE_ALLOCATOR]),
                                  .kernel = interval_of(explanation.parts[CAUSE_KERNEL]),
                                  .placement = interval_of(explanation.parts[CAUSE_PLACEMENT]),
                                  .elsewhere = interval_of(explanation.parts[CAUSE_ELSEWHERE])};
}

void dossier_free(struct dossier *dossier) {
    schema_free(&blame_entry_schema, &dossier->entry);
    free(dossier->refusal);
    vector_free(&dossier->plain);
    vector_free(&dossier->timed);
    vector_free(&dossier->timing.runs);
}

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

static void write_interval(json_t *object, const char *key, struct measure measure, double least,
                           double most) {
    json_t *interval = finding_add_object(object, key);
    finding_set_number(interval, "value", measure.value);
    finding_set_number(interval, "low", fmax(measure.value - measure.margin, least));
    finding_set_number(interval, "high", fmin(measure.value + measure.margin, most));
}

static void write_instrument(const struct dossier *dossier, struct usage plain) {
    const struct timing *timing = &dossier->timing;
    json_t *instrument = finding_add_object(dossier->entry, "instrument");
    finding_set_text(instrument, "sampler", timing->used_perf ? "perf_event_open" : "timer");
    finding_set_text(instrument, "perf_error",
                     timing->perf_error ? strerror(timing->perf_error) : NULL);
    finding_set_number(instrument, "timing_runs", (double)timing->runs.count);
    finding_set_number(instrument, "samples", timing->samples);
    finding_set_number(instrument, "timing_cost", usage_median(&dossier->timed).wall / plain.wall);
    finding_set_number(instrument, "census_cost", dossier->census_wall / plain.wall);
}

void dossier_write_timing(const struct dossier *dossier) {
    const struct timing *timing = &dossier->timing;
    struct usage plain = usage_median(&dossier->plain);
    finding_set_number(dossier->entry, "peak_resident", round(plain.peak_resident));
    json_t *cpu = finding_add_object(dossier->entry, "cpu");
    finding_set_number(cpu, "seconds", plain.cpu);
    write_interval(cpu, "allocator", timing_share(timing, SHARE_ALLOCATOR, SHARE_ALLOCATOR), 0, 1);
    write_interval(cpu, "kernel", timing_share(timing, SHARE_KERNEL, SHARE_KERNEL), 0, 1);
    write_interval(cpu, "rest", timing_share(timing, SHARE_PROGRAM, SHARE_OTHER), 0, 1);
    struct measure both = timing_share(timing, SHARE_ALLOCATOR, SHARE_KERNEL);
    bool allocates = finding_number(dossier->entry, "allocations") > 0;
    finding_set_number(dossier->entry, "ceiling",
                       allocates ? fmin(both.value + both.margin, 1) : 0);
    write_instrument(dossier, plain);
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
    file->same_program = text_equal(programs[0].data, programs[1].data);
    file->allocator_differs = !text_equal(variants[0]->allocator.path, variants[1]->allocator.path);
    compare_settings(file, &settings[0], &settings[1]);
    compare_settings(file, &settings[1], &settings[0]);
    for (size_t side = 0; side < 2; side++) {
        string_list_free(&settings[side]);
        buffer_free(&programs[side]);
    }
}

static struct contender contender_of(const struct dossier *dossier) {
    struct contender contender = {.allocations = finding_number(dossier->entry, "allocations"),
                                  .asleep = timing_asleep(&dossier->timing),
                                  .blocked = dossier->blocked};
    for (enum share_kind kind = 0; kind < SHARE_KINDS; kind++)
        contender.shares[kind] = timing_share(&dossier->timing, kind, kind);
    return contender;
}

void dossier_write_cause(const struct dossier *dossier, const struct dossier *baseline,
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

    json_t *entry = dossier->entry, *difference = finding_add_object(entry, "difference");
    finding_set_text(entry, "cause", cause_name(explanation.cause));
    finding_set_text(entry, "sentence", explanation.sentence);
    json_object_set_new(entry, "same_program", json_boolean(file.same_program));
    finding_set_text(difference, "metric", comparison->variant->metric);
    finding_set_number(difference, "seconds", explanation.total);
    finding_set_number(difference, "waiting", explanation.waiting);
    for (enum cause part = 0; part < CAUSE_MIXED; part++)
        write_interval(difference, cause_name(part), explanation.parts[part], -INFINITY, INFINITY);
    free(explanation.sentence);
}

void dossier_free(struct dossier *dossier) {
    free(dossier->refusal);
    vector_free(&dossier->plain);
    vector_free(&dossier->timed);
    vector_free(&dossier->timing.runs);
}

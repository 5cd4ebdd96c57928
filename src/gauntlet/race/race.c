#include "race/race.h"

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "process/interrupt.h"
#include "race/gauge.h"
#include "race/heat.h"
#include "race/machine.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPED_INPUT_LIMIT = 1 << 30 };

// Every run must get the same input, so what can be read only once is kept in a file.
static bool keep_input(struct race *race, struct course *course, struct error *error) {
    const char *path = course->plan->input;
    if (!path) return true;
    if (course->plan->prepare.count && !text_equal(path, "-") && access(path, F_OK) != 0) {
        course->input = xstrdup(path); // --prepare may be what writes it
        return true;
    }
    char *real = realpath(path, NULL);
    struct stat status;
    if (real && stat(real, &status) == 0 && S_ISREG(status.st_mode) && access(real, R_OK) == 0) {
        course->input = real;
        return true;
    }
    free(real);
    struct buffer contents = {0};
    course->input = workspace_new_path(&race->workspace);
    bool kept = file_read(path, PIPED_INPUT_LIMIT, &contents, error) &&
                file_replace(course->input, buffer_text(&contents), contents.length, error);
    if (!kept) error_prefix(error, "--input: ");
    buffer_free(&contents);
    return kept;
}

static void size_variables(struct race *race, struct course *course) {
    vector_each(variant, &race->plan->variants) {
        struct trial trial = {.benchmark = course->plan, .variant = variant};
        string_list variables = trial_variables(&race->workspace, &trial);
        variables_make_room(&course->padded_size, &variables);
        string_list_free(&variables);
    }
}

static void add_heat(struct race *race, struct course *course, const struct memory_limit *limit) {
    struct heat heat;
    heat_init(&heat, race, course, limit);
    vector_push(&race->heats, heat);
    race->comparisons += heat.benchmarks.count * (race->plan->variants.count - 1);
    vector_each(benchmark, &heat.benchmarks) {
        if (course->plan->programs.count == 1)
            facts_set(&race->result->commands, *benchmark, course->plan->programs.items->text);
    }
}

static void describe_race(struct race *race) {
    struct result *result = race->result;
    machine_describe(result_environment(result));
    result->has_seed = true;
    result->seed = race->plan->seed;
    // Not from the seed: two races with one seed were still not run together.
    struct random random = {(uint64_t)(clock_now() * 1e9) ^ (uint64_t)getpid() << 40};
    free(result->sources.items[0].race);
    result->sources.items[0].race = xformat("%016" PRIx64, random_next(&random));
    for (size_t i = 0; i < race->plan->variants.count; i++) {
        const char *name = race->plan->variants.items[i].name;
        result_variant(result, name);
        if (text_equal(name, result->criteria.baseline)) race->baseline = i;
    }
}

struct race *race_new(const struct race_plan *plan, struct result *result, struct error *error) {
    vector_each(benchmark, &plan->benchmarks) {
        if (!benchmark_plan_check(benchmark, error)) return NULL;
    }
    if (!turns_check_plan(plan, error)) return NULL;
    struct workspace workspace;
    interrupt_catch();
    if (!workspace_open(&workspace, error)) return NULL;
    struct race *race = xmalloc(sizeof *race);
    *race = (struct race){.plan = plan,
                          .result = result,
                          .workspace = workspace,
                          .progress = progress_new(!plan->silent)};
    race->workspace.on_wait = pace_show;
    race->workspace.context = race;
    race->comparisons = plan->comparisons_elsewhere;
    describe_race(race);
    vector_each(benchmark, &plan->benchmarks) {
        vector_push(&race->courses, (struct course){.plan = benchmark,
                                                    .habits = xcalloc(plan->variants.count,
                                                                      sizeof(struct habits))});
    }
    vector_each(course, &race->courses) {
        size_variables(race, course);
        if (!plan->limits.sizes.count) add_heat(race, course, NULL);
        vector_each(limit, &plan->limits.sizes) add_heat(race, course, limit);
    }
    return race;
}

static enum hook_outcome run_hook_in(struct race *race, struct course *course,
                                     const struct revision *revision, const char *role,
                                     const struct command *command, struct error *error) {
    string_list variables = variables_inherited();
    variables_set_all(&variables, &course->plan->environment);
    char *directory = revision_enter(revision, course->plan->directory, &variables);
    race->current_heat = NULL;
    progress_clear(&race->progress);
    enum hook_outcome outcome = hook_run(&course->hooks, &race->workspace, role,
                                         (struct process_setup){.command = command,
                                                                .placeholders.dir = course->folder,
                                                                .variables = &variables,
                                                                .directory = directory},
                                         NULL, error);
    free(directory);
    string_list_free(&variables);
    return outcome;
}

// Once, or once in each revision's copy: what it makes there is that revision's alone.
static enum hook_outcome run_hook(struct race *race, struct course *course, const char *role,
                                  const struct command *command, struct error *error) {
    const struct revisions *revisions = &race->plan->revisions;
    enum hook_outcome outcome =
        run_hook_in(race, course, revisions->list.items, role, command, error);
    for (size_t i = 1; i < revisions->list.count && outcome == HOOK_DONE; i++)
        outcome = run_hook_in(race, course, &revisions->list.items[i], role, command, error);
    return outcome;
}

static enum exit_status set_up(struct race *race, struct course *course, struct error *error) {
    course->folder = workspace_new_path(&race->workspace);
    mkdir(course->folder, 0700);
    enum hook_outcome outcome = run_hook(race, course, "--setup", &course->plan->setup, error);
    if (outcome == HOOK_FAILED) return STATUS_FAILED;
    return outcome == HOOK_DONE && keep_input(race, course, error) &&
                   (race->plan->runs_once || qualify_by_running(race, course, error))
               ? STATUS_DONE
               : STATUS_USAGE;
}

// Heats alternate, so that drift in the machine falls on all alike.
static bool run_rounds(struct race *race, struct gauge *gauge, struct error *error) {
    vector_each(heat, &race->heats)
        if (!heat_warm_up(race, heat, error)) return false;
    race->started = clock_now();
    vector_each(heat, &race->heats)
        if (!turns_begin(race, heat, error)) return false;
    for (bool any_ran = true; any_ran;) {
        any_ran = false;
        vector_each(heat, &race->heats) {
            heat->finished = heat->finished || race->halted || pace_has_enough(race, heat);
            if (heat->finished) continue;
            if (!heat_run_round(race, heat, error)) return false;
            gauge_probe(gauge);
            if (race->plan->on_round) race->plan->on_round(race->plan->context);
            any_ran = true;
        }
    }
    return true;
}

static struct gauge start_gauge(const struct race_plan *plan) {
    cpu_set_t pinned = {0};
    vector_each(benchmark, &plan->benchmarks) {
        bool server_roams = benchmark->server.commands.count && !CPU_COUNT(&benchmark->server.cpus);
        if (!CPU_COUNT(&benchmark->cpus) || server_roams) return gauge_start(&(cpu_set_t){0});
        CPU_OR(&pinned, &pinned, &benchmark->cpus);
        CPU_OR(&pinned, &pinned, &benchmark->server.cpus);
    }
    return gauge_start(&pinned);
}

enum exit_status race_set_up(struct race *race, struct error *error) {
    vector_each(course, &race->courses) qualify_by_inspection(race, course);
    vector_each(course, &race->courses) {
        enum exit_status status = race->halted ? STATUS_DONE : set_up(race, course, error);
        if (status != STATUS_DONE) return status;
    }
    return STATUS_DONE;
}

static enum exit_status run_heats(struct race *race, struct error *error) {
    enum exit_status status = race_set_up(race, error);
    if (status != STATUS_DONE || race->halted) return status;
    pace_announce(race);
    struct gauge gauge = start_gauge(race->plan);
    bool ran = run_rounds(race, &gauge, error);
    // The work of what a hook left running is not counted as ours until it ends.
    bool all_counted = true;
    vector_each(course, &race->courses) all_counted &= course->hooks.count == 0;
    gauge_finish(&gauge, race->result, all_counted && !turns_have_settled(race));
    vector_each(heat, &race->heats) {
        race->halted |= !ran;
        ran = heat_finish(race, heat, error) && ran;
        pace_close(race, heat);
    }
    if (ran && !race->halted) turns_hint(race);
    return ran ? STATUS_DONE : STATUS_USAGE;
}

enum exit_status race_run(struct race *race, struct error *error) {
    enum exit_status status = run_heats(race, error);
    progress_clear(&race->progress);
    if (interrupt_signal()) {
        result_warn(race->result, "interrupted",
                    "The race was interrupted. Only whole rounds are kept.");
        return STATUS_DONE;
    }
    size_t others = 0;
    vector_each(heat, &race->heats) others += heat_entrants(race, heat);
    if (status == STATUS_DONE && race->halted && others)
        result_note(race->result, "The race stopped at the failure; --keep-going goes on with the "
                                  "other variants.");
    return status;
}

bool race_end(struct race *race, struct error *error) {
    bool clean = true;
    race->workspace.interrupts_heeded = interrupt_count();
    vector_each(course, &race->courses) {
        struct error later;
        if (course->folder)
            clean &= run_hook(race, course, "--cleanup", &course->plan->cleanup,
                              clean ? error : &later) == HOOK_DONE;
        hooks_end(&course->hooks);
        free(course->folder);
        free(course->input);
        free(course->habits);
    }
    progress_clear(&race->progress);
    vector_each(heat, &race->heats) heat_free(heat);
    vector_free(&race->heats);
    vector_free(&race->courses);
    workspace_close(&race->workspace);
    free(race);
    return clean;
}

enum exit_status race_plan_run(const struct race_plan *plan, struct result *result,
                               struct error *error) {
    struct race *race = race_new(plan, result, error);
    if (!race) return STATUS_USAGE;
    enum exit_status status = race_run(race, error);
    struct error later;
    bool clean = race_end(race, status == STATUS_DONE ? error : &later);
    return status == STATUS_DONE && !clean ? STATUS_FAILED : status;
}

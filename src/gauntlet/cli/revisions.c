#include "cli/revisions.h"

#include "base/text.h"
#include "cli/planning.h"
#include "process/binary.h"

#include <unistd.h>

bool read_revisions(const struct arguments *arguments, struct race_plan *plan,
                    struct error *error) {
    string_list names = {0};
    option_items(arguments, OPTION_GIT, &names);
    bool all_named = true;
    vector_each(name, &names) {
        all_named &= **name != '\0';
        vector_push(&plan->revisions.list, (struct revision){.name = *name});
    }
    vector_free(&names);
    if (!all_named)
        return error_set(error, "--git: a revision is empty; write a list such as main,HEAD");
    const char *build = option_value(arguments, OPTION_BUILD), *shell = shell_of(arguments);
    if (!build) return true;
    if (!plan->revisions.list.count)
        return error_set(error, "--build builds revisions; add --git REV,REV, or use --setup");
    // It is not timed, so a shell costs nothing.
    return command_parse(build, shell ? shell : "sh", &plan->revisions.build, error) ||
           option_blame(OPTION_BUILD, error);
}

// A compiled program in the user's own tree would be the same for every revision, and a gate would
// pass whatever they changed. A script there may be a harness that is meant to be the same.
static bool check_is_own(const struct revision *revision, const char *program,
                         struct error *error) {
    char *found = program_find(program, NULL);
    char *own = found && *found == '/' ? revision_path(revision, found) : NULL;
    bool is_shared = own && access(own, F_OK) == 0 && binary_inspect(found).is_elf;
    if (is_shared) {
        char *start = revision_path(revision, NULL);
        bool is_below = text_starts_with(own, start) && own[strlen(start)] == '/';
        error_format(
            error, "%s is your own build, and would be the same for every revision; write %s%s",
            found, is_below ? "." : "a relative path", is_below ? own + strlen(start) : "");
        free(start);
    }
    free(own);
    free(found);
    return !is_shared;
}

static bool check_exists(const struct race_plan *plan, const struct benchmark_plan *benchmark,
                         const struct revision *revision, const char *program,
                         struct error *error) {
    bool comes_later = benchmark->setup.text || benchmark->prepare.count;
    char *start = revision_path(revision, benchmark->directory);
    char *path = start ? xformat("%s/%s", start, program) : NULL;
    bool exists = comes_later || !path || *program == '/' || !strchr(program, '/') ||
                  strchr(program, '{') || access(path, F_OK) == 0;
    free(path);
    free(start);
    return exists || error_set(error, "the copy of %s has no %s; %s", revision->name, program,
                               plan->revisions.build.text
                                   ? "check that --build makes it there"
                                   : "it has only what git tracks, so add --build COMMAND");
}

static bool check_programs(const struct race_plan *plan, const struct variant_plan *variant,
                           struct error *error) {
    bool sound = true;
    vector_each(benchmark, &plan->benchmarks) {
        const command_list *subjects =
            benchmark->server.commands.count ? &benchmark->server.commands : &benchmark->programs;
        char *program = command_program(command_for(subjects, variant->build));
        sound = sound && check_is_own(variant->revision, program, error) &&
                check_exists(plan, benchmark, variant->revision, program, error);
        free(program);
    }
    return sound;
}

static void remark_on(const struct revisions *revisions, struct result *result) {
    vector_each(revision, &revisions->list) {
        vector_each(gap, &revision->gaps) {
            result_warn(result, "missing-submodule", "In %s, %s.", revision->name, *gap);
        }
        for (const struct revision *other = revisions->list.items; other < revision; other++)
            if (text_equal(other->commit, revision->commit) && !other->uncommitted &&
                !revision->uncommitted)
                result_note(result, "%s and %s are the same commit.", other->name, revision->name);
    }
}

bool prepare_revisions(struct racing *racing, struct error *error) {
    struct race_plan *plan = &racing->plan;
    if (!plan->revisions.list.count) return true;
    if (!revisions_copy(&plan->revisions, error)) return option_blame(OPTION_GIT, error);
    remark_on(&plan->revisions, racing->result);
    racing->build_failed = !revisions_build(&plan->revisions, error);
    if (racing->build_failed) return false;
    vector_each(variant, &plan->variants)
        if (!check_programs(plan, variant, error)) return false;
    return true;
}

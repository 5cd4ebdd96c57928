#include "base/text.h"
#include "cli/checking.h"
#include "cli/commands.h"
#include "process/install.h"
#include "proof/proof.h"
#include "proof/wrappers.h"

#include <errno.h>
#include <unistd.h>

// As a shell has them.
enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127 };

// LD_PRELOAD cannot hold a space, so such a folder goes in LD_LIBRARY_PATH, which can.
static bool add_library(string_list *variables, const char *library, struct error *error) {
    if (strchr(library, ':'))
        return error_set(error, "the loader cannot preload %s; move it to a path with no colon",
                         library);
    if (!strchr(library, ' ')) {
        variables_preload(variables, library);
        return true;
    }
    const char *name = basename(library), *others = variables_get(variables, "LD_LIBRARY_PATH");
    char *search = xformat("LD_LIBRARY_PATH=%.*s%s%s", (int)(name - library), library,
                           others && *others ? ":" : "", others ? others : "");
    variables_set(variables, search);
    variables_preload(variables, name);
    free(search);
    return true;
}

// With it, a program that a signal ends still writes the reports that were asked for.
static bool add_ending(string_list *variables, bool checks, struct error *error) {
    if (!checks && !variables_get(variables, "GTMALLOC_STATS") &&
        !variables_get(variables, "GTMALLOC_PROFILE"))
        return true;
    char *library = install_path(ENDING_PART);
    bool added = add_library(variables, library, error);
    free(library);
    return added;
}

static bool can_serve(const struct allocator *allocator, const struct arguments *arguments,
                      struct error *error) {
    char *program = NULL;
    bool can =
        allocator_check(allocator, error) &&
        wrappers_follow(arguments->operands.items, arguments->operands.count, &program, error) &&
        program_takes_preload(program, error) && program_leaves_malloc(program, error);
    if (!can) error_prefix(error, "cannot run on gtmalloc: ");
    free(program);
    return can;
}

// The tool becomes the program, so its status, its signals and its terminal are the program's own.
static int become(const struct arguments *arguments, const char *program, string_list *variables,
                  struct error *error) {
    size_t count = arguments->operands.count;
    char **argv = xcalloc(count + 1, sizeof *argv);
    memcpy(argv, arguments->operands.items, count * sizeof *argv);
    vector_push(variables, NULL);
    execvpe(program, argv, variables->items);
    int cause = errno;
    free(argv);
    error_format(error, "cannot start %s: %s", program, strerror(cause));
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
}

static bool check_usage(const struct arguments *arguments, const char *stats, struct error *error) {
    if (stats && *stats && !text_equal(stats, "json"))
        return error_set(error, "--stats=%s is not a format; write --stats or --stats=json", stats);
    return arguments->operands.count ||
           error_set(error,
                     "there is no program to run; name one, as in `gauntlet run -- PROGRAM`");
}

static int run(const struct arguments *arguments, struct error *error) {
    const char *stats = option_value(arguments, OPTION_STATS);
    if (!check_usage(arguments, stats, error)) return STATUS_USAGE;
    char *program = program_find(arguments->operands.items[0], NULL);
    if (!program) {
        program_not_found(arguments->operands.items[0], error);
        return STATUS_NOT_FOUND;
    }
    bool checks = option_value(arguments, OPTION_CHECK) != NULL;
    struct allocator allocator = {
        .path = install_path(checks ? "lib/libgtmalloc-check.so" : GTMALLOC_PART)};
    string_list variables = variables_inherited();
    if (stats) variables_set(&variables, *stats ? "GTMALLOC_STATS=json" : "GTMALLOC_STATS=1");
    int status = STATUS_FAILED;
    if (can_serve(&allocator, arguments, error) && add_library(&variables, allocator.path, error) &&
        add_ending(&variables, checks, error) &&
        (!checks || checking_fork(&variables, &status, error)))
        status = become(arguments, program, &variables, error);
    string_list_free(&variables);
    allocator_free(&allocator);
    free(program);
    return status;
}

const struct cli_command run_command = {
    .name = "run",
    .bit = FOR_RUN,
    .summary = "runs a program once on gtmalloc",
    .usages = {"[--check] [--stats[=json]] -- PROGRAM [ARG...]"},
    .description = "Runs a program with gtmalloc preloaded, and passes on its exit status. A "
                   "program that no preload can reach, such as a static one, is refused with "
                   "status 1. With --check, a report turns a status of 0 into 23.",
    .examples = {{"See what it allocates", "gauntlet run --stats -- lua5.4 trees.lua"},
                 {"Look for heap misuse and leaks", "gauntlet run --check -- ./app input.txt"}},
    .program_follows = true,
    .run = run,
};

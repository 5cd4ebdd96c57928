#include "revisions/revisions.h"

#include "base/text.h"
#include "process/interrupt.h"
#include "process/process.h"
#include "process/variables.h"
#include "revisions/copy.h"
#include "revisions/lookup.h"

#include <stdio.h>

char *revision_path(const struct revision *revision, const char *path) {
    char *real = realpath(path ? path : ".", NULL), *inside = NULL;
    if (!real && path) real = xstrdup(path); // the build may be what makes it
    size_t length = strlen(revision->source);
    if (real && text_starts_with(real, revision->source) && (!real[length] || real[length] == '/'))
        inside = xformat("%s%s", revision->copy, real + length);
    free(real);
    return inside;
}

char *revision_enter(const struct revision *revision, const char *folder, string_list *variables) {
    char *inside = revision ? revision_path(revision, folder) : NULL;
    if (!inside) return folder ? xstrdup(folder) : NULL;
    // make and many scripts trust PWD, and would write into the user's tree.
    char *assignment = xformat("PWD=%s", inside);
    variables_set(variables, assignment);
    free(assignment);
    return inside;
}

// git sets these for its hooks, and for the commands of `rebase --exec` and `bisect run`.
static void forget_repository(void) {
    static const char *const names[] = {
        "GIT_DIR",    "GIT_WORK_TREE",  "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE",
        "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
    for (size_t i = 0; i < COUNT_OF(names); i++) unsetenv(names[i]);
}

static bool look_up(const struct repository *repository, struct revision *revision,
                    struct error *error) {
    revision->source = repository->top;
    if (!text_equal(revision->name, WORKING_TREE)) {
        revision->commit = lookup_revision(repository, revision->name, error);
        return revision->commit != NULL;
    }
    revision->commit = git_commit_of(repository, "HEAD");
    struct buffer changes = {0};
    bool listed =
        git_run(repository,
                (struct git_call){GIT_WORDS("status", "--porcelain", "--untracked-files=normal")},
                &changes, error);
    revision->uncommitted = changes.length > 0;
    buffer_free(&changes);
    return listed;
}

static bool copy(struct revisions *revisions, struct revision *revision, struct error *error) {
    // Under the tree's own name, which some builds take for the project's.
    char *parent = workspace_new_path(&revisions->workspace);
    revision->copy = xformat("%s/%s", parent, basename(revision->source));
    free(parent);
    struct copying copying = {revision->copy, &revision->gaps, error};
    // The user may stand in a folder that git does not track, such as one for building in.
    char *start = revision_path(revision, NULL);
    bool copied =
        (text_equal(revision->name, WORKING_TREE)
             ? copy_working_tree(&revisions->repository, revision->commit, copying)
             : copy_commit(&revisions->repository, revision->commit, copying)) &&
        (start || error_set(error, "the current folder is outside %s", revision->source)) &&
        make_folders(start, error);
    free(start);
    if (!copied) error_prefix(error, "%s: ", revision->name);
    return copied;
}

bool revisions_copy(struct revisions *revisions, struct error *error) {
    interrupt_catch();
    revisions->repository.workspace = &revisions->workspace;
    if (!workspace_open(&revisions->workspace, error) ||
        !repository_find(&revisions->repository, NULL, error))
        return false;
    forget_repository();
    vector_each(revision, &revisions->list)
        if (!look_up(&revisions->repository, revision, error)) return false;
    vector_each(revision, &revisions->list)
        if (!copy(revisions, revision, error)) return false;
    return true;
}

static bool check_built(const struct process *process, const struct revision *revision,
                        const char *build, struct error *error) {
    enum { MOST_QUOTED = 1200 }; // so that the error has room for the very last line
    enum failure_reason reason;
    char *phrase;
    if (!process_failed(process, &reason, &phrase)) return true;
    char *tail = process_last_words(process);
    struct buffer text = {0};
    buffer_printf(&text, "the build of %s failed: `%.200s` %s", revision->name, build, phrase);
    if (revision->gaps.count) buffer_printf(&text, ". In it, %.400s", revision->gaps.items[0]);
    if (tail)
        buffer_printf(&text, ":\n%s",
                      tail + (strlen(tail) > MOST_QUOTED ? strlen(tail) - MOST_QUOTED : 0));
    error_format(error, "%s", text.data);
    buffer_free(&text);
    free(tail);
    free(phrase);
    return false;
}

// Both streams go to one, since some build tools report errors on standard output.
static struct command with_one_stream(const struct command *build) {
    char *start[] = {"sh", "-c", "exec \"$@\" 2>&1", "sh"};
    struct command command = command_of_words(start, COUNT_OF(start));
    vector_each(word, &build->words) string_list_add(&command.words, *word);
    return command;
}

static bool build_one(struct revisions *revisions, const struct revision *revision,
                      struct error *error) {
    char *name = text_printable(revision->name);
    fprintf(stderr, "Building %s (%.10s%s).\n", name,
            revision->commit ? revision->commit : "no commit",
            revision->uncommitted ? ", with changes" : "");
    free(name);
    struct command command = with_one_stream(&revisions->build);
    string_list variables = variables_inherited();
    char *folder = revision_enter(revision, NULL, &variables);
    struct process_setup setup = {
        .command = &command, .variables = &variables, .directory = folder};
    struct process process;
    bool built = process_start(&process, &revisions->workspace, &setup, error) &&
                 process_wait(&process, &revisions->workspace, NULL, error) &&
                 check_built(&process, revision, revisions->build.text, error);
    process_end(&process);
    free(folder);
    string_list_free(&variables);
    command_free(&command);
    return built;
}

bool revisions_build(struct revisions *revisions, struct error *error) {
    vector_each(revision, &revisions->list)
        if (revisions->build.text && !build_one(revisions, revision, error)) return false;
    return true;
}

void revisions_free(struct revisions *revisions) {
    vector_each(revision, &revisions->list) {
        free(revision->name);
        free(revision->commit);
        free(revision->copy);
        string_list_free(&revision->gaps);
    }
    vector_free(&revisions->list);
    command_free(&revisions->build);
    repository_free(&revisions->repository);
    workspace_close(&revisions->workspace);
}

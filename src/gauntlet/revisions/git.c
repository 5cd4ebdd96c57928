#include "revisions/git.h"

#include "base/text.h"
#include "process/process.h"
#include "process/variables.h"

// Each would make git start a program of the user's, or write beside the user's own index.
static const char *const switched_off[] = {
    "core.hooksPath=/dev/null",  "core.fsmonitor=false", "core.splitIndex=false",
    "core.sparseCheckout=false", "index.sparse=false",   "submodule.recurse=false",
};

static struct command command_for_call(const struct repository *repository, struct git_call call) {
    string_list words = {0};
    string_list_add(&words, "git");
    for (size_t i = 0; i < COUNT_OF(switched_off); i++) {
        string_list_add(&words, "-c");
        string_list_add(&words, switched_off[i]);
    }
    if (repository->git_dir) {
        vector_push(&words, xformat("--git-dir=%s", repository->git_dir));
        vector_push(&words, xformat("--work-tree=%s", repository->top));
    }
    for (const char *const *word = call.words; *word; word++) string_list_add(&words, *word);
    struct command command = command_of_words(words.items, words.count);
    string_list_free(&words);
    return command;
}

static bool check_success(const struct process *process, const char *verb, struct error *error) {
    enum failure_reason reason;
    char *phrase;
    if (!process_failed(process, &reason, &phrase)) return true;
    char *words = process_last_words(process);
    error_format(error, "`git %s` %s%s%s", verb, phrase, words ? ":\n" : "", words ? words : "");
    free(words);
    free(phrase);
    return false;
}

bool git_run(const struct repository *repository, struct git_call call, struct buffer *out,
             struct error *error) {
    struct command command = command_for_call(repository, call);
    string_list variables = variables_inherited();
    variables_set(&variables, "GIT_OPTIONAL_LOCKS=0"); // or `status` would refresh the index
    variables_set(&variables, "GIT_TERMINAL_PROMPT=0");
    if (call.index) {
        char *assignment = xformat("GIT_INDEX_FILE=%s", call.index);
        variables_set(&variables, assignment);
        free(assignment);
    }
    struct process_setup setup = {.command = &command,
                                  .variables = &variables,
                                  .directory = call.folder ? call.folder : repository->top,
                                  .input = call.input};
    struct process process;
    bool done = process_start(&process, repository->workspace, &setup, error) &&
                process_wait(&process, repository->workspace, NULL, error) &&
                check_success(&process, call.words[0], error);
    if (done && out) capture_read(&process.out, 0, out);
    process_end(&process);
    string_list_free(&variables);
    command_free(&command);
    return done;
}

static bool read_line(const struct repository *repository, struct git_call call, char **line,
                      struct error *error) {
    struct buffer out = {0};
    bool done = git_run(repository, call, &out, error);
    if (out.length && out.data[out.length - 1] == '\n') buffer_truncate(&out, out.length - 1);
    *line = done ? buffer_take(&out) : NULL;
    return done;
}

char *git_line(const struct repository *repository, struct git_call call) {
    char *line;
    struct error ignored;
    read_line(repository, call, &line, &ignored);
    return line;
}

bool repository_find(struct repository *repository, const char *folder, struct error *error) {
    struct repository any = {.workspace = repository->workspace};
    return read_line(&any, (struct git_call){GIT_WORDS("rev-parse", "--show-toplevel"), folder},
                     &repository->top, error) &&
           read_line(&any, (struct git_call){GIT_WORDS("rev-parse", "--absolute-git-dir"), folder},
                     &repository->git_dir, error);
}

void repository_free(struct repository *repository) {
    string_set(&repository->git_dir, NULL);
    string_set(&repository->top, NULL);
}

// In two steps, since a name such as ":/text" would take the suffix as part of its text.
char *git_commit_of(const struct repository *repository, const char *name) {
    if (strchr("-^", *name)) return NULL;
    char *object =
        git_line(repository, (struct git_call){GIT_WORDS("rev-parse", "--verify", "-q", name)});
    if (!object) return NULL;
    char *peeled = xformat("%s^{commit}", object);
    char *commit =
        git_line(repository, (struct git_call){GIT_WORDS("rev-parse", "--verify", "-q", peeled)});
    free(peeled);
    free(object);
    return commit;
}

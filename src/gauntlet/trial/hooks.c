#include "trial/hooks.h"

static bool check_success(const struct process *process, const char *role, const char *text,
                          struct error *error) {
    if (!process->reported) return error_set(error, "the server ended during %s", role);
    enum failure_reason reason;
    char *phrase;
    if (!process_failed(process, &reason, &phrase)) return true;
    char *words = process_last_words(process);
    error_format(error, "the %s command `%s` %s%s%s", role, text, phrase, words ? ":\n" : "",
                 words ? words : "");
    free(words);
    free(phrase);
    return false;
}

enum hook_outcome hook_run(hook_list *hooks, struct workspace *workspace, const char *role,
                           struct process_setup setup, struct process *server,
                           struct error *error) {
    if (!setup.command || !setup.command->text) return HOOK_DONE;
    setup.linger = true;
    struct process process;
    enum hook_outcome outcome = HOOK_ERROR;
    if (process_start(&process, workspace, &setup, error) &&
        process_wait(&process, workspace, server, error))
        outcome =
            check_success(&process, role, setup.command->text, error) ? HOOK_DONE : HOOK_FAILED;
    else
        error_prefix(error, "%s: ", role);
    if (outcome == HOOK_DONE && process.report.survivors)
        vector_push(hooks, process);
    else
        process_end(&process);
    return outcome;
}

void hooks_end(hook_list *hooks) {
    vector_each(process, hooks) process_end(process);
    vector_free(hooks);
}

#include "process/process.h"

#include "base/text.h"
#include "base/units.h"
#include "process/binary.h"
#include "process/install.h"
#include "process/variables.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HURRIED_STOP_MS = 1000 };

static void arrange_files(posix_spawn_file_actions_t *files, const struct process *process,
                          const struct process_setup *setup, int socket) {
    posix_spawn_file_actions_init(files);
    if (setup->discard_output)
        posix_spawn_file_actions_addopen(files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    else
        posix_spawn_file_actions_adddup2(files, process->out.fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(files, process->err.fd, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(files, socket, LAUNCH_SOCKET);
    if (setup->directory) posix_spawn_file_actions_addchdir_np(files, setup->directory);
    posix_spawn_file_actions_addopen(files, STDIN_FILENO, setup->input ? setup->input : "/dev/null",
                                     O_RDONLY, 0);
}

// In a session of its own, it gets no signal from the terminal: the tool decides how it ends.
static void arrange_signals(posix_spawnattr_t *attributes) {
    sigset_t all, awaited;
    sigfillset(&all);
    sigemptyset(&awaited);
    sigaddset(&awaited, LAUNCH_STOP);
    sigaddset(&awaited, LAUNCH_KILL);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setsigmask(attributes, &awaited);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
}

static bool spawn_launcher(struct process *process, const struct process_setup *setup,
                           const string_list *words, int socket, struct error *error) {
    string_list argv = {0}, escaped = {0};
    vector_push(&argv, install_path(LAUNCHER_PART));
    string_list_add(&argv, process->program);
    vector_each(word, words) string_list_add(&argv, *word);
    vector_push(&argv, NULL);
    vector_each(entry, setup->variables) {
        vector_push(&escaped, xformat("%c%s", LAUNCH_ESCAPE, *entry));
    }
    vector_push(&escaped, NULL);

    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    arrange_files(&files, process, setup, socket);
    arrange_signals(&attributes);
    const char *launcher = argv.items[0];
    int code =
        posix_spawn(&process->launcher, launcher, &files, &attributes, argv.items, escaped.items);
    if (code && access(launcher, X_OK) != 0)
        error_format(error, "%s is missing; build or install Gauntlet again", launcher);
    else if (code && setup->directory && access(setup->directory, X_OK) != 0)
        error_format(error, "cannot start %s in the folder %s: %s", words->items[0],
                     setup->directory, strerror(code));
    else if (code && setup->input)
        error_format(error, "cannot start %s with the input %s: %s", words->items[0], setup->input,
                     strerror(code));
    else if (code)
        error_format(error, "cannot start %s: %s", words->items[0], strerror(code));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    string_list_free(&argv);
    string_list_free(&escaped);
    return code == 0;
}

static bool launch(struct process *process, const struct process_setup *setup,
                   const string_list *words, struct error *error) {
    struct launch_request request = {.timeout = setup->timeout,
                                     .linger = setup->linger,
                                     .held = setup->held,
                                     .keep_tail = setup->keep_tail,
                                     .await_all = setup->await_all,
                                     .discard_output = setup->discard_output};
    if (setup->cpus) request.cpus = *setup->cpus;
    if (setup->cgroup)
        snprintf(request.cgroup, sizeof request.cgroup, "%s/cgroup.procs", setup->cgroup);
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_set(error, "cannot make a socket: %s", strerror(errno));
    send(sockets[0], &request, sizeof request, MSG_NOSIGNAL);
    bool spawned = spawn_launcher(process, setup, words, sockets[1], error);
    close(sockets[1]);
    process->socket = sockets[0];
    if (!spawned) {
        close(sockets[0]);
        process->launcher = 0;
    }
    return spawned;
}

bool process_start(struct process *process, struct workspace *workspace,
                   const struct process_setup *setup, struct error *error) {
    *process = (struct process){0};
    string_list words = command_expand(setup->command, &setup->placeholders);
    process->program = program_find(words.items[0], variables_get(setup->variables, "PATH"));
    if (!process->program) program_not_found(words.items[0], error);
    bool started = process->program && capture_open(&process->out, workspace, error) &&
                   capture_open(&process->err, workspace, error) &&
                   launch(process, setup, &words, error);
    string_list_free(&words);
    return started;
}

void process_give_turn(struct process *process, struct launch_turn turn) {
    process->held = false;
    send(process->socket, &turn, sizeof turn, MSG_NOSIGNAL);
}

static void await_report(struct process *process, double seconds) {
    struct timespec patience = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    if (ppoll(&(struct pollfd){.fd = process->socket, .events = POLLIN}, 1, &patience, NULL) <= 0)
        return;
    // A launcher that says nothing has been killed.
    if (recv(process->socket, &process->report, sizeof process->report, 0) !=
        sizeof process->report)
        process->report = (struct launch_report){.status = W_EXITCODE(0, SIGKILL)};
    process->held = process->report.held;
    process->reported = !process->held;
}

static bool has_ended(const struct process *process) {
    return process->reported || !process->launcher;
}

bool process_poll(struct process *process, int milliseconds) {
    if (!has_ended(process)) await_report(process, milliseconds / 1e3);
    return has_ended(process);
}

static const char *exec_advice(const char *program, int code) {
    if (code == ENOENT && access(program, F_OK) == 0) return "its interpreter is missing";
    if (code == EACCES) return "it must be a file that you may execute";
    if (code != ENOEXEC) return "check its path";
    return binary_inspect(program).is_elf ? "it is not a program for this architecture"
                                          : "a script needs a first line such as #!/bin/sh";
}

bool process_check_started(const struct process *process, struct error *error) {
    const char *program = process->program;
    int code = process->report.error;
    if (process->report.output_error)
        return error_set(error,
                         "cannot keep what %s printed: %s; set TMPDIR to a folder with more room, "
                         "or use --discard-output",
                         program, strerror(process->report.output_error));
    if (!code) return true;
    switch (process->report.failed_step) {
    case LAUNCH_CGROUP:
        return error_set(error,
                         "cannot move %s into its cgroup: %s; gauntlet itself must run in a cgroup "
                         "that was delegated together with the one that --cgroup names",
                         program, strerror(code));
    case LAUNCH_PIN:
        return error_set(error, "cannot keep %s on those CPUs: %s", program, strerror(code));
    case LAUNCH_EXEC:
        return error_set(error, "cannot start %s: %s; %s", program, strerror(code),
                         exec_advice(program, code));
    default:
        return error_set(error, "cannot start %s: %s", program, strerror(code));
    }
}

bool process_wait(struct process *process, struct workspace *workspace, struct process *companion,
                  struct error *error) {
    while (!workspace_interrupted(workspace) && !has_ended(process) && !process->held) {
        await_report(process, workspace_tend(workspace));
        if (companion && !has_ended(process) && process_poll(companion, 0)) return true;
    }
    if (workspace_interrupted(workspace)) return error_set(error, "interrupted");
    return process_check_started(process, error);
}

bool process_failed(const struct process *process, enum failure_reason *reason, char **phrase) {
    int status = process->report.status;
    if (process->report.flooded) {
        *reason = FAILURE_OUTPUT;
        *phrase = xformat("printed more than %s; --discard-output allows that",
                          format_size(LAUNCH_OUTPUT_LIMIT).text);
    } else if (process->report.timed_out) {
        *reason = FAILURE_TIMEOUT;
        *phrase = xformat("timed out after %s", format_time(process->report.wall).text);
    } else if (WIFSIGNALED(status)) {
        *reason = FAILURE_SIGNAL;
        *phrase =
            xformat("was killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    } else if (WEXITSTATUS(status)) {
        *reason = FAILURE_EXIT;
        *phrase = xformat("exited with status %d", WEXITSTATUS(status));
    } else {
        return false;
    }
    return true;
}

char *process_last_words(const struct process *process) {
    char *tail = capture_tail(&process->err);
    return tail ? tail : capture_tail(&process->out);
}

void process_stop(struct process *process, struct workspace *workspace) {
    if (process_poll(process, 0)) return;
    kill(process->launcher, LAUNCH_STOP);
    // Even after an interrupt it gets a moment, to remove its sockets and locks.
    struct error ignored;
    if (!process_wait(process, workspace, NULL, &ignored)) process_poll(process, HURRIED_STOP_MS);
}

void process_end(struct process *process) {
    if (process->launcher) {
        kill(process->launcher, LAUNCH_KILL);
        while (waitpid(process->launcher, NULL, 0) < 0 && errno == EINTR) continue;
        close(process->socket);
    }
    capture_close(&process->out);
    capture_close(&process->err);
    free(process->program);
    *process = (struct process){0};
}

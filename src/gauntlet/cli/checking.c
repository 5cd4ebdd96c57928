#include "cli/checking.h"

#include "check/protocol.h"
#include "cli/check_reports.h"
#include "process/variables.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// How long a report may wait to be printed.
enum { POLL_NANOSECONDS = 20 * 1000 * 1000 };

// A file, not a pipe: it reaches processes that have closed their descriptors, and blocks none.
static int open_collector(char **path, struct error *error) {
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder) folder = "/tmp";
    char *absolute = realpath(folder, NULL);
    *path = xformat("%s/gauntlet-check-XXXXXX", absolute ? absolute : folder);
    free(absolute);
    int fd = mkostemp(*path, O_CLOEXEC);
    if (fd < 0)
        error_format(error, "cannot make a file in %s: %s; set TMPDIR to a writable folder", folder,
                     strerror(errno));
    return fd;
}

// SIGPIPE is among them so that a closed stderr cannot end the tool before the program.
static sigset_t awaited_signals(void) {
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) sigaddset(&set, numbers[i]);
    return set;
}

// A terminal's signals go to the whole group, and so have reached the program already.
static void pass_on(const siginfo_t *signal, pid_t child) {
    bool is_from_a_process = signal->si_code == SI_USER || signal->si_code == SI_QUEUE;
    if (is_from_a_process && signal->si_pid != child && signal->si_pid != getpid())
        kill(child, signal->si_signo);
}

static int print_until_end(pid_t child, int collector, struct check_reports *reports) {
    sigset_t awaited = awaited_signals();
    int ending = 0;
    while (waitpid(child, &ending, WNOHANG) == 0) {
        check_reports_print(reports, collector);
        siginfo_t signal;
        if (sigtimedwait(&awaited, &signal, &(struct timespec){.tv_nsec = POLL_NANOSECONDS}) > 0)
            pass_on(&signal, child);
    }
    return ending;
}

static void die_of(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); // the program's core file is the one to keep
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
}

static int watch(pid_t child, int collector, const char *path) {
    struct check_reports reports = {0};
    int ending = print_until_end(child, collector, &reports);
    // Processes that outlive the program now report on their own stderr.
    unlink(path);
    check_reports_print(&reports, collector);
    size_t count = reports.count;
    check_reports_free(&reports);
    if (count)
        fprintf(stderr, "gauntlet: the checker found %zu problem%s\n", count, count > 1 ? "s" : "");
    if (WIFSIGNALED(ending)) {
        die_of(WTERMSIG(ending));
        return 128 + WTERMSIG(ending);
    }
    return WEXITSTATUS(ending) || !count ? WEXITSTATUS(ending) : CHECK_FAILED_STATUS;
}

// The child gets the signal mask and dispositions that the tool was given.
static pid_t fork_with_signals_held(void) {
    sigset_t awaited = awaited_signals(), mask;
    struct sigaction on_child;
    sigprocmask(SIG_BLOCK, &awaited, &mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    pid_t child = fork();
    if (child != 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL); // the one signal that the tool cannot pass on
    sigaction(SIGCHLD, &on_child, NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return 0;
}

bool checking_fork(string_list *variables, int *status, struct error *error) {
    char *path;
    int collector = open_collector(&path, error);
    pid_t child = collector < 0 ? -1 : fork_with_signals_held();
    *status = STATUS_FAILED;
    if (child == 0) {
        char *assignment = xformat(CHECK_COLLECTOR_VARIABLE "=%s", path);
        variables_set(variables, assignment);
        free(assignment);
    } else if (child > 0) {
        *status = watch(child, collector, path);
    } else if (collector >= 0) {
        error_format(error, "cannot start a process: %s", strerror(errno));
        unlink(path);
    }
    if (collector >= 0) close(collector);
    free(path);
    return child == 0;
}

#include "process/launcher/reaper.h"

#include "process/process_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STOP_SECONDS = 5, CHILD_STACK_BYTES = 32768 };
enum { OUT_PIPE_BYTES = 1 << 20, ERR_PIPE_BYTES = 1 << 18 };

// Shared with the child, which fills in the last three before it executes the command.
struct birth {
    const struct reaper *reaper;
    double start;
    int error;
    enum launch_step step;
};

double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool fail_to_start(struct reaper *reaper) {
    reaper->report.error = errno;
    reaper->report.failed_step = LAUNCH_FORK;
    return false;
}

bool reaper_open(struct reaper *reaper, const sigset_t *awaited) {
    struct relay *out = &reaper->relays[0], *err = &reaper->relays[1];
    *out = *err = (struct relay){.source = -1, .sink = -1};
    reaper->signals = signalfd(-1, awaited, SFD_CLOEXEC | SFD_NONBLOCK);
    return (reaper->signals >= 0 && relay_open(err, STDERR_FILENO, ERR_PIPE_BYTES) &&
            (reaper->request->discard_output || relay_open(out, STDOUT_FILENO, OUT_PIPE_BYTES))) ||
           fail_to_start(reaper);
}

static bool join_cgroup(const char *procs) {
    int fd = open(procs, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write(fd, "0", 1) == 1;
}

static int become_command(void *context) {
    struct birth *birth = context;
    const struct launch_request *request = birth->reaper->request;
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    // Should the reaper itself be killed, a stopped command would otherwise stay so for ever.
    if (request->held) prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const struct relay *relay = birth->reaper->relays; relay < birth->reaper->relays + STREAMS;
         relay++)
        if (relay->sink >= 0) dup2(relay->sink, relay->file);
    if (request->cgroup[0] && !join_cgroup(request->cgroup)) {
        birth->step = LAUNCH_CGROUP;
    } else if (CPU_COUNT(&request->cpus) &&
               sched_setaffinity(0, sizeof request->cpus, &request->cpus) != 0) {
        birth->step = LAUNCH_PIN;
    } else {
        sigprocmask(SIG_SETMASK, &none, NULL);
        birth->step = LAUNCH_EXEC;
        // The clock starts here, so that the fork and the above are no part of the time.
        birth->start = monotonic_seconds();
        execve(birth->reaper->argv[0], birth->reaper->argv + 1, environ);
    }
    birth->error = errno;
    _exit(127);
}

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void add_usage(struct launch_report *report, const struct rusage *usage) {
    report->user += seconds(usage->ru_utime);
    report->system += seconds(usage->ru_stime);
    report->minor_faults += (double)usage->ru_minflt;
    report->major_faults += (double)usage->ru_majflt;
    double peak = (double)usage->ru_maxrss * 1024;
    if (peak > report->peak_rss) report->peak_rss = peak;
}

static void reap(struct reaper *reaper) {
    for (;;) {
        int status;
        struct rusage usage;
        pid_t ended = wait4(-1, &status, WNOHANG | __WALL, &usage);
        reaper->has_children = ended >= 0;
        if (ended <= 0) return;
        if (ended == reaper->command) {
            reaper->ended_at = monotonic_seconds();
            reaper->report.status = status;
            reaper->command = 0;
        }
        add_usage(&reaper->report, &usage);
    }
}

static void signal_command(const struct reaper *reaper, int number) {
    if (!reaper->command) return;
    // The command may have left its group.
    if (kill(-reaper->command, number) != 0 || number == SIGKILL) kill(reaper->command, number);
}

static void take_signals(struct reaper *reaper) {
    struct signalfd_siginfo signals[4];
    ssize_t count = read(reaper->signals, signals, sizeof signals) / (ssize_t)sizeof *signals;
    for (ssize_t i = 0; i < count; i++) {
        if (signals[i].ssi_signo == LAUNCH_KILL) {
            reaper->killing = true;
            signal_command(reaper, SIGKILL);
        } else if (signals[i].ssi_signo == LAUNCH_STOP) {
            reaper->stopping = true;
            reaper->kill_at = monotonic_seconds() + STOP_SECONDS;
            signal_command(reaper, SIGTERM);
        }
    }
    reap(reaper);
}

double reaper_start(struct reaper *reaper) {
    // As with vfork, the child borrows our memory: it would spend its time unmapping a copy.
    static _Alignas(16) char stack[CHILD_STACK_BYTES];
    struct birth birth = {.reaper = reaper};
    pid_t pid =
        clone(become_command, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &birth);
    if (pid < 0) {
        fail_to_start(reaper);
        return 0;
    }
    reaper->command = pid;
    reaper->report.error = birth.error;
    reaper->report.failed_step = birth.step;
    for (int i = 0; i < STREAMS; i++) {
        reaper->relays[i].keeps_tail = reaper->request->keep_tail;
        relay_start(&reaper->relays[i], birth.start);
    }
    // Once now, so that faulting in this code does not delay the reading of the clock at the end.
    take_signals(reaper);
    return birth.start;
}

// 0 stands for never.
static double earlier(double a, double b) {
    return a && (!b || a < b) ? a : b;
}

static void enforce_limits(struct reaper *reaper, double now) {
    if (!reaper->command) return;
    if (reaper->kill_at && now >= reaper->kill_at) {
        reaper->kill_at = 0;
        reaper->report.timed_out = !reaper->stopping;
        signal_command(reaper, SIGKILL);
    }
    if (reaper->relays[0].total + reaper->relays[1].total > LAUNCH_OUTPUT_LIMIT) {
        reaper->report.flooded = true;
        signal_command(reaper, SIGKILL);
    }
}

bool reaper_attend(struct reaper *reaper, double deadline, int fd) {
    enum { SIGNALS = STREAMS, OTHER, WATCHED };
    struct pollfd watched[WATCHED] = {
        [SIGNALS] = {reaper->signals, POLLIN, 0}, [OTHER] = {fd, POLLIN, 0}};
    double now = monotonic_seconds();
    if (reaper->command) deadline = earlier(deadline, reaper->kill_at);
    for (int i = 0; i < STREAMS; i++) {
        const struct relay *relay = &reaper->relays[i];
        bool naps = relay->wake_at > now;
        watched[i] = (struct pollfd){naps ? -1 : relay->source, POLLIN, 0};
        if (naps) deadline = earlier(deadline, relay->wake_at);
    }
    double wait = deadline > now ? deadline - now : 0;
    struct timespec patience = {(time_t)wait, (long)((wait - (double)(time_t)wait) * 1e9)};
    ppoll(watched, WATCHED, deadline ? &patience : NULL, NULL);

    if (watched[SIGNALS].revents) take_signals(reaper);
    now = monotonic_seconds();
    for (int i = 0; i < STREAMS; i++)
        if (watched[i].revents) relay_step(&reaper->relays[i], now);
    enforce_limits(reaper, now);
    return watched[OTHER].revents != 0;
}

// Goes round again for those forked meanwhile, or missed.
void reaper_kill_all(struct reaper *reaper) {
    enum { MOST_VAIN_TRIES = 20 };
    reap(reaper);
    for (int vain = 0; reaper->has_children && vain < MOST_VAIN_TRIES; reap(reaper)) {
        size_t count;
        struct process_info *tree = process_tree(getpid(), &count);
        bool progress = false;
        for (size_t i = 0; i < count; i++)
            progress |= !tree[i].ended && kill(tree[i].pid, SIGKILL) == 0;
        free(tree);
        vain += !progress;
        usleep(500);
    }
}

void reaper_flush(struct reaper *reaper) {
    for (struct relay *relay = reaper->relays; relay < reaper->relays + STREAMS; relay++) {
        relay_flush(relay);
        if (relay->error) reaper->report.output_error = relay->error;
    }
}

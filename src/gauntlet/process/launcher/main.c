// gauntlet-launch: starts one command, times it, and ends whatever it leaves behind.
//
// The kernel starts a child's peak memory at what it inherited, so commands start from this
// process and not from the tool. It is a subreaper: even a daemon stays its descendant.
#include "process/launch_protocol.h"
#include "process/process_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STOP_SECONDS = 5, SURVIVOR_GRACE_MS = 50, LINGER_POLL_US = 100000 };
enum { CHILD_STACK_BYTES = 32768 };

// Shared with the child, which fills in the last three before it executes the command.
struct birth {
    const struct launch_request *request;
    char **argv;
    struct timespec start;
    int error;
    enum launch_step step;
};

static volatile sig_atomic_t command_pid, timed_out, stopping, killing;

static void signal_command(int number) {
    if (!command_pid) return;
    // The command may have left its group.
    if (kill(-command_pid, number) != 0 || number == SIGKILL) kill(command_pid, number);
}

static void on_signal(int number) {
    int saved_errno = errno;
    if (number == LAUNCH_STOP) {
        stopping = 1;
        signal_command(SIGTERM);
        alarm(STOP_SECONDS);
    } else {
        if (number == LAUNCH_KILL) killing = 1;
        if (number == SIGALRM && command_pid && !stopping) timed_out = 1;
        signal_command(SIGKILL);
    }
    errno = saved_errno;
}

static bool join_cgroup(const char *procs) {
    int fd = open(procs, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write(fd, "0", 1) == 1;
}

static int become_command(void *context) {
    struct birth *birth = context;
    const struct launch_request *request = birth->request;
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    if (request->cgroup[0] && !join_cgroup(request->cgroup)) {
        birth->step = LAUNCH_CGROUP;
    } else if (CPU_COUNT(&request->cpus) &&
               sched_setaffinity(0, sizeof request->cpus, &request->cpus) != 0) {
        birth->step = LAUNCH_PIN;
    } else {
        sigprocmask(SIG_SETMASK, &none, NULL);
        birth->step = LAUNCH_EXEC;
        // The clock starts here, so that the fork and the above are no part of the time.
        clock_gettime(CLOCK_MONOTONIC, &birth->start);
        execve(birth->argv[0], birth->argv + 1, environ);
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

static void set_timer(double timeout) {
    long long microseconds = timeout > 0 ? (long long)(timeout * 1e6) + 1 : 0;
    struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

static void await_command(const struct birth *birth, struct launch_report *report) {
    struct timespec end = {0};
    for (pid_t ended = 0; ended != command_pid;) {
        struct rusage usage;
        ended = wait4(-1, &report->status, 0, &usage);
        clock_gettime(CLOCK_MONOTONIC, &end);
        if (ended > 0) add_usage(report, &usage);
    }
    command_pid = 0;
    report->wall = (double)(end.tv_sec - birth->start.tv_sec) +
                   (double)(end.tv_nsec - birth->start.tv_nsec) / 1e9;
    report->timed_out = timed_out;
    report->error = birth->error;
    report->failed_step = birth->step;
}

static void run_command(const struct launch_request *request, char **argv, const sigset_t *handled,
                        struct launch_report *report) {
    // As with vfork, the child borrows our memory: it would spend its time unmapping a copy.
    static _Alignas(16) char stack[CHILD_STACK_BYTES];
    struct birth birth = {.request = request, .argv = argv};
    pid_t pid =
        clone(become_command, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &birth);
    if (pid < 0) {
        report->error = errno;
        report->failed_step = LAUNCH_FORK;
        return;
    }
    command_pid = pid;
    set_timer(request->timeout);
    sigprocmask(SIG_UNBLOCK, handled, NULL);
    await_command(&birth, report);
}

static bool has_children(void) {
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0) continue;
    return ended == 0;
}

// The other end of a pipeline may need a moment more than the command, and is no survivor.
static void count_survivors(struct launch_report *report) {
    for (int waited = 0; waited < SURVIVOR_GRACE_MS && !killing && has_children(); waited++)
        usleep(1000);
    if (!has_children()) return;
    size_t count;
    struct process_info *tree = process_tree(getpid(), &count);
    report->survivors = (int)count;
    if (count) memcpy(report->survivor, tree[0].name, sizeof report->survivor);
    free(tree);
}

// Goes round again for those forked meanwhile, and gives up on those that it may not signal.
static void kill_descendants(void) {
    for (bool progress = true; progress && has_children(); usleep(500)) {
        size_t count;
        struct process_info *tree = process_tree(getpid(), &count);
        progress = false;
        for (size_t i = 0; i < count; i++) progress |= kill(tree[i].pid, SIGKILL) == 0;
        free(tree);
    }
    has_children();
}

static void handle_signals(sigset_t *handled) {
    static const int numbers[] = {LAUNCH_STOP, LAUNCH_KILL, SIGALRM};
    sigemptyset(handled);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        sigaddset(handled, numbers[i]);
        sigprocmask(SIG_BLOCK, handled, NULL);
        sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    }
}

// Returns in a child, while this process stays to pass signals on. A fork leaves behind the pages
// of code that starting up touched, which are most of our memory.
static void shed_memory(sigset_t awaited) {
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    pid_t parent = getpid(), child = fork();
    if (child < 0) _exit(1);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, LAUNCH_KILL);
        if (getppid() != parent) _exit(1);
        return;
    }
    close(LAUNCH_SOCKET);
    while (waitpid(child, NULL, WNOHANG) == 0) {
        int number = sigwaitinfo(&awaited, NULL);
        if (number > 0 && number != SIGCHLD) kill(child, number);
    }
    _exit(0);
}

// A tool that died before we asked to be told of it has at least closed the socket.
static bool receive_request(struct launch_request *request) {
    return recv(LAUNCH_SOCKET, request, sizeof *request, 0) == sizeof *request &&
           poll(&(struct pollfd){.fd = LAUNCH_SOCKET}, 1, 0) == 0;
}

int main(int argc, char **argv) {
    // Without arguments it is the empty program on which the tool tries an allocator.
    if (argc < 3) return 0;

    sigset_t handled;
    handle_signals(&handled);
    prctl(PR_SET_PDEATHSIG, LAUNCH_KILL);
    static struct launch_request request;
    if (!receive_request(&request)) return 1;
    fcntl(LAUNCH_SOCKET, F_SETFD, FD_CLOEXEC);
    for (char **entry = environ; *entry; entry++) *entry += **entry == LAUNCH_ESCAPE;

    shed_memory(handled);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct launch_report report = {0};
    run_command(&request, argv + 1, &handled, &report);
    count_survivors(&report);
    if (!request.linger) kill_descendants();
    if (send(LAUNCH_SOCKET, &report, sizeof report, MSG_NOSIGNAL) < 0) killing = 1;
    while (request.linger && !killing && has_children()) usleep(LINGER_POLL_US);
    kill_descendants();
    return 0;
}

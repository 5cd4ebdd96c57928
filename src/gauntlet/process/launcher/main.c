// gauntlet-launch: starts one command, times it, and ends whatever it leaves behind.
//
// The kernel starts a child's peak memory at what it inherited, so commands start from this
// process and not from the tool. It also ends each of the command's turns itself, so that the time
// is right even while the tool is suspended.
#include "process/launcher/freezer.h"
#include "process/launcher/reaper.h"
#include "process/process_tree.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SURVIVOR_GRACE 0.05
#define SURVIVOR_PATIENCE 3.0
#define FREEZE_POLL 0.0001
#define FREEZE_PATIENCE 2.0

static void send_report(struct reaper *reaper, bool held) {
    reaper->report.held = held;
    if (send(LAUNCH_SOCKET, &reaper->report, sizeof reaper->report, MSG_NOSIGNAL) < 0)
        reaper->killing = true;
}

static bool await_turn(struct reaper *reaper, struct launch_turn *turn) {
    send_report(reaper, true);
    while (!reaper->killing && !reaper_attend(reaper, 0, LAUNCH_SOCKET)) continue;
    return !reaper->killing && recv(LAUNCH_SOCKET, turn, sizeof *turn, 0) == sizeof *turn;
}

// Returns when the last process came to rest. Until then it works, as in a long munmap.
static double freeze(struct reaper *reaper, struct freezer *freezer) {
    double now = monotonic_seconds(), limit = now + FREEZE_PATIENCE;
    while (reaper->command && !freezer_stop(freezer) && now < limit) {
        reaper_attend(reaper, monotonic_seconds() + FREEZE_POLL, -1);
        now = monotonic_seconds();
    }
    reaper->report.unstoppable = freezer->refused;
    reaper->report.cpu = freezer->busy ? freezer->cpu : NO_CPU;
    return now;
}

static void run_command(struct reaper *reaper) {
    const struct launch_request *request = reaper->request;
    struct launch_report *report = &reaper->report;
    struct freezer freezer = {0};
    struct launch_turn turn = {0};
    for (bool started = false; !started || reaper->command; started = true) {
        if (request->held && !await_turn(reaper, &turn)) break;
        if (started) freezer_make_way(turn.cpu); // any sooner, the command would inherit it
        double began = started ? monotonic_seconds() : reaper_start(reaper);
        freezer_continue(&freezer, turn.cpu);
        if (request->timeout) reaper->kill_at = began + request->timeout - report->wall;
        double end = turn.seconds ? began + turn.seconds : 0;
        while (reaper->command && (!end || monotonic_seconds() < end))
            reaper_attend(reaper, end, -1);
        end = freeze(reaper, &freezer);
        if (!reaper->command) end = reaper->ended_at;
        if (end > began) report->wall += end - began;
        reaper->kill_at = 0;
    }
    freezer_continue(&freezer, NO_CPU);
    free(freezer.stopped);
}

// For a command that has become a daemon. Like the command, it is asked to end before it is killed.
static void await_descendants(struct reaper *reaper) {
    while (reaper->has_children && !reaper->killing && !reaper->stopping)
        reaper_attend(reaper, 0, -1);
    size_t count;
    struct process_info *tree = process_tree(getpid(), &count);
    for (size_t i = 0; i < count; i++) kill(tree[i].pid, SIGTERM);
    free(tree);
    while (reaper->has_children && !reaper->killing && monotonic_seconds() < reaper->kill_at)
        reaper_attend(reaper, reaper->kill_at, -1);
}

// The other end of a pipeline may need a moment more than the command, and is no survivor.
static void count_survivors(struct reaper *reaper) {
    double end = monotonic_seconds() + SURVIVOR_GRACE;
    while (reaper->has_children && !reaper->killing && monotonic_seconds() < end)
        reaper_attend(reaper, end, -1);
    if (!reaper->has_children) return;
    size_t count;
    struct process_info *tree = process_tree(getpid(), &count);
    for (size_t i = 0; i < count; i++)
        if (!tree[i].ended && reaper->report.survivors++ == 0)
            memcpy(reaper->report.survivor, tree[i].name, sizeof reaper->report.survivor);
    free(tree);
}

static bool any_runnable(void) {
    size_t count;
    struct process_info *tree = process_tree(getpid(), &count);
    bool runnable = false;
    for (size_t i = 0; i < count && !runnable; i++) runnable = process_is_runnable(&tree[i]);
    free(tree);
    return runnable;
}

// Work that the command handed to the background is still its work, and counts in its CPU time.
static void let_survivors_finish(struct reaper *reaper) {
    if (!reaper->report.survivors || reaper->report.status || reaper->stopping) return;
    double limit = monotonic_seconds() + SURVIVOR_PATIENCE;
    while (!reaper->killing && monotonic_seconds() < limit && any_runnable())
        reaper_attend(reaper, monotonic_seconds() + SURVIVOR_GRACE, -1);
}

// Returns in a child, while this process stays to pass signals on. A fork leaves behind the pages
// of code that starting up touched, which are most of our memory.
static void shed_memory(const sigset_t *awaited) {
    pid_t parent = getpid(), child = fork();
    if (child < 0) _exit(1);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, LAUNCH_KILL);
        if (getppid() != parent) _exit(1);
        return;
    }

    close(LAUNCH_SOCKET);
    while (waitpid(child, NULL, WNOHANG) == 0) {
        int number = sigwaitinfo(awaited, NULL);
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

    static const int numbers[] = {LAUNCH_STOP, LAUNCH_KILL, SIGCHLD, SIGXFSZ};
    sigset_t awaited;
    sigemptyset(&awaited);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) sigaddset(&awaited, numbers[i]);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    prctl(PR_SET_PDEATHSIG, LAUNCH_KILL);
    static struct launch_request request;
    if (!receive_request(&request)) return 1;
    fcntl(LAUNCH_SOCKET, F_SETFD, FD_CLOEXEC);
    for (char **entry = environ; *entry; entry++) *entry += **entry == LAUNCH_ESCAPE;

    shed_memory(&awaited);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct reaper reaper = {.request = &request, .argv = argv + 1, .report.reaper = getpid()};
    if (reaper_open(&reaper, &awaited)) run_command(&reaper);
    if (request.await_all && !reaper.report.status) await_descendants(&reaper);
    count_survivors(&reaper);
    if (!request.linger) {
        let_survivors_finish(&reaper);
        reaper_kill_all(&reaper);
    }
    reaper_flush(&reaper);
    send_report(&reaper, false);
    while (request.linger && !reaper.killing && reaper.has_children) reaper_attend(&reaper, 0, -1);
    reaper_kill_all(&reaper);
    return 0;
}

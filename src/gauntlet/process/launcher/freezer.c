#include "process/launcher/freezer.h"

#include "process/process_tree.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static bool has_stopped(const struct freezer *freezer, pid_t pid) {
    for (size_t i = 0; i < freezer->count; i++)
        if (freezer->stopped[i] == pid) return true;
    return false;
}

bool freezer_stop(struct freezer *freezer) {
    size_t count;
    struct process_info *tree = process_tree(getpid(), &count);
    pid_t *grown = realloc(freezer->stopped, (freezer->count + count + 1) * sizeof *grown);
    if (grown) freezer->stopped = grown;
    freezer->refused |= !grown;
    bool at_rest = true;
    for (const struct process_info *each = tree; grown && each < tree + count; each++) {
        if (each->ended) continue;
        if (has_stopped(freezer, each->pid)) {
            at_rest = at_rest && !process_is_runnable(each);
        } else if (each->state != 'T') {
            bool signalled = kill(each->pid, SIGSTOP) == 0;
            if (signalled) freezer->stopped[freezer->count++] = each->pid;
            if (signalled && !freezer->busy && each->state == 'R') {
                freezer->busy = each->pid;
                freezer->cpu = each->cpu;
            }
            freezer->refused |= !signalled && errno == EPERM;
            at_rest = false;
        }
    }
    free(tree);
    return at_rest || freezer->refused;
}

void freezer_make_way(int cpu) {
    cpu_set_t others; // our parent still has all that we started with
    if (cpu < 0 || sched_getaffinity(getppid(), sizeof others, &others) != 0) return;
    CPU_CLR(cpu, &others);
    sched_setaffinity(0, sizeof others, &others);
}

// The kernel chooses a processor inside kill(), and the process has its own set back before it has
// woken. From there on the scheduler may move it, as in an ordinary run.
static void continue_on(pid_t pid, int cpu) {
    cpu_set_t own, only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    bool steered = sched_getcpu() != cpu && sched_getaffinity(pid, sizeof own, &own) == 0 &&
                   CPU_ISSET(cpu, &own) && sched_setaffinity(pid, sizeof only, &only) == 0;
    kill(pid, SIGCONT);
    if (steered) sched_setaffinity(pid, sizeof own, &own);
}

void freezer_continue(struct freezer *freezer, int cpu) {
    // Children first, so that no parent wakes to find one stopped.
    while (freezer->count) {
        pid_t pid = freezer->stopped[--freezer->count];
        if (pid == freezer->busy && cpu >= 0)
            continue_on(pid, cpu);
        else
            kill(pid, SIGCONT);
    }
    freezer->busy = 0;
}

#include "process/launcher/freezer.h"

#include "process/process_tree.h"

#include <errno.h>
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
            freezer->refused |= !signalled && errno == EPERM;
            at_rest = false;
        }
    }
    free(tree);
    return at_rest || freezer->refused;
}

void freezer_continue(struct freezer *freezer) {
    // Children first, so that no parent wakes to find one stopped.
    while (freezer->count) kill(freezer->stopped[--freezer->count], SIGCONT);
}

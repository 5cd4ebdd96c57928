// The living descendants of a process, from /proc. Also part of the launcher, so it uses libc
// alone.
#pragma once

#include <stddef.h>
#include <sys/types.h>

struct process_info {
    pid_t pid, parent;
    char name[16];
    double user, system;             // seconds, in whole clock ticks
    double child_user, child_system; // likewise, of the children that it has waited for
};

// Returns an array to free, parents before their children. Zombies are left out.
struct process_info *process_tree(pid_t root, size_t *count);

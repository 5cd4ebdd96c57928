#include "process/process_tree.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Fields of /proc/PID/stat, numbered as in proc(5).
enum { PARENT = 4, USER = 14, SYSTEM, CHILD_USER, CHILD_SYSTEM, THREADS = 20 };

static bool read_process(pid_t pid, struct process_info *process) {
    char path[64], line[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);

    // The name may hold spaces and brackets, so it ends at the last bracket.
    char *name = strchr(line, '('), *name_end = strrchr(line, ')');
    if (!name || !name_end || strlen(name_end) < strlen(") S ")) return false;
    double fields[THREADS + 1];
    char *next = name_end + strlen(") S");
    for (int i = PARENT; i <= THREADS; i++) fields[i] = (double)strtoll(next, &next, 10);
    // A process whose first thread has ended shows as a zombie while the others still run.
    if (name_end[2] == 'Z' && fields[THREADS] <= 1) return false;

    double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
    *process = (struct process_info){.pid = pid,
                                     .parent = (pid_t)fields[PARENT],
                                     .user = fields[USER] * tick,
                                     .system = fields[SYSTEM] * tick,
                                     .child_user = fields[CHILD_USER] * tick,
                                     .child_system = fields[CHILD_SYSTEM] * tick};
    snprintf(process->name, sizeof process->name, "%.*s", (int)(name_end - name - 1), name + 1);
    return true;
}

static struct process_info *all_processes(size_t *count) {
    struct process_info *all = NULL;
    size_t capacity = 0;
    *count = 0;
    DIR *folder = opendir("/proc");
    if (!folder) return NULL;
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (*count == capacity) {
            capacity = capacity * 2 + 256;
            struct process_info *grown = realloc(all, capacity * sizeof *all);
            if (!grown) break;
            all = grown;
        }
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && read_process(pid, &all[*count])) ++*count;
    }
    closedir(folder);
    return all;
}

struct process_info *process_tree(pid_t root, size_t *count) {
    size_t total, found = 0;
    struct process_info *all = all_processes(&total);
    // Breadth first: all[0, found) are descendants, and those before `visited` have been asked.
    for (size_t visited = 0; visited <= found; visited++) {
        pid_t parent = visited ? all[visited - 1].pid : root;
        for (size_t i = found; i < total; i++) {
            if (all[i].parent != parent) continue;
            struct process_info child = all[i];
            all[i] = all[found];
            all[found++] = child;
        }
    }
    *count = found;
    return all;
}

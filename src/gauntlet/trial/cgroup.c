#include "trial/cgroup.h"

#include "base/text.h"
#include "process/kernel_file.h"
#include "process/process.h"
#include "process/variables.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <math.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

// Holds the tool's process id once it has started itself again in a scope of its own.
#define SCOPE_VARIABLE "GAUNTLET_SCOPE"

static const char how_to_get_one[] =
    "A limit needs cgroup v2 with the memory controller: run where `systemd-run --user --scope` "
    "works, or pass --cgroup DIR, an empty group that you may write. As root, make one with\n"
    "    echo +memory > /sys/fs/cgroup/cgroup.subtree_control; mkdir /sys/fs/cgroup/gauntlet";

static bool lists_memory(const char *folder, const char *name) {
    char *list = kernel_file_text(folder, name, "");
    bool found = false;
    for (char *rest = list, *word; (word = strsep(&rest, " "));)
        found |= text_equal(word, "memory");
    free(list);
    return found;
}

// The folder of the group that the tool is in, or NULL.
static char *own_group(void) {
    char *group = kernel_file_text("/proc/self", "cgroup", "0::"), *folder = NULL;
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    for (struct mntent *mount; group && mounts && !folder && (mount = getmntent(mounts));)
        if (text_equal(mount->mnt_type, "cgroup2")) folder = xformat("%s%s", mount->mnt_dir, group);
    if (mounts) endmntent(mounts);
    free(group);
    return folder;
}

// The cache of files that have not been used lately would make way. NAN if there is no limit.
static double room_in(const char *folder, const char *limit, const char *usage, const char *cache) {
    return kernel_file_number(folder, limit, "") - kernel_file_number(folder, usage, "") +
           kernel_file_number(folder, "memory.stat", cache);
}

double cgroup_room(void) {
    // A container on cgroup v1 sees its own group at the root.
    double room = fmin(INFINITY, room_in("/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                         "memory.usage_in_bytes", "total_inactive_file "));
    char *folder = own_group();
    for (char *end = folder ? strchr(folder, '\0') : NULL; end; end = strrchr(folder, '/')) {
        *end = '\0';
        room = fmin(room, room_in(folder, "memory.max", "memory.current", "inactive_file "));
    }
    free(folder);
    return room;
}

// A group that has processes cannot give its children a controller, so the tool steps down.
static void leave_for_leaf(const char *folder) {
    char *own = own_group(), *leaf = xformat("%s/gauntlet", folder);
    struct stat ours, theirs;
    if (own && stat(own, &ours) == 0 && stat(folder, &theirs) == 0 &&
        ours.st_ino == theirs.st_ino && (mkdir(leaf, 0755) == 0 || errno == EEXIST))
        kernel_file_write(leaf, "cgroup.procs", "0");
    free(leaf);
    free(own);
}

static bool prepare_folder(const char *folder, struct error *error) {
    struct statfs system;
    if (statfs(folder, &system) != 0) return error_set(error, "%s: %s", folder, strerror(errno));
    if (system.f_type != CGROUP2_SUPER_MAGIC)
        return error_set(error, "%s is not a cgroup v2 folder", folder);
    if (!lists_memory(folder, "cgroup.controllers"))
        return error_set(error, "%s has not been given the memory controller", folder);
    if (!lists_memory(folder, "cgroup.subtree_control")) {
        leave_for_leaf(folder);
        if (!kernel_file_write(folder, "cgroup.subtree_control", "+memory"))
            return error_set(error, "%s: %s", folder,
                             errno == EBUSY ? "it holds other processes" : strerror(errno));
    }
    struct cgroup trial;
    bool works = cgroup_create(&trial, folder, 1 << 30, error);
    cgroup_remove(&trial);
    return works;
}

static bool try_systemd_run(const struct command *command, struct error *error) {
    struct workspace workspace;
    if (!workspace_open(&workspace, error)) return false;
    string_list variables = variables_inherited();
    struct process process;
    struct process_setup setup = {.command = command, .variables = &variables, .timeout = 30};
    bool works = process_start(&process, &workspace, &setup, error) &&
                 process_wait(&process, &workspace, NULL, error);
    if (works && process.report.status) {
        char *words = process_last_words(&process);
        works = error_set(error, "systemd-run failed: %s", words ? words : "it gave no reason");
        free(words);
    }
    process_end(&process);
    string_list_free(&variables);
    workspace_close(&workspace);
    return works;
}

// Version 258 began to expand `$` in a scope's command. Those before 254 do not, and lack the
// option that prevents it.
static bool find_scope_command(struct command *command, struct error *error) {
    char *words[] = {"systemd-run",
                     geteuid() ? "--user" : "--system",
                     "--scope",
                     "--quiet",
                     "--collect",
                     "--property=Delegate=yes",
                     "--expand-environment=no"};
    for (size_t count = COUNT_OF(words); count >= COUNT_OF(words) - 1; count--) {
        *command = command_of_words(words, count);
        string_list_add(&command->words, "--");
        string_list_add(&command->words, "true");
        if (try_systemd_run(command, error)) return true;
        command_free(command);
    }
    return false;
}

// Returns only on failure.
static bool enter_scope(char *const argv[], struct error *error) {
    struct command command;
    if (!find_scope_command(&command, error)) return false;
    char *self = realpath("/proc/self/exe", NULL), *pid = xformat("%d", getpid());
    string_set(vector_last(&command.words), self ? self : argv[0]);
    for (char *const *word = argv + 1; *word; word++) string_list_add(&command.words, *word);
    vector_push(&command.words, NULL);
    setenv(SCOPE_VARIABLE, pid, true);
    execvp(command.words.items[0], command.words.items);
    error_format(error, "cannot start systemd-run: %s", strerror(errno));
    free(pid);
    free(self);
    command_free(&command);
    return false;
}

static bool find_folder(struct limit_plan *limits, char *const argv[], struct error *error) {
    if (limits->cgroup) {
        char *absolute = realpath(limits->cgroup, NULL);
        if (absolute) string_set(&limits->cgroup, absolute);
        free(absolute);
        return true;
    }
    const char *scope = getenv(SCOPE_VARIABLE);
    if (!scope) return enter_scope(argv, error);
    bool is_ours = strtol(scope, NULL, 10) == getpid();
    unsetenv(SCOPE_VARIABLE);
    limits->cgroup = is_ours ? own_group() : NULL;
    return limits->cgroup || error_set(error, "systemd-run gave no cgroup v2 group");
}

bool cgroup_acquire(struct limit_plan *limits, char *const argv[], struct error *error) {
    if (!limits->sizes.count) return true;
    struct error cause;
    return (find_folder(limits, argv, &cause) && prepare_folder(limits->cgroup, &cause)) ||
           error_set(error, "cannot limit memory: %s\n%s", cause.text, how_to_get_one);
}

bool cgroup_create(struct cgroup *group, const char *parent, uint64_t bytes, struct error *error) {
    static unsigned made;
    *group = (struct cgroup){.path = xformat("%s/gauntlet-%d-%u", parent, getpid(), made++)};
    char limit[32] = "max";
    if (bytes) snprintf(limit, sizeof limit, "%" PRIu64, bytes);
    if (mkdir(group->path, 0755) != 0 || !kernel_file_write(group->path, "memory.max", limit))
        return error_set(error, "cannot make the cgroup %s: %s", group->path, strerror(errno));
    return true;
}

void cgroup_watch(struct cgroup *group) {
    if (!group->path) return;
    group->most_swap =
        fmax(group->most_swap, kernel_file_number(group->path, "memory.swap.current", ""));
}

bool cgroup_ran_out(const struct cgroup *group) {
    return group->path && kernel_file_number(group->path, "memory.events", "oom_kill ") > 0;
}

static void add_if_known(reading_list *readings, enum own_metric metric, double value) {
    if (!isnan(value)) readings_add(readings, metric, value);
}

// The time for which at least one of its processes waited for memory.
static double stall_seconds(const char *folder) {
    char *line = kernel_file_text(folder, "memory.pressure", "some ");
    const char *total = line ? strstr(line, "total=") : NULL;
    double seconds = total ? strtod(total + strlen("total="), NULL) / 1e6 : NAN;
    free(line);
    return seconds;
}

void cgroup_read(struct cgroup *group, reading_list *readings) {
    const char *folder = group->path;
    if (!folder) return;
    add_if_known(readings, METRIC_TREE_PEAK, kernel_file_number(folder, "memory.peak", ""));
    cgroup_watch(group);
    readings_add(readings, METRIC_SWAP_PEAK,
                 fmax(group->most_swap, kernel_file_number(folder, "memory.swap.peak", "")));
    add_if_known(readings, METRIC_REFAULTS,
                 kernel_file_number(folder, "memory.stat", "workingset_refault_anon ") +
                     kernel_file_number(folder, "memory.stat", "workingset_refault_file "));
    add_if_known(readings, METRIC_STALL, stall_seconds(folder));
}

void cgroup_remove(struct cgroup *group) {
    // A process that has been reaped can stay in its group for a moment more.
    for (int tries = 0; group->path && rmdir(group->path) != 0 && errno == EBUSY && tries < 100;
         tries++)
        usleep(10000);
    string_set(&group->path, NULL);
}

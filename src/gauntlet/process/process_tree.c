#include "process/process_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// Fields of /proc/PID/stat, numbered as in proc(5).
enum {
    PARENT = 4,
    FLAGS = 9,
    MINOR_FAULTS,
    CHILD_MINOR_FAULTS,
    MAJOR_FAULTS,
    CHILD_MAJOR_FAULTS,
    USER,
    SYSTEM,
    CHILD_USER,
    CHILD_SYSTEM,
    THREADS = 20,
    BORN = 22,
    IGNORED_SIGNALS = 33,
    PROCESSOR = 39,
};
enum { FORKED_WITHOUT_EXEC = 0x40 }; // PF_FORKNOEXEC, among the flags
enum { PATH_BYTES = 64, STAT_BYTES = 1024 };

struct tree {
    struct process_info *items;
    size_t count, capacity;
};

bool process_file(pid_t pid, const char *name, char *text, size_t size) {
    char path[PATH_BYTES * 2];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

// The name may hold spaces and brackets, so it ends at the last bracket. The state follows it.
static char *state_in(char *stat) {
    char *name_end = strrchr(stat, ')');
    return name_end && strlen(name_end) >= strlen(") S ") ? name_end + 2 : NULL;
}

bool process_read(pid_t pid, struct process_info *process) {
    char line[STAT_BYTES];
    if (!process_file(pid, "stat", line, sizeof line)) return false;
    char *name = strchr(line, '('), *state = state_in(line);
    if (!name || !state) return false;
    uint64_t fields[PROCESSOR + 1];
    char *next = state + 1;
    for (int i = PARENT; i <= PROCESSOR; i++) fields[i] = strtoull(next, &next, 10);

    double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
    *process = (struct process_info){
        .pid = pid,
        .parent = (pid_t)fields[PARENT],
        .born = fields[BORN],
        .state = *state,
        .cpu = (int)fields[PROCESSOR],
        .threads = (int)fields[THREADS],
        // A process whose first thread has ended shows as a zombie while the others still run.
        .ended = (*state == 'Z' || *state == 'X') && fields[THREADS] <= 1,
        .forked = fields[FLAGS] & FORKED_WITHOUT_EXEC,
        .ignores_children = fields[IGNORED_SIGNALS] >> (SIGCHLD - 1) & 1,
        .user = (double)fields[USER] * tick,
        .system = (double)fields[SYSTEM] * tick,
        .child_user = (double)fields[CHILD_USER] * tick,
        .child_system = (double)fields[CHILD_SYSTEM] * tick,
        .minor_faults = (double)fields[MINOR_FAULTS],
        .major_faults = (double)fields[MAJOR_FAULTS],
        .child_minor_faults = (double)fields[CHILD_MINOR_FAULTS],
        .child_major_faults = (double)fields[CHILD_MAJOR_FAULTS]};
    snprintf(process->name, sizeof process->name, "%.*s", (int)(state - name - 3), name + 1);
    return true;
}

// The next entry of a folder of /proc that is a process or a thread; 0 at the end.
static pid_t next_id(DIR *folder) {
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0) return id;
    }
    if (folder) closedir(folder);
    return 0;
}

static DIR *open_threads(pid_t pid) {
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return opendir(path);
}

static void add_process(struct tree *tree, pid_t pid) {
    if (tree->count == tree->capacity) {
        size_t capacity = tree->capacity * 2 + 16;
        struct process_info *grown = realloc(tree->items, capacity * sizeof *grown);
        if (!grown) return;
        *tree = (struct tree){grown, tree->count, capacity};
    }
    tree->count += process_read(pid, &tree->items[tree->count]);
}

static bool has_process(const struct tree *tree, pid_t pid) {
    for (size_t i = 0; i < tree->count; i++)
        if (tree->items[i].pid == pid) return true;
    return false;
}

static void add_children(struct tree *tree, pid_t pid, pid_t thread) {
    char path[PATH_BYTES], *word = NULL;
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, thread);
    FILE *file = fopen(path, "re");
    for (size_t capacity = 0; file && getdelim(&word, &capacity, ' ', file) > 0;) {
        pid_t child = (pid_t)strtol(word, NULL, 10);
        // A child that gets a new parent during the walk is in two lists.
        if (!has_process(tree, child)) add_process(tree, child);
    }
    if (file) fclose(file);
    free(word);
}

static struct tree follow_children(pid_t root) {
    struct tree tree = {0};
    for (size_t visited = 0; visited <= tree.count; visited++) {
        pid_t pid = visited ? tree.items[visited - 1].pid : root;
        if (visited && tree.items[visited - 1].threads <= 1) {
            add_children(&tree, pid, pid);
            continue;
        }
        DIR *threads = open_threads(pid);
        for (pid_t thread; (thread = next_id(threads));) add_children(&tree, pid, thread);
    }
    return tree;
}

static struct tree search_all_processes(pid_t root) {
    struct tree all = {0};
    DIR *folder = opendir("/proc");
    for (pid_t pid; (pid = next_id(folder));) add_process(&all, pid);
    // Breadth first: items[0, found) are descendants, and those before `visited` have been asked.
    size_t found = 0;
    for (size_t visited = 0; visited <= found; visited++) {
        pid_t parent = visited ? all.items[visited - 1].pid : root;
        for (size_t i = found; i < all.count; i++) {
            if (all.items[i].parent != parent) continue;
            struct process_info child = all.items[i];
            all.items[i] = all.items[found];
            all.items[found++] = child;
        }
    }
    all.count = found;
    return all;
}

struct process_info *process_tree(pid_t root, size_t *count) {
    // The lists of children are far quicker to read, but a kernel may be built without them.
    static bool has_lists;
    has_lists = has_lists || access("/proc/thread-self/children", R_OK) == 0;
    struct tree tree = has_lists ? follow_children(root) : search_all_processes(root);
    *count = tree.count;
    return tree.items;
}

bool process_is_runnable(const struct process_info *process) {
    bool runnable = process->state == 'R';
    if (runnable || process->threads <= 1) return runnable;
    DIR *threads = open_threads(process->pid);
    for (pid_t thread; (thread = next_id(threads));) {
        char name[PATH_BYTES], line[STAT_BYTES];
        snprintf(name, sizeof name, "task/%d/stat", thread);
        if (runnable || !process_file(process->pid, name, line, sizeof line)) continue;
        const char *state = state_in(line);
        runnable = state && *state == 'R';
    }
    return runnable;
}

double process_cpu_time(const struct process_info *process) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(process->pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return process->user + process->system;
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

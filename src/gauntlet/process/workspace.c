#include "process/workspace.h"

#include "process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define ON_WAIT_SECONDS 0.1

// The launchers are killing their commands meanwhile, which may still make files.
static _Noreturn void sweep_after_tool(const char *folder, int lifeline) {
    enum { TRIES = 50, PAUSE_US = 50000 };
    // A signal to the tool's group, or to all of its name, must not reach us.
    setsid();
    prctl(PR_SET_NAME, "gauntlet-sweep");
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    for (char nothing; read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR;) continue;
    for (int i = 0; i < TRIES && access(folder, F_OK) == 0; i++) {
        usleep(PAUSE_US);
        remove_tree(folder);
    }
    _exit(0);
}

static bool start_sweeper(struct workspace *workspace, struct error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "cannot make a pipe: %s", strerror(errno));
    workspace->sweeper = fork();
    if (workspace->sweeper == 0) sweep_after_tool(workspace->folder, ends[0]);
    if (workspace->sweeper < 0) error_format(error, "cannot start a process: %s", strerror(errno));
    close(ends[0]);
    workspace->lifeline = ends[1];
    return workspace->sweeper > 0;
}

bool workspace_open(struct workspace *workspace, struct error *error) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = "/tmp";
    char *pattern = xformat("%s/gauntlet-XXXXXX", parent);
    *workspace = (struct workspace){.folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL};
    if (!workspace->folder)
        error_format(error, "cannot make a folder in %s: %s; set TMPDIR to one that can be written",
                     parent, strerror(errno));
    free(pattern);
    if (workspace->folder && !start_sweeper(workspace, error)) workspace_close(workspace);
    return workspace->folder != NULL;
}

void workspace_close(struct workspace *workspace) {
    if (workspace->folder) remove_tree(workspace->folder);
    string_set(&workspace->folder, NULL);
    if (workspace->sweeper > 0) {
        kill(workspace->sweeper, SIGKILL);
        while (waitpid(workspace->sweeper, NULL, 0) < 0 && errno == EINTR) continue;
    }
    if (workspace->sweeper) close(workspace->lifeline);
    workspace->sweeper = 0;
}

char *workspace_new_path(struct workspace *workspace) {
    return xformat("%s/%08x", workspace->folder, workspace->names_given++);
}

char *workspace_preloadable(struct workspace *workspace, const char *library) {
    if (!strpbrk(library, " :")) return xstrdup(library);
    char *folder = workspace_new_path(workspace),
         *link = xformat("%s/%s", folder, basename(library));
    for (char *at = link + strlen(folder); (at = strpbrk(at, " :"));) *at = '_';
    if (mkdir(folder, 0700) != 0 || symlink(library, link) != 0) string_set(&link, library);
    free(folder);
    return link;
}

void *shared_file_create(const char *path, size_t size, struct error *error) {
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    void *file = MAP_FAILED;
    if (fd >= 0 && (errno = posix_fallocate(fd, 0, (off_t)size)) == 0)
        file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (file == MAP_FAILED) error_format(error, "cannot make %s: %s", path, strerror(errno));
    if (fd >= 0) close(fd);
    return file == MAP_FAILED ? NULL : file;
}

bool workspace_interrupted(const struct workspace *workspace) {
    return interrupt_count() > workspace->interrupts_heeded;
}

double workspace_tend(struct workspace *workspace) {
    double now = clock_now();
    if (now >= workspace->on_wait_due) {
        // A little early is better than a wake-up of its own between two looks.
        workspace->on_wait_due = now + 0.8 * ON_WAIT_SECONDS;
        if (workspace->on_wait) workspace->on_wait(workspace->context);
    }
    double seconds = ON_WAIT_SECONDS;
    for (struct tree_watch *watch = workspace->watches; watch; watch = watch->next)
        seconds = fmin(seconds, tree_watch_tend(watch));
    return seconds;
}

bool workspace_pause(struct workspace *workspace, double seconds) {
    double end = clock_now() + seconds;
    for (double left = seconds; left > 0 && !workspace_interrupted(workspace);
         left = end - clock_now())
        usleep((useconds_t)(fmin(left, workspace_tend(workspace)) * 1e6));
    return !workspace_interrupted(workspace);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static int unlock_folder(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)place;
    if (type == FTW_D || type == FTW_DNR) chmod(path, status->st_mode | S_IRWXU);
    return 0;
}

void remove_tree(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    if (rmdir(path) == 0) return;
    // Some programs leave folders that are read-only, as Go does in its module cache.
    nftw(path, unlock_folder, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT);
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

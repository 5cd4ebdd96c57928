#include "process/workspace.h"

#include "process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

bool workspace_open(struct workspace *workspace, struct error *error) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = "/tmp";
    char *pattern = xformat("%s/gauntlet-XXXXXX", parent);
    *workspace = (struct workspace){.folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL};
    if (!workspace->folder)
        error_format(error, "cannot make a folder in %s: %s; set TMPDIR to one that can be written",
                     parent, strerror(errno));
    free(pattern);
    return workspace->folder != NULL;
}

void workspace_close(struct workspace *workspace) {
    if (workspace->folder) remove_tree(workspace->folder);
    string_set(&workspace->folder, NULL);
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

bool workspace_pause(const struct workspace *workspace, double seconds) {
    double end = clock_now() + seconds;
    for (double left = seconds; left > 0 && !workspace_interrupted(workspace);
         left = end - clock_now()) {
        usleep((useconds_t)(fmin(left, 0.1) * 1e6));
        if (workspace->on_wait) workspace->on_wait(workspace->context);
    }
    return !workspace_interrupted(workspace);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

double clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

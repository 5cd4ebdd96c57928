#include "base/text.h"
#include "revisions/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

// Each of these leaves the cause in errno. A file that is there already was listed twice, as one
// with a merge conflict is.

static bool copy_link(const char *from, const char *to) {
    char target[PATH_MAX] = "";
    return readlink(from, target, sizeof target - 1) >= 0 &&
           (symlink(target, to) == 0 || errno == EEXIST);
}

// A tracked file is as new as in any checkout, and an untracked one keeps its age. So `make` does
// not take a stale program, which nothing told git to ignore, for one that is up to date.
static bool copy_file(const char *from, const char *to, const struct stat *status, bool tracked) {
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status->st_mode & ACCESSPERMS);
    if (out < 0) return errno == EEXIST;
    int in = open(from, O_RDONLY | O_CLOEXEC);
    ssize_t sent = in < 0 ? -1 : 1;
    while (sent > 0) sent = sendfile(out, in, NULL, INT_MAX);
    bool copied =
        sent == 0 &&
        (tracked || futimens(out, (struct timespec[]){status->st_atim, status->st_mtim}) == 0);
    int cause = errno;
    if (in >= 0) close(in);
    close(out);
    errno = cause;
    return copied;
}

// git lists a folder only if it is a submodule, or another repository that lies inside this one.
static bool copy_folder(const struct repository *source, const char *path, const char *from,
                        const char *to, struct copying copying) {
    char *marker = xformat("%s/.git", from);
    bool is_checked_out = access(marker, F_OK) == 0;
    free(marker);
    if (!is_checked_out) {
        char *entry = git_line(source, (struct git_call){GIT_WORDS("--literal-pathspecs",
                                                                   "ls-files", "-s", "--", path)});
        if (entry && text_starts_with(entry, "160000")) fetch_submodule(source, path, copying);
        free(entry);
        return true;
    }
    struct repository inner = {.workspace = source->workspace};
    copying.to = to;
    bool copied = repository_find(&inner, from, copying.error);
    char *head = copied ? git_commit_of(&inner, "HEAD") : NULL;
    copied = copied && copy_working_tree(&inner, head, copying);
    free(head);
    repository_free(&inner);
    return copied;
}

static bool copy_entry(const struct repository *source, const char *path, bool tracked,
                       struct copying copying) {
    char *from = xformat("%s/%s", source->top, path), *to = xformat("%s/%s", copying.to, path);
    char *parent = xstrndup(to, (size_t)(strrchr(to, '/') - to));
    struct stat status;
    // It may have been deleted; and TMPDIR, with the copies in it, may lie inside the tree.
    bool is_wanted =
        lstat(from, &status) == 0 && !text_starts_with(from, source->workspace->folder);
    bool copied = !is_wanted || make_folders(parent, copying.error);
    if (copied && is_wanted && S_ISDIR(status.st_mode))
        copied = copy_folder(source, path, from, to, copying);
    else if (copied && is_wanted &&
             !(S_ISLNK(status.st_mode)
                   ? copy_link(from, to)
                   : !S_ISREG(status.st_mode) || copy_file(from, to, &status, tracked)))
        copied = error_set(copying.error, "cannot copy %s: %s", from, strerror(errno));
    free(parent);
    free(to);
    free(from);
    return copied;
}

// Each entry of the listing is a letter, which is "?" if it is untracked, a space and the path.
bool copy_working_tree(const struct repository *source, const char *head, struct copying copying) {
    struct buffer files = {0};
    bool copied = copy_repository(source, head, false, copying) &&
                  git_run(source,
                          (struct git_call){GIT_WORDS("ls-files", "-z", "-t", "--cached",
                                                      "--others", "--exclude-standard")},
                          &files, copying.error);
    for (size_t at = 0; copied && at < files.length; at += strlen(files.data + at) + 1)
        copied = (!workspace_interrupted(source->workspace) ||
                  error_set(copying.error, "interrupted")) &&
                 copy_entry(source, files.data + at + 2, files.data[at] != '?', copying);
    buffer_free(&files);
    return copied;
}

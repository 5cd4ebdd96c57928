#include "revisions/copy.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool make_folders(const char *path, struct error *error) {
    if (mkdir(path, 0777) == 0 || errno == EEXIST) return true;
    const char *slash = strrchr(path, '/');
    if (errno == ENOENT && slash && slash != path) {
        char *parent = xstrndup(path, (size_t)(slash - path));
        bool made = make_folders(parent, error);
        free(parent);
        if (!made) return false;
        if (mkdir(path, 0777) == 0 || errno == EEXIST) return true;
    }
    return error_set(error, "cannot make %s: %s", path, strerror(errno));
}

// Where a file of the repository's is. Linked working trees share most of them.
static char *git_path(const struct repository *repository, const char *name) {
    char *path =
        git_line(repository, (struct git_call){GIT_WORDS("rev-parse", "--git-path", name)});
    return path ? path : xformat("%s/%s", repository->git_dir, name);
}

static bool write_git_file(const struct repository *copy, const char *name, const char *text,
                           struct error *error) {
    char *path = xformat("%s/%s", copy->git_dir, name);
    bool written = file_replace(path, text, strlen(text), error);
    free(path);
    return written;
}

static bool borrow_objects(const struct repository *source, const struct repository *copy,
                           struct error *error) {
    enum { LARGEST_LIST = 64 << 20 };
    char *objects = git_path(source, "objects"), *shallow = git_path(source, "shallow");
    struct buffer boundary = {0};
    bool borrowed = write_git_file(copy, "objects/info/alternates", objects, error) &&
                    (access(shallow, F_OK) != 0 ||
                     (file_read(shallow, LARGEST_LIST, &boundary, error) &&
                      write_git_file(copy, "shallow", buffer_text(&boundary), error)));
    buffer_free(&boundary);
    free(shallow);
    free(objects);
    return borrowed;
}

static bool copy_refs(const struct repository *source, const struct repository *copy,
                      const char *commit, struct error *error) {
    struct buffer updates = {0};
    buffer_printf(&updates, "option no-deref\nupdate HEAD %s\n", commit);
    char *script = workspace_new_path(source->workspace);
    bool copied =
        git_run(source,
                (struct git_call){GIT_WORDS(
                    "for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")},
                &updates, error) &&
        file_replace(script, updates.data, updates.length, error) &&
        git_run(copy, (struct git_call){GIT_WORDS("update-ref", "--stdin"), .input = script}, NULL,
                error);
    free(script);
    buffer_free(&updates);
    return copied;
}

// By the source's git, so that its filters apply (Git LFS is one) and a partial clone can fetch.
static bool read_tree(const struct repository *source, const struct repository *copy,
                      const char *commit, bool with_files, struct error *error) {
    struct repository lent = {source->workspace, source->git_dir, copy->top};
    char *index = xformat("%s/index", copy->git_dir);
    bool done = git_run(
        &lent,
        (struct git_call){GIT_WORDS("read-tree", "--reset", with_files ? "-u" : "-i", commit),
                          .index = index},
        NULL, error);
    free(index);
    return done;
}

bool copy_repository(const struct repository *source, const char *commit, bool with_files,
                     struct copying copying) {
    const size_t sha256_digits = 64;
    const char *format = commit && strlen(commit) == sha256_digits ? "sha256" : "sha1";
    struct repository none = {source->workspace, NULL, NULL};
    struct repository copy = {source->workspace, xformat("%s/.git", copying.to),
                              xstrdup(copying.to)};
    struct error *error = copying.error;
    bool copied = git_run(&none,
                          (struct git_call){GIT_WORDS(
                              "init", "-q", "--template=", "--object-format", format, copying.to)},
                          NULL, error) &&
                  (!commit || (borrow_objects(source, &copy, error) &&
                               read_tree(source, &copy, commit, with_files, error) &&
                               copy_refs(source, &copy, commit, error)));
    repository_free(&copy);
    return copied;
}

bool copy_commit(const struct repository *source, const char *commit, struct copying copying) {
    return copy_repository(source, commit, true, copying) &&
           copy_submodules(source, commit, copying);
}

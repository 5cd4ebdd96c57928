#include "base/file.h"

#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Fails with EFBIG past the limit.
static bool read_all(int fd, size_t limit, struct buffer *contents) {
    enum { CHUNK = 1 << 16 };
    struct stat status;
    bool too_long =
        fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && (uintmax_t)status.st_size > limit;
    for (size_t total = 0; !too_long; too_long = total > limit) {
        buffer_reserve(contents, CHUNK);
        ssize_t got = read(fd, contents->data + contents->length, CHUNK);
        if (got < 0 && errno == EINTR) continue;
        if (got <= 0) return got == 0;
        total += (size_t)got;
        contents->length += (size_t)got;
        contents->data[contents->length] = '\0';
    }
    errno = EFBIG;
    return false;
}

bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *error) {
    bool standard = text_equal(path, "-");
    const char *name = standard ? "standard input" : path;
    int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 && read_all(fd, limit, contents);
    int cause = errno;
    if (fd >= 0 && !standard) close(fd);
    if (ok) return true;
    if (cause == EFBIG)
        return error_set(error, "%s: larger than the limit of %s", name,
                         format_size((double)limit).text);
    return error_set(error, "cannot read %s: %s", name, strerror(cause));
}

bool file_write_all(int fd, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, length - done);
        if (wrote < 0 && errno != EINTR) return false;
        if (wrote > 0) done += (size_t)wrote;
    }
    return true;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

// Where a chain of symbolic links ends, even if no file is there yet.
static char *follow_links(const char *path) {
    enum { MOST_LINKS = 40 };
    char *current = xstrdup(path), target[PATH_MAX];
    for (int i = 0; i < MOST_LINKS; i++) {
        ssize_t length = readlink(current, target, sizeof target);
        if (length <= 0) break;
        char *next = xformat("%.*s%.*s", target[0] == '/' ? 0 : folder_length(current), current,
                             (int)length, target);
        free(current);
        current = next;
    }
    return current;
}

// The new contents, in a hidden file beside the one that they will replace.
struct draft {
    char *path, *target;
    int fd;
};

static bool draft_open(struct draft *draft, const char *path) {
    draft->target = follow_links(path);
    draft->path = xformat("%.*s.gauntlet-XXXXXX", folder_length(draft->target), draft->target);
    draft->fd = mkostemp(draft->path, O_CLOEXEC);
    return draft->fd >= 0;
}

static void draft_close(struct draft *draft, bool renamed) {
    int cause = errno;
    if (draft->fd >= 0) close(draft->fd);
    if (draft->fd >= 0 && !renamed) unlink(draft->path);
    free(draft->path);
    free(draft->target);
    errno = cause;
}

static mode_t mode_for(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0) return status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

// Names such as /dev/stdout stand for a file that is already open: write to it, never replace it.
bool file_is_stream(const char *path) {
    struct stat status;
    if (text_equal(path, "-")) return true;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode)) return false;
    return !S_ISREG(status.st_mode) || text_starts_with(path, "/dev/std") ||
           text_starts_with(path, "/dev/fd/") || text_starts_with(path, "/proc/self/fd/");
}

// The one spelling of a path whose file need not exist.
static char *canonical(const char *path) {
    char *target = follow_links(path), *folder = xformat("%.*s.", folder_length(target), target);
    char *real = realpath(folder, NULL);
    char *whole = xformat("%s/%s", real ? real : folder, target + folder_length(target));
    free(real);
    free(folder);
    free(target);
    return whole;
}

bool file_same(const char *a, const char *b) {
    if (file_is_stream(a) || file_is_stream(b))
        return text_equal(a, b) && !text_equal(a, "/dev/null");
    char *first = canonical(a), *second = canonical(b);
    bool same = text_equal(first, second);
    free(second);
    free(first);
    return same;
}

static bool cannot_write(const char *path, struct error *error) {
    const char *advice = errno == ENOENT   ? "; create its folder first"
                         : errno == EISDIR ? "; name a file inside it"
                                           : "";
    return error_set(error, "cannot write %s: %s%s", path, strerror(errno), advice);
}

bool file_check_writable(const char *path, struct error *error) {
    if (text_equal(path, "-")) return true;
    if (!*path) return error_set(error, "cannot write to a file with an empty name");
    struct stat status;
    if (stat(path, &status) == 0) {
        errno = EISDIR;
        if (S_ISDIR(status.st_mode) || access(path, W_OK) != 0) return cannot_write(path, error);
        if (file_is_stream(path)) return true;
    } else if (errno != ENOENT) {
        return cannot_write(path, error);
    }
    struct draft draft;
    bool ok = draft_open(&draft, path);
    draft_close(&draft, false);
    return ok || cannot_write(path, error);
}

static bool write_stream(const char *path, const void *bytes, size_t length) {
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0) return false;
    bool ok = file_write_all(fd, bytes, length);
    return close(fd) == 0 && ok;
}

bool file_replace(const char *path, const void *bytes, size_t length, struct error *error) {
    fflush(stdout);
    if (text_equal(path, "-"))
        return file_write_all(STDOUT_FILENO, bytes, length) ||
               cannot_write("standard output", error);
    if (file_is_stream(path)) return write_stream(path, bytes, length) || cannot_write(path, error);
    struct draft draft;
    bool ok = draft_open(&draft, path) && file_write_all(draft.fd, bytes, length);
    // Some file systems have no modes; the contents matter more.
    if (ok) fchmod(draft.fd, mode_for(path));
    ok = ok && fsync(draft.fd) == 0 && rename(draft.path, draft.target) == 0;
    draft_close(&draft, ok);
    return ok || cannot_write(path, error);
}

#include "process/capture.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TAIL_LINES = 10, TAIL_BYTES = 2000 };

bool capture_open(struct capture *capture, struct workspace *workspace, struct error *error) {
    char *path = workspace_new_path(workspace);
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0) error_format(error, "cannot make %s: %s", path, strerror(errno));
    unlink(path);
    free(path);
    *capture = (struct capture){.is_open = fd >= 0, .fd = fd};
    return capture->is_open;
}

size_t capture_size(const struct capture *capture) {
    struct stat status;
    return capture->is_open && fstat(capture->fd, &status) == 0 ? (size_t)status.st_size : 0;
}

bool capture_map(struct capture *capture, struct error *error) {
    size_t size = capture_size(capture);
    void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, capture->fd, 0) : NULL;
    if (data == MAP_FAILED)
        return error_set(error,
                         "cannot map the %s that the program printed: %s; raise `ulimit -v`, set "
                         "TMPDIR to another file system, or use --discard-output",
                         format_size((double)size).text, strerror(errno));
    capture_close(capture);
    capture->text = (struct slice){data, size};
    return true;
}

void capture_read(const struct capture *capture, size_t offset, struct buffer *into) {
    char chunk[16384];
    for (size_t end = capture_size(capture); offset < end;) {
        ssize_t length = pread(capture->fd, chunk, sizeof chunk, (off_t)offset);
        if (length <= 0) return;
        buffer_append(into, chunk, (size_t)length);
        offset += (size_t)length;
    }
}

char *capture_tail(const struct capture *capture) {
    size_t size = capture_size(capture);
    struct buffer text = {0};
    capture_read(capture, size > TAIL_BYTES ? size - TAIL_BYTES : 0, &text);
    size_t end = text.length;
    while (end > 0 && isspace((unsigned char)text.data[end - 1])) end--;
    size_t start = end;
    for (int lines = 0; start > 0; start--)
        if (text.data[start - 1] == '\n' && ++lines == TAIL_LINES) break;
    char *tail = end ? utf8_repair(text.data + start, end - start) : NULL;
    buffer_free(&text);
    return tail;
}

struct capture capture_take(struct capture *capture) {
    struct capture taken = *capture;
    *capture = (struct capture){0};
    return taken;
}

void capture_close(struct capture *capture) {
    if (capture->is_open) close(capture->fd);
    if (capture->text.data) munmap((void *)capture->text.data, capture->text.size);
    *capture = (struct capture){0};
}

#include "race/progress.h"

#include "base/text.h"
#include "process/workspace.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MOST_COLUMNS = 80, LABEL_COLUMNS = 30, STATUS_COLUMNS = 31, LEAST_BAR = 6 };
#define REDRAW_SECONDS 0.15
#define ERASE_TO_END "\033[K"

struct progress progress_new(bool wanted) {
    return (struct progress){.enabled = wanted && isatty(STDERR_FILENO) &&
                                        !text_equal(getenv("TERM"), "dumb")};
}

bool progress_is_due(const struct progress *progress) {
    return progress->enabled && clock_now() - progress->drawn_at >= REDRAW_SECONDS;
}

// One short of the terminal's, since a full line would wrap.
static size_t columns(void) {
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (known && size.ws_col < MOST_COLUMNS ? size.ws_col : MOST_COLUMNS) - 1;
}

static void append_bar(struct buffer *line, size_t width, double done) {
    size_t full = (size_t)(fmin(done, 1) * (double)(width - 2) + 0.5);
    buffer_putc(line, '[');
    buffer_repeat(line, "=", full);
    buffer_repeat(line, " ", width - 2 - full);
    buffer_puts(line, "] ");
}

void progress_draw(struct progress *progress, const char *label, double done, const char *status) {
    if (!progress->enabled) return;
    size_t width = columns();
    bool has_bar = done >= 0 && width >= LABEL_COLUMNS + STATUS_COLUMNS + LEAST_BAR + 2;
    size_t label_width = width > LABEL_COLUMNS + STATUS_COLUMNS ? LABEL_COLUMNS : width / 3;
    char *printable = text_printable(label), *name = text_shorten(printable, label_width);
    struct buffer line = {0};
    buffer_puts(&line, name);
    buffer_repeat(&line, " ", label_width + 1 - text_width(name));
    if (has_bar) append_bar(&line, width - LABEL_COLUMNS - STATUS_COLUMNS - 2, done);
    buffer_puts(&line, status);
    fprintf(stderr, "\r%.*s" ERASE_TO_END, (int)text_fitting(line.data, width), line.data);
    progress->visible = true;
    progress->drawn_at = clock_now();
    buffer_free(&line);
    free(name);
    free(printable);
}

void progress_clear(struct progress *progress) {
    if (progress->visible) fputs("\r" ERASE_TO_END, stderr);
    progress->visible = false;
}

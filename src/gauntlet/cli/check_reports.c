#include "cli/check_reports.h"

#include "base/file.h"
#include "base/text.h"
#include "check/protocol.h"

#include <unistd.h>

#define MAIN_FRAME CHECK_FRAME_PREFIX "main ("

static void add_place(struct buffer *lines, const struct place *place, const char *raw) {
    char *line = place->file
                     ? xformat(CHECK_FRAME_PREFIX "%s (%s:%d)",
                               place->function ? place->function : "?", place->file, place->line)
                 : place->function ? xformat(CHECK_FRAME_PREFIX "%s (%s)", place->function, raw)
                                   : xformat(CHECK_FRAME_PREFIX "%s", raw);
    char *printable = text_printable(line);
    buffer_printf(lines, "%s\n", printable);
    free(printable);
    free(line);
}

// `raw` is PATH+0xADDRESS. An inlined function gets a line of its own.
static char *describe(struct symbols *symbols, const char *raw) {
    const char *plus = strrchr(raw, '+');
    char *binary = xstrndup(raw, plus ? (size_t)(plus - raw) : 0);
    place_list places = symbols_find(symbols, binary, plus ? strtoull(plus + 1, NULL, 16) : 0);
    struct buffer lines = {0};
    vector_each(place, &places) add_place(&lines, place, raw);
    place_list_free(&places);
    free(binary);
    return buffer_take(&lines);
}

static void add_frame(struct check_reports *reports, const char *raw, struct buffer *output) {
    if (reports->is_past_main) return;
    size_t number = index_add(&reports->frames, raw);
    if (number == reports->descriptions.count)
        vector_push(&reports->descriptions, describe(&reports->symbols, raw));
    buffer_puts(output, reports->descriptions.items[number]);
    reports->is_past_main = strstr(reports->descriptions.items[number], MAIN_FRAME);
}

static void add_line(struct check_reports *reports, const char *line, struct buffer *output) {
    if (text_starts_with(line, CHECK_FRAME_PREFIX)) {
        add_frame(reports, line + strlen(CHECK_FRAME_PREFIX), output);
        return;
    }
    reports->is_past_main = false;
    reports->count += text_starts_with(line, CHECK_REPORT_PREFIX);
    char *printable = text_printable(line);
    buffer_printf(output, "%s\n", printable);
    free(printable);
}

void check_reports_print(struct check_reports *reports, int fd) {
    char chunk[64 << 10];
    for (ssize_t length; (length = read(fd, chunk, sizeof chunk)) > 0;) {
        struct buffer output = {0};
        for (ssize_t i = 0; i < length; i++) {
            if (chunk[i] != '\n') {
                buffer_putc(&reports->line, chunk[i]);
                continue;
            }
            add_line(reports, buffer_text(&reports->line), &output);
            buffer_free(&reports->line);
        }
        file_write_all(STDERR_FILENO, buffer_text(&output), output.length);
        buffer_free(&output);
    }
}

void check_reports_free(struct check_reports *reports) {
    buffer_free(&reports->line);
    symbols_free(&reports->symbols);
    index_free(&reports->frames);
    string_list_free(&reports->descriptions);
}

#include "base/text.h"
#include "render/tune/tune.h"
#include "render/view/console.h"

#define PRELOAD "LD_PRELOAD"

const char *paste_title(enum paste_place place) {
    static const char *const titles[] = {"In a shell or a start script", "In a systemd unit",
                                         "In a Dockerfile"};
    return titles[place];
}

// Inside double quotes. systemd expands % and not $; Docker expands $ and not %.
static void put_quoted(struct buffer *out, const char *text, enum paste_place place) {
    for (; *text; text++) {
        if (strchr(place == PASTE_SYSTEMD ? "\"\\" : "\"\\$", *text)) buffer_putc(out, '\\');
        if (place == PASTE_SYSTEMD && *text == '%') buffer_putc(out, '%');
        buffer_putc(out, *text);
    }
}

static void put_variable(struct buffer *out, const char *raw_name, const char *raw_value,
                         enum paste_place place) {
    char *name = text_printable(raw_name), *value = text_printable(raw_value);
    if (place == PASTE_SHELL) {
        buffer_puts(out, "export ");
        text_append_shell_word(out, name);
        buffer_putc(out, '=');
        text_append_shell_word(out, value);
    } else {
        buffer_puts(out, place == PASTE_SYSTEMD ? "Environment=\"" : "ENV ");
        put_quoted(out, name, place);
        buffer_puts(out, place == PASTE_SYSTEMD ? "=" : "=\"");
        put_quoted(out, value, place);
        buffer_putc(out, '"');
    }
    buffer_putc(out, '\n');
    free(value);
    free(name);
}

// An image does not have this machine's files. Returns where the library will be in it.
static char *put_installation(struct buffer *out, const struct tuned *tuned) {
    char *name = text_printable(tuned->package ? tuned->package : basename(tuned->library));
    char *path = tuned->package ? xstrdup(tuned->library) : xformat("/usr/local/lib/%s", name);
    if (tuned->package) {
        buffer_puts(out, "RUN apt-get update && apt-get install -y ");
        text_append_shell_word(out, name);
    } else {
        buffer_puts(out, "COPY [\"");
        put_quoted(out, name, PASTE_DOCKERFILE);
        buffer_puts(out, "\", \"/usr/local/lib/\"]");
    }
    buffer_putc(out, '\n');
    free(name);
    return path;
}

char *paste_lines(const struct tuned *tuned, enum paste_place place) {
    struct buffer out = {0};
    if (place == PASTE_SYSTEMD) buffer_puts(&out, "[Service]\n");
    struct facts variables = {0};
    if (tuned->library) {
        char *path =
            place == PASTE_DOCKERFILE ? put_installation(&out, tuned) : xstrdup(tuned->library);
        const char *others = facts_get(&tuned->env, PRELOAD);
        facts_setf(&variables, PRELOAD, "%s%s%s", path, others ? ":" : "", others ? others : "");
        if (strpbrk(path, " :"))
            buffer_puts(&out, "# " PRELOAD " cannot hold a space or a colon: move the library.\n");
        free(path);
    }
    facts_fill(&variables, &tuned->env);
    for (size_t i = 0; i < facts_count(&variables); i++)
        put_variable(&out, facts_key(&variables, i), facts_value(&variables, i), place);
    facts_free(&variables);
    return buffer_take(&out);
}

void paste_put_terminal(struct buffer *out, const struct result *result,
                        const struct style *style) {
    if (!is_tuning(result) || !result->tuned.allocator) return;
    for (enum paste_place place = 0; place < PASTE_PLACE_COUNT; place++) {
        char *lines = paste_lines(&result->tuned, place),
             *title = xformat("# %s", paste_title(place));
        buffer_putc(out, '\n');
        console_put(out, title, TONE_QUIET, EMPHASIS_NONE, style);
        buffer_printf(out, "\n%s", lines);
        free(title);
        free(lines);
    }
}

// gauntlet-fill TEMPLATE OUTPUT: copies the template, with each @NAME@ line replaced by its part.
#include "base/file.h"
#include "parts.h"

enum { LONGEST_TEMPLATE = 1 << 20 };

static const struct part {
    const char *line;
    void (*write)(struct buffer *out);
} parts[] = {
    {"@synopsis@", man_synopsis}, {"@commands@", man_commands}, {"@options@", man_options},
    {"@examples@", man_examples}, {"@bash@", bash_tables},      {"@zsh@", zsh_tables},
    {"@fish@", fish_tables},
};

static bool write_part(const char *line, struct buffer *out, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!text_equal(parts[i].line, line)) continue;
        parts[i].write(out);
        return true;
    }
    return error_set(error, "there is no part called %s", line);
}

static bool fill(char *template, struct buffer *out, struct error *error) {
    while (template && *template) {
        const char *line = strsep(&template, "\n");
        if (*line != '@')
            buffer_printf(out, "%s\n", line);
        else if (!write_part(line, out, error))
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    struct buffer template = {0}, out = {0};
    struct error error = {"usage: gauntlet-fill TEMPLATE OUTPUT"};
    bool done = argc == 3 && file_read(argv[1], LONGEST_TEMPLATE, &template, &error) &&
                fill(template.data, &out, &error) &&
                file_replace(argv[2], out.data, out.length, &error);
    if (!done) error_print(&error);
    buffer_free(&template);
    buffer_free(&out);
    return !done;
}

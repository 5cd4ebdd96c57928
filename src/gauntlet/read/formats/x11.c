#include "read/formats/x11.h"

#include "read/scan/heading.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

double x11_rate_step(double rate) {
    return rate < 100 ? 0.1 : pow(10, floor(log10(rate)) - 2);
}

struct x11_row x11_row_of(const struct lines *lines, const char *label, size_t width) {
    const char *bracket = strrchr(label, '(');
    return (struct x11_row){lines->number, width, bracket && !strchr(bracket, ')')};
}

// Whether the text could be the end of a wrapped label, and not a sentence, a prompt or a heading.
static bool could_end_a_label(const char *text) {
    enum { LONGEST_REST = 48 };
    size_t length = strlen(text);
    if (length > LONGEST_REST) return false;
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(" ()-,./", *at)) return false;
    if (!isalnum((unsigned char)text[length - 1]) && text[length - 1] != ')') return false;
    struct buffer name = {0};
    enum heading kind = heading_parse(text, &name);
    buffer_free(&name);
    return kind <= HEADING_BARE;
}

bool x11_check_wrapping(struct reader *reader, const struct x11_row *row) {
    // Mailers break lines at 65 columns or more, of which quoting and lost spaces may take a few.
    enum { NARROWEST_MAIL = 58 };
    const char *text = skip_blanks(reader->lines.text);
    if (!row->line || reader->lines.number != row->line + 1 || !*text) return true;
    bool too_long = row->width + 1 + strcspn(text, " \t") > NARROWEST_MAIL;
    if (!row->open && !(too_long && could_end_a_label(text))) return true;
    return reader_error(reader, "this may be the rest of the name above; if a line was wrapped, "
                                "join it, and otherwise put an empty line between them");
}

#include "base/error.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void error_format(struct error *error, const char *format, ...) {
    // The arguments may include the old message, so the new one is built in a buffer of its own.
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    snprintf(error->text, sizeof error->text, "%s", text);
    free(text);
}

void error_prefix(struct error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *prefix = xvformat(format, arguments);
    va_end(arguments);
    error_format(error, "%s%s", prefix, error->text);
    free(prefix);
}

void error_print(const struct error *error) {
    char *text = text_printable_lines(error->text);
    fprintf(stderr, "gauntlet: %s\n", text);
    free(text);
}

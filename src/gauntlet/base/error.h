// The tool's one convention for failure: return false, and leave a message in the caller's
// `struct error`. A message names the cause and the fix, with no prefix and no final newline.
#pragma once

#include "base/alloc.h"

#include <stdbool.h>

enum exit_status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,     // a variant failed, or could not be verified
    STATUS_USAGE = 2,      // wrong usage, or unreadable input
    STATUS_REGRESSION = 3, // the gate found a regression
    STATUS_UNDECIDED = 4,  // the gate could not tell, or had nothing to compare
};

struct error {
    char text[2048];
};

void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

// Sets the message and is false, for `return error_set(error, ...)`. A macro, so that the compiler
// and the analyzer see the value.
#define error_set(error, ...) (error_format(error, __VA_ARGS__), false)

// Puts context, such as "runs.csv:14: ", before the message.
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

// Prints "gauntlet: MESSAGE" on standard error, with control characters made visible.
void error_print(const struct error *error);

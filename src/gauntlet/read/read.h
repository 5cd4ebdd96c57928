// Reads a result file of any known format, chosen from its content. docs/formats.md says what each
// format gives. The folder, from the bottom up:
//
//   decode, lines, number, heading   bytes to text, lines, words and numbers, however they were
//   kept json, csv                        the two syntaxes that several formats share reader what a
//   format's reader fills, and how its series get names formats.h                        a file for
//   each format read                             chooses among them
#pragma once

#include "base/error.h"
#include "model/result.h"

// One file's result, or NULL with a message that names the file and, where there is one, the line.
// The path "-" is standard input. A file that names no variant uses UNNAMED_VARIANT. The result has
// no series if the file is of a known format but holds no measurement.
struct result *read_result_file(const char *path, struct error *error);

// The same for bytes in memory. `name` stands for them in messages.
struct result *read_result_bytes(const char *name, const void *bytes, size_t length,
                                 struct error *error);

// The one way out for a result: shows it on standard output and writes its exports.
#pragma once

#include "render/view/presentation.h"

// Refuses exports that could not be written, or that share a path. Call it before any run.
bool present_check(const struct presentation *presentation, struct error *error);

// Judges the result, prints it, and writes every export that it can, reporting the others on
// standard error. Returns the exit status, by the order 2, 1, 3, 4.
enum exit_status present(const struct result *result, const struct presentation *presentation);

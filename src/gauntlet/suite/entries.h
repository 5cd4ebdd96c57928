// Reads the list under `benchmarks`, where one entry with a `for` stands for many.
#pragma once

#include "suite/suite.h"

// Adds the benchmarks to a suite that has its other keys read, and checks the names that those
// keys give. `root` is the top of the file.
bool entries_read(const struct node *root, const struct scope *scope, struct suite *suite,
                  struct error *error);

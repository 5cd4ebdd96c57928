// The suites that are installed with the tool.
#pragma once

#include "base/error.h"
#include "base/vector.h"

#define SUITES_PART "share/gauntlet/suites"

// Their names, sorted.
string_list catalog_names(void);

// The file that an operand means, as a new string: a built-in suite's, or else itself. NULL, with
// a suggestion, for a bare word that is neither.
char *catalog_find(const char *operand, struct error *error);

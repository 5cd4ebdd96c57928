// From a file's bytes to text.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

// Rewrites `contents` as valid UTF-8 with no byte-order mark and no NUL, whose lines end in LF.
// Reads UTF-8, UTF-16 and UTF-32; a byte that is not UTF-8 is taken as Windows-1252. Fails for
// what is not text.
bool decode_text(struct buffer *contents, struct error *error);

// What a merged input's variants are called, by the rules in merge.h.
#pragma once

#include "model/merge.h"

// The names for inputs[which], in its own order. Sets *after_file if its file names a lone variant.
string_list name_variants(const struct merge_input *inputs, size_t count, size_t which,
                          bool *after_file);

// Whether the inputs hold the same variants, and so are compared with each other.
bool inputs_are_sides(const struct merge_input *inputs, size_t count, const char *baseline);
// What such an input is called as a whole: by its label, or else its file.
NEVER_NULL char *name_side(const struct merge_input *inputs, size_t count, size_t which);
// A variant's name without the result's own label before it.
const char *bare_variant(const struct result *result, const char *variant);

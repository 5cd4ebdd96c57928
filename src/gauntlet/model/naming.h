// What a merged input's variants are called, by the rules in merge.h.
#pragma once

#include "model/merge.h"

// The names for inputs[which], in its own order. Sets *after_file if its file names a lone variant.
string_list name_variants(const struct merge_input *inputs, size_t count, size_t which,
                          bool *after_file);

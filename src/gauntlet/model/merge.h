// Lines up results from several files, or renames and trims one.
#pragma once

#include "base/error.h"
#include "model/result.h"

#include <regex.h>

struct merge_input {
    struct result *result;
    const char *path;  // as the user gave it; NULL for a live run
    const char *label; // NULL if the user gave none
};

// Each pointer may be NULL.
struct merge_options {
    const regex_t *only;         // keeps the benchmarks that it matches, and the controls
    const string_list *controls; // beside the inputs' own
    const char *baseline;        // that the user asked for
    bool keep_inputs;            // leaves them as they are
};

// Builds one result from `count` inputs, or returns NULL if they contradict each other.
//  - A label replaces the name of an input's lone variant, or prefixes several as LABEL/NAME.
//  - With no label, a lone variant among several inputs is named after its file.
//  - Inputs with one label are pooled, unless they come from different hosts: then each host joins
//    the names of its benchmarks.
//  - Inputs that hold the same variants under no common label are sides. Each side becomes one
//    variant, and its own variants join the benchmarks' names as VARIANT/BENCHMARK, so that each is
//    compared with itself. A baseline of the form LABEL/NAME prevents that.
// The criteria are those of the first input that states them.
// Without `keep_inputs`, each input's result is emptied or set to NULL, and only fit to be freed.
struct result *result_merge(struct merge_input *inputs, size_t count, struct merge_options options,
                            struct error *error);

// Applies --label to a live run, as above. Frees `result` and returns its replacement.
NEVER_NULL struct result *result_labelled(struct result *result, const char *label);

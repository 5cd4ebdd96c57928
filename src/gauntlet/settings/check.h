// Whether the allocator that served a program acts on a variant's own settings.
#pragma once

#include "proof/proof.h"

struct settings_verdict {
    char *refusal;         // a setting that is shown to be rejected or ignored, and why; or NULL
    string_list unchecked; // each that could not be checked, and why
};

// `evidence` is of the trial's program under the trial's allocator. Variables that have nothing to
// do with an allocator are passed over, and so is what the variant only repeats from our own.
struct settings_verdict settings_check(struct workspace *workspace, const struct trial *trial,
                                       const struct evidence *evidence);
void settings_verdict_free(struct settings_verdict *verdict);

// Which allocator served: "glibc", "gtmalloc", "jemalloc", "mimalloc" or "tcmalloc". NULL for any
// other, and for one that is part of the program.
const char *settings_allocator(struct workspace *workspace, const struct evidence *evidence);

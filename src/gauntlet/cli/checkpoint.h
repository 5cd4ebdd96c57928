// Saves a race's finished rounds beside its export as it goes, in case the tool is killed.
#pragma once

#include "render/view/presentation.h"

// Zeroed, it saves nothing.
struct checkpoint {
    const char *export; // the file that it goes beside
    char *path;         // once it has been written
    double due;
};

struct checkpoint checkpoint_for(const struct presentation *presentation);

// Saves the result, unless that was done so lately that it would slow the race.
void checkpoint_save(struct checkpoint *checkpoint, const struct result *result);

// Removes the file, once the exports hold all that it did.
void checkpoint_discard(struct checkpoint *checkpoint);
void checkpoint_free(struct checkpoint *checkpoint);

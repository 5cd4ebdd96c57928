// Saves a race's finished rounds as it goes, in case the tool is killed.
#pragma once

#include "render/view/presentation.h"

// Zeroed, it saves nothing.
struct checkpoint {
    const char *export;   // the file that it goes beside
    char *folder;         // where it goes if there is no such file
    const char *label;    // or NULL
    char *path;           // once it has been written
    double interval, due; // seconds
};

struct checkpoint checkpoint_for(const struct presentation *presentation, const char *label);

// Saves the result, unless that was done so lately that it would slow the race.
void checkpoint_save(struct checkpoint *checkpoint, struct result *result);

// Removes the file, once the report holds all that it did.
void checkpoint_discard(struct checkpoint *checkpoint);
void checkpoint_free(struct checkpoint *checkpoint);

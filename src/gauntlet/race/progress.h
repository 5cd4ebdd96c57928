// One line on a terminal's standard error, redrawn in place. In a pipe there is none.
#pragma once

#include <stdbool.h>

struct progress {
    bool enabled, visible;
    double drawn_at;
};

struct progress progress_new(bool wanted);

// Whether it is time to draw again.
bool progress_is_due(const struct progress *progress);

// `done` is from 0 to 1, or negative to leave out the bar.
void progress_draw(struct progress *progress, const char *label, double done, const char *status);
void progress_clear(struct progress *progress);

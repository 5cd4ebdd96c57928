/* The optional thread that gives cached memory back once the program has been idle for a while. */
#pragma once

#include "base/common.h"

enum background_state { BACKGROUND_OFF, BACKGROUND_WANTED, BACKGROUND_ON };

/* It orders nothing: whoever moves it from WANTED to ON starts the thread. */
extern HIDDEN _Atomic uint32_t background_state;

void background_enable(bool enabled);
void background_start(void);

/* Called from allocations, with no lock held. The thread starts there because the library's
 * constructor runs too early for it, and because a fork loses it. */
static inline void background_start_if_wanted(void) {
    if (unlikely(load_relaxed(&background_state) == BACKGROUND_WANTED)) background_start();
}

void background_lost_in_fork(void);

// The looks of one run, in bounded memory however long it is.
#pragma once

#include "growth/look.h"

enum { MOST_LOOKS = 300 };

typedef VECTOR(struct look) history;

// Takes the look. When it is full, it drops the one that leaves the smallest gap in time, but never
// one of the latest or the highest.
void history_add(history *looks, struct look look);

// Each drops the looks that have that mark, unless too few would be left.
void history_drop_torn(history *looks);
void history_drop_moving(history *looks);

// For a program that ended by itself: drops the looks from after it began to end.
void history_drop_ending(history *looks);

// The look with the most resident memory. There must be one.
const struct look *history_peak(const history *looks);
void history_free(history *looks);

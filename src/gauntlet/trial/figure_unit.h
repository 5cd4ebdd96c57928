// The unit of a figure that a program prints.
#pragma once

#include "trial/plan.h"

// Results hold times in seconds and sizes in bytes. If the rule's unit is a multiple of one, such
// as "ms", this replaces it and sets the rule's scale. Any other unit stays as it is.
void figure_convert_unit(struct figure_rule *rule);

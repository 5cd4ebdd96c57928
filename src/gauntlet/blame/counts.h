// From a census run to a variant's figures.
#pragma once

#include "blame/inquiry.h"
#include "blame/sites.h"

// Adds every key that comes from the census. It fills in costs.calls itself.
void counts_write(struct blame_entry *entry, const struct inquiry *census, struct namer *namer,
                  struct costs costs);

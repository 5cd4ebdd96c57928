// The opening screen of a report at a terminal: each variant's main metric and memory, and then as
// much detail as there is room for.
#pragma once

#include "render/view/presentation.h"
#include "render/view/view.h"

struct screen {
    table_list tables;
    char *rest; // a sentence on what --all would add, or NULL
};

// `lines` is the room for the tables and that sentence. What must be shown may exceed it.
struct screen screen_of(const struct judgement *judgement, const struct style *style, size_t lines);
void screen_free(struct screen *screen);

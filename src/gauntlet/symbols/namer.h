// Names the frames of the call stacks that the taps record.
#pragma once

#include "base/alloc.h"
#include "model/place.h"
#include "symbols/symbols.h"
#include "tap/modules.h"

// Looking a frame up is slow, so one of these serves all variants. Zeroed, it is empty.
struct namer {
    struct symbols symbols;
    struct index keys;
    VECTOR(place_list) places;
};

struct frame {
    const char *library; // in the table of modules; "" if the code was in no file
    uint64_t offset;     // of the call, as the file has it
    place_list places;   // the namer's; never empty
};
struct frame namer_find(struct namer *namer, const struct module modules[LEDGER_MODULES],
                        uint64_t frame);
void namer_free(struct namer *namer);

// The function's name, or else the library and offset.
NEVER_NULL char *frame_name(const struct frame *frame, const struct place *place);
// One of the frame's places, with strings of its own.
struct code_place code_place_of(const struct frame *frame, const struct place *place);
// Code from a system header, as std::allocator is, tells the user nothing.
bool place_is_systems(const struct place *place);

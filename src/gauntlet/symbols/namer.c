#include "symbols/namer.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

struct frame namer_find(struct namer *namer, const struct module modules[LEDGER_MODULES],
                        uint64_t word) {
    uint64_t module = word >> MODULE_SHIFT;
    const char *path = module < LEDGER_MODULES ? modules[module].path : "";
    struct frame frame = {.library = strnlen(path, LEDGER_PATH_SIZE) < LEDGER_PATH_SIZE ? path : "",
                          .offset = word % (1ULL << MODULE_SHIFT) - 1};
    char *key = xformat("%" PRIx64 " %s", frame.offset, frame.library);
    size_t number = index_add(&namer->keys, key);
    free(key);
    if (number == namer->places.count)
        vector_push(&namer->places, symbols_find(&namer->symbols, frame.library, frame.offset));
    frame.places = namer->places.items[number];
    return frame;
}

void namer_free(struct namer *namer) {
    vector_each(places, &namer->places) place_list_free(places);
    vector_free(&namer->places);
    index_free(&namer->keys);
    symbols_free(&namer->symbols);
}

char *frame_name(const struct frame *frame, const struct place *place) {
    if (place->function) return xstrdup(place->function);
    return xformat("%s%s0x%" PRIx64, basename(frame->library), *frame->library ? "+" : "",
                   frame->offset);
}

bool place_is_systems(const struct place *place) {
    return place->file &&
           (text_starts_with(place->file, "/usr/include/") || strstr(place->file, "/include/c++/"));
}

struct code_place code_place_of(const struct frame *frame, const struct place *place) {
    struct code_place named = {.name = frame_name(frame, place),
                               .library = xstrdup(frame->library),
                               .line = place->file ? (double)place->line : NAN,
                               .offset = (double)frame->offset};
    string_set(&named.function, place->function);
    string_set(&named.file, place->file);
    return named;
}

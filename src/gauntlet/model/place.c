#include "model/place.h"

const struct schema code_place_schema = RECORD(struct code_place, PLACE_FIELDS);

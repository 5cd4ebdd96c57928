// What `gauntlet blame` found: an entry for each benchmark and variant, with the keys that
// docs/blame.md lists. They stay JSON, in result.extras, so that a live run and a saved file are
// shown by the same code. A file may lack any key, or have another type there.
#pragma once

#include "model/result.h"

#include <jansson.h>

// A new reference to the array of entries; NULL if the result has none.
json_t *findings_load(const struct result *result);
void findings_store(struct result *result, const json_t *entries);

// "" unless the member is a string.
const char *finding_text(const json_t *object, const char *key);
// NAN unless the member is a number.
double finding_number(const json_t *object, const char *key);

// Null for NULL. Bytes that are not UTF-8 are replaced.
json_t *finding_string(const char *text);
// Rounded to the digits that a measurement has, but whole numbers are exact. Null unless finite.
json_t *finding_value(double value);
void finding_set_text(json_t *object, const char *key, const char *text);
void finding_set_number(json_t *object, const char *key, double value);
// Adds an empty member, and returns it borrowed.
json_t *finding_add_object(json_t *object, const char *key);
json_t *finding_add_array(json_t *object, const char *key);
// Likewise, an empty object at the end of an array.
json_t *finding_append_object(json_t *array);

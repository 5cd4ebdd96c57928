#include "model/findings.h"

#include "base/text.h"

#include <math.h>

static const char key_in_file[] = "blame";

json_t *findings_load(const struct result *result) {
    const char *text = facts_get(&result->extras, key_in_file);
    json_t *entries = text ? json_loads(text, 0, NULL) : NULL;
    if (json_is_array(entries)) return entries;
    json_decref(entries);
    return NULL;
}

void findings_store(struct result *result, const json_t *entries) {
    enum { DIGITS = 6 };
    struct buffer text = {0};
    buffer_putc(&text, '[');
    for (size_t i = 0; i < json_array_size(entries); i++) {
        char *entry =
            json_dumps(json_array_get(entries, i), JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS));
        buffer_printf(&text, "%s\n    %s", i ? "," : "", entry ? entry : "null");
        free(entry);
    }
    buffer_puts(&text, "\n  ]");
    facts_set(&result->extras, key_in_file, text.data);
    buffer_free(&text);
}

const char *finding_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double finding_number(const json_t *object, const char *key) {
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

json_t *finding_string(const char *text) {
    if (!text) return json_null();
    char *valid = utf8_repair(text, strlen(text));
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

json_t *finding_value(double value) {
    if (!isfinite(value)) return json_null();
    bool is_whole = value == trunc(value) && fabs(value) < 0x1p53;
    return is_whole ? json_integer((json_int_t)value) : json_real(value);
}

void finding_set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, finding_string(text));
}

void finding_set_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, finding_value(value));
}

json_t *finding_add_object(json_t *object, const char *key) {
    json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *finding_add_array(json_t *object, const char *key) {
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *finding_append_object(json_t *array) {
    json_array_append_new(array, json_object());
    return json_array_get(array, json_array_size(array) - 1);
}

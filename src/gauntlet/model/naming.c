#include "model/naming.h"

#include "base/text.h"

enum name_form { FORM_STEM, FORM_BASE, FORM_PATH };

static char *file_name(const char *path, enum name_form form) {
    if (text_equal(path, "-")) return xstrdup("stdin");
    if (strlen(path) > 1 && text_ends_with(path, "/")) { // a folder, as a shell completes it
        char *bare = xstrndup(path, strlen(path) - 1), *name = file_name(bare, form);
        free(bare);
        return name;
    }
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    const char *dot = strrchr(base, '.');
    // In "linux-6.1" the digits are no extension.
    bool extension = dot && dot > base && dot[1 + strspn(dot + 1, "0123456789")];
    if (form == FORM_STEM && extension) return xstrndup(base, (size_t)(dot - base));
    return xstrdup(form == FORM_PATH ? path : base);
}

// The shortest form of the path that no other input shares.
static char *distinct_file_name(const struct merge_input *inputs, size_t count, size_t which) {
    const char *path = inputs[which].path;
    size_t repeats = 0;
    for (size_t i = 0; i < which; i++) repeats += text_equal(inputs[i].path, path);
    if (repeats) return xformat("%s#%zu", path, repeats + 1);
    for (enum name_form form = FORM_STEM;; form++) {
        char *name = file_name(path, form);
        bool shared = false;
        for (size_t i = 0; i < count && !shared; i++) {
            char *other = file_name(inputs[i].path, form);
            shared = !text_equal(inputs[i].path, path) && text_equal(other, name);
            free(other);
        }
        if (!shared || form == FORM_PATH) return name;
        free(name);
    }
}

string_list name_variants(const struct merge_input *inputs, size_t count, size_t which,
                          bool *after_file) {
    const struct merge_input *input = &inputs[which];
    size_t variants = index_count(&input->result->variants);
    bool lone = variants == 1;
    string_list names = {0};
    for (size_t i = 0; i < variants; i++) {
        const char *own = index_key(&input->result->variants, i);
        bool unnamed = text_equal(own, UNNAMED_VARIANT);
        char *name;
        if (input->label) {
            name = lone || unnamed ? xstrdup(input->label) : xformat("%s/%s", input->label, own);
        } else if (lone && input->result->label) {
            name = xstrdup(input->result->label);
        } else if (input->path &&
                   (unnamed || (lone && count > 1 && !input->result->variants_are_labels))) {
            name = distinct_file_name(inputs, count, which);
            *after_file = lone;
        } else if (count > 1 && input->result->growth.count && !input->result->series.count &&
                   !input->result->label) {
            // Runs of `growth` never pool, so they are named after their files.
            char *file = distinct_file_name(inputs, count, which);
            name = xformat("%s/%s", file, own);
            free(file);
        } else {
            name = xstrdup(own);
        }
        vector_push(&names, name);
    }
    return names;
}

// Given, or its own; NULL if it has neither.
static const char *label_of(const struct merge_input *input) {
    return input->label ? input->label : input->result->label;
}

char *name_side(const struct merge_input *inputs, size_t count, size_t which) {
    const char *label = label_of(&inputs[which]);
    return label ? xstrdup(label) : distinct_file_name(inputs, count, which);
}

const char *bare_variant(const struct result *result, const char *variant) {
    const char *label = result->label;
    bool prefixed = label && text_starts_with(variant, label) && variant[strlen(label)] == '/';
    return prefixed ? variant + strlen(label) + 1 : variant;
}

static bool may_pool(const struct merge_input *a, const struct merge_input *b) {
    if (label_of(a) || label_of(b)) return text_equal(label_of(a), label_of(b));
    const char *race = a->result->sources.items[0].race;
    return (a->result->variants_are_labels && b->result->variants_are_labels) ||
           (race && text_equal(race, b->result->sources.items[0].race));
}

static bool has_several(const struct merge_input *input) {
    return index_count(&input->result->variants) > 1;
}

// Whether every input has a label, and `name` is LABEL/VARIANT for one of them.
static bool is_labelled_variant(const struct merge_input *inputs, size_t count, const char *name) {
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        if (!label_of(&inputs[i])) return false;
        bool after_file;
        string_list names = name_variants(inputs, count, i, &after_file);
        vector_each(each, &names) found |= has_several(&inputs[i]) && text_equal(*each, name);
        string_list_free(&names);
    }
    return found;
}

bool inputs_are_sides(const struct merge_input *inputs, size_t count, const char *baseline) {
    bool several = false, found = false;
    for (size_t i = 0; i < count; i++) several |= has_several(&inputs[i]);
    if (count < 2 || !several || is_labelled_variant(inputs, count, baseline)) return false;
    struct index keys = {0};                          // a benchmark and a variant
    VECTOR(const struct merge_input *) holders = {0}; // the first input with each
    struct buffer key = {0};
    for (const struct merge_input *input = inputs; input < inputs + count && !found; input++) {
        vector_each(series, &input->result->series) {
            buffer_truncate(&key, 0);
            buffer_append(&key, (*series)->benchmark, strlen((*series)->benchmark) + 1);
            buffer_puts(&key, bare_variant(input->result, (*series)->variant));
            size_t number = index_add_bytes(&keys, key.data, key.length);
            if (number >= holders.count) {
                vector_push(&holders, input);
                continue;
            }
            const struct merge_input *holder = holders.items[number];
            found |= holder != input && (has_several(holder) || has_several(input)) &&
                     !may_pool(holder, input);
        }
    }
    buffer_free(&key);
    vector_free(&holders);
    index_free(&keys);
    return found;
}

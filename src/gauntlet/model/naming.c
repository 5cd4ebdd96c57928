#include "model/naming.h"

#include "base/text.h"

enum name_form { FORM_STEM, FORM_BASE, FORM_PATH };

static char *file_name(const char *path, enum name_form form) {
    if (text_equal(path, "-")) return xstrdup("stdin");
    const char *slash = strrchr(path, '/'), *base = slash && slash[1] ? slash + 1 : path;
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
        } else if (input->path && (unnamed || (lone && count > 1))) {
            name = distinct_file_name(inputs, count, which);
            *after_file = lone;
        } else {
            name = xstrdup(own);
        }
        vector_push(&names, name);
    }
    return names;
}

#include "tune/candidates.h"

#include "base/text.h"
#include "process/install.h"
#include "settings/setting.h"
#include "suite/fields.h"

#define BUILT_IN_PART "share/gauntlet/candidates.yaml"

enum { MOST_CANDIDATES = 1000, MOST_BYTES = 1 << 20 };

static bool read_version(const struct node *node, const struct scope *scope, void *target,
                         struct error *error) {
    if (!read_text(node, scope, target, error)) return false;
    const char *text = *(char **)target;
    return (*text && !text[strspn(text, "0123456789.")]) ||
           node_fail(node, error, "\"%s\" is not a version; write one such as 5.3", text);
}

static bool read_purpose(const struct node *node, const struct scope *scope, void *target,
                         struct error *error) {
    static const char *const names[] = {[PURPOSE_SPEED] = "speed", [PURPOSE_MEMORY] = "memory"};
    size_t choice = PURPOSE_EITHER;
    bool known = read_choice(node, scope, names, COUNT_OF(names), &choice, error);
    *(enum purpose *)target = (enum purpose)choice;
    return known;
}

static const struct field candidate_fields[] = {
    {"name", read_text, offsetof(struct candidate, name)},
    {"allocator", read_text, offsetof(struct candidate, allocator)},
    {"since", read_version, offsetof(struct candidate, since)},
    {"before", read_version, offsetof(struct candidate, before)},
    {"for", read_purpose, offsetof(struct candidate, purpose)},
    {"env", read_environment, offsetof(struct candidate, environment)},
    {0},
};

static bool read_candidate(const struct node *node, const struct scope *scope, void *target,
                           struct error *error) {
    candidate_list *candidates = target;
    vector_push(candidates, (struct candidate){.purpose = PURPOSE_EITHER});
    struct candidate *candidate = vector_last(candidates);
    const char *what = "a candidate";
    if (!fields_check(node, what, (const struct field *[]){candidate_fields, NULL}, error) ||
        !fields_read(node, NULL, candidate_fields, scope, candidate, error) ||
        !fields_require(node, what, "env", candidate->environment.items, error))
        return false;
    if (!candidate->name) candidate->name = xstrdup(candidate->environment.items[0]);
    return true;
}

static bool read_root(const struct node *root, candidate_list *candidates, struct error *error) {
    static const struct field keys[] = {{.key = "version"}, {.key = "candidates"}, {0}};
    const char *what = "a file of candidates";
    const struct node *version = node_get(root, "version"), *list = node_get(root, "candidates");
    if (!fields_check(root, what, (const struct field *[]){keys, NULL}, error)) return false;
    if (version && !text_equal(version->text, "1"))
        return node_fail(version, error, "this release of Gauntlet reads version 1");
    size_t bytes_left = MOST_BYTES;
    struct scope scope = {.mode = MODE_DEFAULT, .folder = ".", .bytes_left = &bytes_left};
    return fields_require(root, what, "candidates", list, error) &&
           expect_list(list, MOST_CANDIDATES, error) &&
           read_each(list, &scope, read_candidate, candidates, error);
}

bool candidates_read(const char *path, candidate_list *candidates, struct error *error) {
    char *chosen = path ? xstrdup(path) : install_path(BUILT_IN_PART);
    struct document document;
    bool read =
        document_read(chosen, &document, error) && read_root(document.root, candidates, error);
    document_free(&document);
    free(chosen);
    return read;
}

void candidate_list_free(candidate_list *candidates) {
    vector_each(candidate, candidates) {
        free(candidate->name);
        free(candidate->allocator);
        free(candidate->since);
        free(candidate->before);
        string_list_free(&candidate->environment);
    }
    vector_free(candidates);
}

// Part by part, with a missing part as 0: 5.3 is 5.3.0, and 2.10 comes after 2.9.
static bool is_earlier(const char *version, const char *other) {
    while (*version || *other) {
        unsigned long part = strtoul(version, NULL, 10), other_part = strtoul(other, NULL, 10);
        if (part != other_part) return part < other_part;
        version += strcspn(version, ".");
        other += strcspn(other, ".");
        version += *version == '.';
        other += *other == '.';
    }
    return false;
}

bool candidate_in_version(const struct candidate *candidate, const char *version) {
    return !version || ((!candidate->since || !is_earlier(version, candidate->since)) &&
                        (!candidate->before || is_earlier(version, candidate->before)));
}

static size_t count_settings(const struct candidate *one, const struct candidate *other) {
    setting_list settings = {0};
    vector_each(assignment, &one->environment) settings_add(&settings, *assignment);
    vector_each(assignment, &other->environment) settings_add(&settings, *assignment);
    size_t count = settings.count;
    setting_list_free(&settings);
    return count;
}

bool candidates_compatible(const struct candidate *one, const struct candidate *other) {
    return count_settings(one, other) == count_settings(one, one) + count_settings(other, other);
}

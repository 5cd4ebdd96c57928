#include "suite/fields.h"

#include "base/text.h"
#include "base/units.h"
#include "process/patterns.h"
#include "process/variables.h"
#include "trial/plan.h"

#include <strings.h>

enum { MOST_COUNT = 1000000, MOST_LISTED = 40 };

static bool fail_among(const struct node *node, const char *problem, const char *given,
                       const char *const *names, size_t count, struct error *error) {
    const char *near = text_nearest(given, names, count);
    if (near)
        return node_fail(node, error, "%s \"%.80s\"; did you mean \"%s\"?", problem, given, near);
    struct buffer some = {0};
    for (size_t i = 0; i < count && i < MOST_LISTED; i++)
        buffer_printf(&some, "%s%.40s", i ? ", " : "", names[i]);
    error_format(error, "%s \"%.80s\"; choose from %s%s", problem, given, buffer_text(&some),
                 count > MOST_LISTED ? ", ..." : "");
    node_locate(node, error);
    buffer_free(&some);
    return false;
}

bool check_among(const struct node *node, const char *problem, const char *given,
                 const struct index *names, struct error *error) {
    if (index_find(names, given) != NOT_FOUND) return true;
    VECTOR(const char *) all = {0};
    for (size_t i = 0; i < index_count(names); i++) vector_push(&all, index_key(names, i));
    fail_among(node, problem, given, all.items, all.count, error);
    vector_free(&all);
    return false;
}

bool fields_check(const struct node *map, const char *what, const struct field *const *tables,
                  struct error *error) {
    if (map->kind != NODE_MAP)
        return node_fail(map, error, "%s is a mapping, with lines such as `%s: ...`", what,
                         tables[0]->key);
    struct index names = {0};
    for (; *tables; tables++)
        for (const struct field *field = *tables; field->key; field++)
            index_add(&names, field->key);
    bool known = true;
    vector_each(pair, &map->pairs) {
        known = known && check_among(pair->key, "unknown key", pair->key->text, &names, error);
    }
    index_free(&names);
    return known;
}

void error_respell(struct error *error, const char *option, const char *key) {
    const struct error old = *error;
    const char *found = strstr(old.text, option);
    if (found)
        error_format(error, "%.*s%s%s", (int)(found - old.text), old.text, key,
                     found + strlen(option));
}

bool fields_require(const struct node *map, const char *what, const char *key, const void *value,
                    struct error *error) {
    return value || node_fail(map, error, "%s has no `%s`; add one", what, key);
}

bool fields_read(const struct node *map, const struct node *defaults, const struct field *table,
                 const struct scope *scope, void *target, struct error *error) {
    for (const struct field *field = table; field->key; field++) {
        if (!field->read) continue;
        const struct node *node = scope_choose(scope, node_get(map, field->key));
        if (!node) node = scope_choose(scope, node_get(defaults, field->key));
        if (node && !field->read(node, scope, (char *)target + field->offset, error)) return false;
    }
    return true;
}

bool read_each(const struct node *node, const struct scope *scope, field_reader *read, void *target,
               struct error *error) {
    if (node->kind != NODE_LIST) return read(node, scope, target, error);
    vector_each(item, &node->items)
        if (!read(*item, scope, target, error)) return false;
    return true;
}

static char *text_of(const struct node *node, const struct scope *scope, struct error *error) {
    return expect_text(node, error) ? scope_expand(scope, node, AS_TEXT, error) : NULL;
}

// Ends a reader: frees the text, and gives a parser's failure its place.
static bool finish(const struct node *node, char *text, bool parsed, struct error *error) {
    if (!parsed) node_locate(node, error);
    free(text);
    return parsed;
}

bool read_choice(const struct node *node, const struct scope *scope, const char *const *names,
                 size_t count, size_t *choice, struct error *error) {
    char *text = text_of(node, scope, error);
    if (!text) return false;
    for (*choice = 0; *choice < count; ++*choice)
        if (strcasecmp(text, names[*choice]) == 0) return finish(node, text, true, error);
    fail_among(node, "cannot be", text, names, count, error);
    free(text);
    return false;
}

static bool expect_map(const struct node *node, const char *example, struct error *error) {
    return node->kind == NODE_MAP ||
           node_fail(node, error, "expected a mapping, with lines such as `%s`", example);
}

bool expect_list(const struct node *node, size_t most, struct error *error) {
    if (node->kind != NODE_LIST || !node->items.count)
        return node_fail(node, error, "expected a list, with items that start `- name: ...`");
    return node->items.count <= most || node_fail(node, error, "there may be at most %zu", most);
}

bool check_variables(const struct node *node, struct error *error) {
    if (!node) return true;
    if (!expect_map(node, "size: 100", error)) return false;
    vector_each(pair, &node->pairs) {
        const char *name = pair->key->text;
        if (!is_variable_name(name))
            return node_fail(pair->key, error,
                             "\"%s\" cannot name a variable; use a letter, then letters, digits, "
                             "- and _",
                             name);
        if (text_equal(name, "dir") || text_equal(name, "ready"))
            return node_fail(pair->key, error, "{%s} is set for each run; use another name", name);
    }
    return true;
}

bool read_text(const struct node *node, const struct scope *scope, void *target,
               struct error *error) {
    char *text = text_of(node, scope, error), **slot = target;
    if (!text) return false;
    free(*slot);
    *slot = text;
    return true;
}

static bool read_next_text(const struct node *node, const struct scope *scope, void *target,
                           struct error *error) {
    string_list *texts = target;
    vector_push(texts, NULL);
    return read_text(node, scope, vector_last(texts), error);
}

bool read_texts(const struct node *node, const struct scope *scope, void *target,
                struct error *error) {
    return read_each(node, scope, read_next_text, target, error);
}

static bool check_pattern(const struct node *node, const char *text, struct error *error) {
    regex_t pattern;
    if (!pattern_compile(&pattern, text, error)) return finish(node, NULL, false, error);
    regfree(&pattern);
    return true;
}

bool read_pattern(const struct node *node, const struct scope *scope, void *target,
                  struct error *error) {
    return read_text(node, scope, target, error) && check_pattern(node, *(char **)target, error);
}

static bool read_next_pattern(const struct node *node, const struct scope *scope, void *target,
                              struct error *error) {
    string_list *patterns = target;
    return read_next_text(node, scope, patterns, error) &&
           check_pattern(node, *vector_last(patterns), error);
}

bool read_patterns(const struct node *node, const struct scope *scope, void *target,
                   struct error *error) {
    return read_each(node, scope, read_next_pattern, target, error);
}

bool read_environment(const struct node *node, const struct scope *scope, void *target,
                      struct error *error) {
    if (!expect_map(node, "NAME: value", error)) return false;
    vector_each(pair, &node->pairs) {
        const char *name = pair->key->text;
        if (!*name || strchr(name, '='))
            return node_fail(pair->key, error, "\"%s\" is not a name; write NAME: value", name);
        const struct node *given = scope_choose(scope, pair->value);
        if (!given) continue;
        char *value = scope_expand(scope, given, AS_TEXT, error);
        if (!value) return false;
        char *assignment = xformat("%s=%s", name, value);
        variables_set(target, assignment);
        free(assignment);
        free(value);
    }
    return true;
}

bool read_packages(const struct node *node, const struct scope *scope, void *target,
                   struct error *error) {
    if (!expect_map(node, "PROGRAM: PACKAGE", error)) return false;
    vector_each(pair, &node->pairs) {
        char *program = text_of(pair->key, scope, error);
        char *package = program ? text_of(pair->value, scope, error) : NULL;
        if (package) facts_set(target, program, package);
        free(program);
        if (!package) return false;
        free(package);
    }
    return true;
}

bool read_flag(const struct node *node, const struct scope *scope, void *target,
               struct error *error) {
    static const char *const names[] = {"false", "true", "no", "yes", "off", "on"};
    size_t choice;
    if (!read_choice(node, scope, names, COUNT_OF(names), &choice, error)) return false;
    *(bool *)target = choice % 2;
    return true;
}

static bool read_between(const struct node *node, const struct scope *scope, uint64_t least,
                         uint64_t most, uint64_t *number, struct error *error) {
    char *text = text_of(node, scope, error);
    return text && finish(node, text, parse_count(text, least, most, number, error), error);
}

bool read_count(const struct node *node, const struct scope *scope, void *target,
                struct error *error) {
    uint64_t count;
    if (!read_between(node, scope, 0, MOST_COUNT, &count, error)) return false;
    *(size_t *)target = count;
    return true;
}

bool read_port(const struct node *node, const struct scope *scope, void *target,
               struct error *error) {
    uint64_t port;
    if (!read_between(node, scope, 1, UINT16_MAX, &port, error)) return false;
    *(uint16_t *)target = port;
    return true;
}

bool read_time(const struct node *node, const struct scope *scope, void *target,
               struct error *error) {
    char *text = text_of(node, scope, error);
    return text && finish(node, text, parse_time(text, target, error), error) &&
           (*(double *)target > 0 || node_fail(node, error, "give a time above zero, such as 1s"));
}

bool read_percent(const struct node *node, const struct scope *scope, void *target,
                  struct error *error) {
    char *text = text_of(node, scope, error);
    return text && finish(node, text, parse_percent(text, target, error), error);
}

bool read_cpus(const struct node *node, const struct scope *scope, void *target,
               struct error *error) {
    char *text = text_of(node, scope, error);
    return text && finish(node, text, parse_cpus(text, target, error), error);
}

// Each item of the list is one word, whatever it holds.
static bool read_words(const struct node *list, const struct scope *scope, struct command *command,
                       struct error *error) {
    string_list words = {0};
    bool read = list->items.count || node_fail(list, error, "it is empty; name a program to run");
    vector_each(item, &list->items) {
        char *word = read ? scope_expand(scope, *item, AS_WORD, error) : NULL;
        if ((read = word != NULL)) vector_push(&words, word);
    }
    if (read) *command = command_of_words(words.items, words.count);
    string_list_free(&words);
    return read;
}

bool read_command(const struct node *node, const struct scope *scope, void *target,
                  struct error *error) {
    if (node->kind == NODE_LIST) return read_words(node, scope, target, error);
    char *text = expect_text(node, error) ? scope_expand(scope, node, AS_COMMAND, error) : NULL;
    if (!text) return false;
    bool parsed = command_parse(text, scope->shell, target, error);
    if (!parsed) error_respell(error, "--shell sh", "`shell: sh`");
    return finish(node, text, parsed, error);
}

bool read_next_command(const struct node *node, const struct scope *scope, void *target,
                       struct error *error) {
    command_list *commands = target;
    vector_push(commands, (struct command){0});
    return read_command(node, scope, vector_last(commands), error);
}

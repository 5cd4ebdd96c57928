#include "settings/setting.h"

#include "base/text.h"
#include "process/variables.h"

static const struct list_syntax {
    const char *variable, *between_items, *before_value;
} lists[] = {{GLIBC_VARIABLE, ":", "="}, {JEMALLOC_VARIABLE, ",", ":"}};

static const struct list_syntax *syntax_of(const char *variable) {
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (text_equal(variable, lists[i].variable)) return &lists[i];
    return NULL;
}

static void setting_free(struct setting *setting) {
    free(setting->variable);
    free(setting->name);
    free(setting->value);
    free(setting->assignment);
}

const struct setting *settings_find(const setting_list *settings, const struct setting *like) {
    vector_each(setting, settings) {
        if (text_equal(setting->variable, like->variable) && text_equal(setting->name, like->name))
            return setting;
    }
    return NULL;
}

// `pair` is the name and the value, with `separator` between them.
static void add_pair(setting_list *settings, const char *variable, const char *pair,
                     const char *separator, char *assignment) {
    size_t length = strcspn(pair, separator);
    struct setting setting = {xstrdup(variable), xstrndup(pair, length),
                              xstrdup(pair[length] ? pair + length + 1 : ""), assignment};
    const struct setting *earlier = settings_find(settings, &setting);
    if (!earlier) {
        vector_push(settings, setting);
        return;
    }
    struct setting *slot = &settings->items[earlier - settings->items];
    setting_free(slot);
    *slot = setting;
}

void settings_add(setting_list *settings, const char *assignment) {
    char *variable = xstrdup(assignment), *rest = variable;
    strsep(&rest, "=");
    const struct list_syntax *syntax = syntax_of(variable);
    if (!syntax) add_pair(settings, variable, assignment, "=", xstrdup(assignment));
    for (char *item; syntax && (item = strsep(&rest, syntax->between_items));)
        if (*item)
            add_pair(settings, variable, item, syntax->before_value,
                     xformat("%s=%s", variable, item));
    free(variable);
}

void setting_list_free(setting_list *settings) {
    vector_each(setting, settings) setting_free(setting);
    vector_free(settings);
}

void settings_merge(string_list *variables, const char *assignment, const string_list *inherited) {
    char *variable = xstrndup(assignment, strcspn(assignment, "="));
    const struct list_syntax *syntax = syntax_of(variable);
    const char *before = variables_get(variables, variable);
    if (!before && inherited) before = variables_get(inherited, variable);
    char *merged = syntax && before && *before
                       ? xformat("%s=%s%s%s", variable, before, syntax->between_items,
                                 assignment + strlen(variable) + 1)
                       : xstrdup(assignment);
    variables_set(variables, merged);
    free(merged);
    free(variable);
}

#include "suite/catalog.h"

#include "base/text.h"
#include "process/install.h"

#include <dirent.h>
#include <unistd.h>

#define EXTENSION ".yaml"

static int is_suite(const struct dirent *entry) {
    return text_ends_with(entry->d_name, EXTENSION);
}

string_list catalog_names(void) {
    string_list names = {0};
    char *folder = install_path(SUITES_PART);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_suite, alphasort);
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name;
        vector_push(&names, xstrndup(file, strlen(file) - strlen(EXTENSION)));
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return names;
}

static void explain_unknown(const char *name, struct error *error) {
    string_list names = catalog_names();
    const char *near = text_nearest(name, (const char *const *)names.items, names.count);
    if (near)
        error_format(error, "there is no suite \"%s\"; did you mean \"%s\"?", name, near);
    else
        error_format(error, "there is no suite \"%s\"; `gauntlet suite` lists those built in",
                     name);
    string_list_free(&names);
}

char *catalog_find(const char *operand, struct error *error) {
    if (strpbrk(operand, "./") || text_equal(operand, "-")) return xstrdup(operand);
    char *folder = install_path(SUITES_PART), *path = xformat("%s/%s" EXTENSION, folder, operand);
    free(folder);
    if (access(path, F_OK) == 0) return path;
    free(path);
    if (access(operand, F_OK) == 0) return xstrdup(operand);
    explain_unknown(operand, error);
    return NULL;
}

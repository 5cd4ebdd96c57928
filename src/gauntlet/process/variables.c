#include "process/variables.h"

#include "base/text.h"

#include <unistd.h>

#define PAD_NAME "GAUNTLET_PAD"

// Each pad is named PAD_NAME and four digits.
enum { EMPTY_PAD_BYTES = sizeof PAD_NAME "0000=" };

string_list variables_inherited(void) {
    string_list variables = {0};
    for (char **entry = environ; *entry; entry++)
        if (!text_starts_with(*entry, PAD_NAME)) string_list_add(&variables, *entry);
    return variables;
}

static char **find(const string_list *variables, const char *name) {
    size_t length = strcspn(name, "=");
    vector_each(entry, variables) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return entry;
    }
    return NULL;
}

const char *variables_get(const string_list *variables, const char *name) {
    char **entry = find(variables, name);
    return entry ? *entry + strlen(name) + 1 : NULL;
}

void variables_set(string_list *variables, const char *assignment) {
    char **entry = find(variables, assignment);
    if (entry)
        string_set(entry, assignment);
    else
        string_list_add(variables, assignment);
}

void variables_set_all(string_list *variables, const string_list *assignments) {
    vector_each(assignment, assignments) variables_set(variables, *assignment);
}

void variables_preload(string_list *variables, const char *library) {
    const char *others = variables_get(variables, "LD_PRELOAD");
    char *assignment = others && *others ? xformat("LD_PRELOAD=%s:%s", library, others)
                                         : xformat("LD_PRELOAD=%s", library);
    variables_set(variables, assignment);
    free(assignment);
}

static size_t bytes_of(const string_list *variables) {
    size_t bytes = 0;
    vector_each(entry, variables) bytes += strlen(*entry) + 1;
    return bytes;
}

// size->bytes leaves out the names of pads: a list that is short of variables needs more of them.
void variables_make_room(struct variables_size *size, const string_list *variables) {
    if (!size->count || variables->count < size->fewest) size->fewest = variables->count;
    if (size->count <= variables->count) size->count = variables->count + 1;
    if (size->bytes < bytes_of(variables)) size->bytes = bytes_of(variables);
}

void variables_pad(string_list *variables, struct variables_size size, size_t extra) {
    if (variables->count >= size.count) return;
    size_t total = size.bytes + (size.count - size.fewest) * EMPTY_PAD_BYTES + extra;
    while (variables->count < size.count)
        vector_push(variables, xformat(PAD_NAME "%04zu=", size.count - variables->count));
    size_t bytes = bytes_of(variables);
    struct buffer last = {0};
    buffer_puts(&last, *vector_last(variables));
    buffer_repeat(&last, "x", total > bytes ? total - bytes : 0);
    variables_set(variables, last.data);
    buffer_free(&last);
}

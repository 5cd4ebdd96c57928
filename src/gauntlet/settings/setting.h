// One setting of an allocator. A variable holds one, or a list of them as MALLOC_CONF does.
#pragma once

#include "base/error.h"
#include "base/vector.h"

#define GLIBC_VARIABLE "GLIBC_TUNABLES"
#define JEMALLOC_VARIABLE "MALLOC_CONF"

// For "MALLOC_CONF=narenas:1,thp:always", the first is {"MALLOC_CONF", "narenas", "1",
// "MALLOC_CONF=narenas:1"}. Where the variable holds no list, it is the name too.
struct setting {
    char *variable, *name, *value;
    char *assignment; // that would make this setting alone
};
typedef VECTOR(struct setting) setting_list;

// Adds those of NAME=VALUE. Each replaces an earlier one of its name, as it does in the allocator.
void settings_add(setting_list *settings, const char *assignment);
void setting_list_free(setting_list *settings);

// The one with the same variable and name, or NULL.
const struct setting *settings_find(const setting_list *settings, const struct setting *like);

// Adds NAME=VALUE to variables. A list is appended to the one that is there already or, failing
// that, to the one in `inherited`, which may be NULL.
void settings_merge(string_list *variables, const char *assignment, const string_list *inherited);

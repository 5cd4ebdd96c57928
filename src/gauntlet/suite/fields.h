// Reads the keys of a mapping into the members of a struct, as a table says.
#pragma once

#include "suite/scope.h"

// Stores what a node says at `target`, or fails with the node's place and a suggestion.
typedef bool field_reader(const struct node *node, const struct scope *scope, void *target,
                          struct error *error);

// A table ends with a zeroed field.
struct field {
    const char *key;
    field_reader *read; // NULL for a key that the caller reads itself
    size_t offset;
};

// Fails unless the node is a mapping whose keys are all in the tables, which end with NULL.
// `what` names it, as in "a benchmark".
bool fields_check(const struct node *map, const char *what, const struct field *const *tables,
                  struct error *error);

// Fails if `value`, which was read from this key of the mapping, is NULL.
bool fields_require(const struct node *map, const char *what, const char *key, const void *value,
                    struct error *error);

// Unless `given` is one of the names, fails with `problem "given"` and a suggestion.
bool check_among(const struct node *node, const char *problem, const char *given,
                 const struct index *names, struct error *error);

// Reads each field that `map` has, or failing that `defaults`, which may be NULL.
bool fields_read(const struct node *map, const struct node *defaults, const struct field *table,
                 const struct scope *scope, void *target, struct error *error);

// The runner gives its advice in terms of options. This puts a file's key in the place of one.
void error_respell(struct error *error, const char *option, const char *key);

// Calls `read` on each item of a list, or on a lone value.
bool read_each(const struct node *node, const struct scope *scope, field_reader *read, void *target,
               struct error *error);

// Finds the node's text among `count` names.
bool read_choice(const struct node *node, const struct scope *scope, const char *const *names,
                 size_t count, size_t *choice, struct error *error);

// Fails unless the node is a list of 1 to `most` items.
bool expect_list(const struct node *node, size_t most, struct error *error);

// Fails unless the node is NULL, or a mapping whose keys could be variables.
bool check_variables(const struct node *node, struct error *error);

// Each with the type of its target. Lists are added to; the others are replaced.
field_reader read_text;         // char *
field_reader read_texts;        // string_list
field_reader read_pattern;      // char *
field_reader read_patterns;     // string_list
field_reader read_environment;  // string_list of NAME=VALUE
field_reader read_packages;     // struct facts, from a program to its package
field_reader read_flag;         // bool
field_reader read_count;        // size_t, from 0
field_reader read_port;         // uint16_t
field_reader read_time;         // double, above 0
field_reader read_percent;      // double
field_reader read_cpus;         // cpu_set_t
field_reader read_command;      // struct command
field_reader read_next_command; // command_list

// What a value in a suite file depends on: the mode, and the variables that fill its {names}.
#pragma once

#include "model/facts.h"
#include "suite/document.h"

// Each runs all that those before it do.
enum suite_mode { MODE_QUICK, MODE_DEFAULT, MODE_FULL, MODE_COUNT };
extern const char *const mode_names[MODE_COUNT];

// The inner scope wins, except that `overrides` beats all.
struct scope {
    const struct scope *outer;
    const struct node *variables; // a map whose values may use other variables; or NULL
    const struct facts *fixed;    // values that stand as they are; or NULL

    enum suite_mode mode;
    const struct facts *overrides;
    const char *folder; // of the suite file
    const char *shell;  // that commands run through, or NULL
    size_t *bytes_left; // that all expansions together may yet produce
};

// An empty scope inside another.
struct scope scope_within(const struct scope *outer);

// A node such as {quick: 1, default: 5} stands for the mode's value, else the default's, else
// NULL. Any other node, or NULL, stands for itself.
const struct node *scope_choose(const struct scope *scope, const struct node *node);

// Each fails unless the node is text; the second, unless that is not empty too.
bool expect_scalar(const struct node *node, struct error *error);
bool expect_text(const struct node *node, struct error *error);

// Whether this could be the name of a variable.
bool is_variable_name(const char *name);

enum expansion {
    AS_TEXT,
    AS_WORD,    // of a command: {dir} and {ready} are left for the runner
    AS_COMMAND, // likewise, and each value is quoted so that it stays one word
};

// The node's text with its variables filled in, as a new string; NULL on failure.
char *scope_expand(const struct scope *scope, const struct node *node, enum expansion expansion,
                   struct error *error);

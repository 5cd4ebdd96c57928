#include "suite/scope.h"

#include "base/text.h"
#include "process/command.h"

#include <ctype.h>

enum { MOST_NESTING = 16 };

const char *const mode_names[MODE_COUNT] = {"quick", "default", "full"};

struct scope scope_within(const struct scope *outer) {
    struct scope inner = *outer;
    inner.outer = outer;
    inner.variables = NULL;
    inner.fixed = NULL;
    return inner;
}

static bool is_by_mode(const struct node *node) {
    size_t modes = 0;
    for (int mode = 0; mode < MODE_COUNT; mode++) modes += node_get(node, mode_names[mode]) != NULL;
    return modes > 0 && modes == node->pairs.count;
}

const struct node *scope_choose(const struct scope *scope, const struct node *node) {
    if (!is_by_mode(node)) return node;
    const struct node *own = node_get(node, mode_names[scope->mode]);
    return own ? own : node_get(node, mode_names[MODE_DEFAULT]);
}

bool expect_scalar(const struct node *node, struct error *error) {
    if (node->kind == NODE_TEXT) return true;
    if (node->kind == NODE_LIST) return node_fail(node, error, "expected one value, not a list");
    return node_fail(node, error,
                     "expected one value, or one each for quick, default and full; quote text "
                     "that starts with {");
}

bool expect_text(const struct node *node, struct error *error) {
    return expect_scalar(node, error) &&
           (*node->text || node_fail(node, error, "there is no value; give one, or take it out"));
}

static size_t name_length(const char *text) {
    size_t length = 0;
    if (!isalpha((unsigned char)*text)) return 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("-_.", text[length])))
        length++;
    return length;
}

bool is_variable_name(const char *name) {
    return *name && !name[name_length(name)];
}

// The length of the "{name}" that `text` starts with, or 0.
static size_t reference_length(const char *text) {
    size_t length = *text == '{' ? name_length(text + 1) : 0;
    return length && text[length + 1] == '}' ? length + 2 : 0;
}

struct expander {
    const struct scope *scope;
    enum expansion expansion;
    struct error *error;
};

static bool fail_unknown(const struct expander *expander, const struct node *node,
                         const char *name) {
    VECTOR(const char *) known = {0};
    vector_push(&known, "dir");
    vector_push(&known, "ready");
    for (const struct scope *scope = expander->scope; scope; scope = scope->outer) {
        for (size_t i = 0; scope->fixed && i < facts_count(scope->fixed); i++)
            vector_push(&known, facts_key(scope->fixed, i));
        if (scope->variables)
            vector_each(pair, &scope->variables->pairs) vector_push(&known, pair->key->text);
    }
    const char *near = text_nearest(name, known.items, known.count);
    vector_free(&known);
    if (near && !text_equal(near, name))
        return node_fail(node, expander->error, "there is no variable {%s}; did you mean {%s}?",
                         name, near);
    return node_fail(node, expander->error,
                     "{%s} has no value here; give it one under `variables`, or write {{%s}} for "
                     "the text itself",
                     name, name);
}

static bool expand(const struct expander *expander, const struct node *node, int depth,
                   struct buffer *out);

static bool append_variable(const struct expander *expander, const struct node *user,
                            const char *name, int depth, struct buffer *out) {
    const char *value = facts_get(expander->scope->overrides, name);
    for (const struct scope *scope = expander->scope; scope && !value; scope = scope->outer) {
        const struct node *node = scope_choose(scope, node_get(scope->variables, name));
        if (node && depth == MOST_NESTING)
            return node_fail(node, expander->error, "{%s} is defined in terms of itself", name);
        if (node) return expand(expander, node, depth + 1, out);
        if (scope->fixed) value = facts_get(scope->fixed, name);
    }
    if (value)
        buffer_puts(out, value);
    else if (expander->expansion != AS_TEXT &&
             (text_equal(name, "dir") || text_equal(name, "ready")))
        buffer_printf(out, "{%s}", name);
    else
        return fail_unknown(expander, user, name);
    return true;
}

// Placeholders that the runner fills later must not end up in quotes of ours.
static bool append_reference(const struct expander *expander, const struct node *user,
                             const char *reference, size_t length, int depth, struct buffer *out) {
    char *name = xstrndup(reference + 1, length - 2);
    struct buffer value = {0};
    bool found = append_variable(expander, user, name, depth, &value);
    bool is_left = value.length == length && memcmp(value.data, reference, length) == 0;
    if (expander->expansion == AS_COMMAND && depth == 0 && !is_left)
        command_append_value(out, buffer_text(&value));
    else
        buffer_puts(out, buffer_text(&value));
    buffer_free(&value);
    free(name);
    return found;
}

static bool expand(const struct expander *expander, const struct node *node, int depth,
                   struct buffer *out) {
    if (!expect_scalar(node, expander->error)) return false;
    for (const char *at = node->text; *at;) {
        size_t *bytes_left = expander->scope->bytes_left, before = out->length;
        size_t length = at > node->text && at[-1] == '$' ? 0 : reference_length(at);
        size_t escaped = *at == '{' ? reference_length(at + 1) : 0;
        if (escaped && at[escaped + 1] == '}') {
            buffer_append(out, at + 1, escaped);
            at += escaped + 2;
        } else if (length) {
            if (!append_reference(expander, node, at, length, depth, out)) return false;
            at += length;
        } else {
            buffer_putc(out, *at++);
        }
        size_t cost = out->length - before + length;
        if (cost > *bytes_left)
            return node_fail(node, expander->error,
                             "written out in full, the suite is too large; split it");
        *bytes_left -= cost;
    }
    return true;
}

char *scope_expand(const struct scope *scope, const struct node *node, enum expansion expansion,
                   struct error *error) {
    struct buffer out = {0};
    if (expand(&(struct expander){scope, expansion, error}, node, 0, &out))
        return buffer_take(&out);
    buffer_free(&out);
    return NULL;
}

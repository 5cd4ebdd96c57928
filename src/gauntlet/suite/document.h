// A YAML file as a tree in which every value knows its line.
#pragma once

#include "base/error.h"
#include "base/vector.h"

enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAP };

struct pair {
    const struct node *key, *value;
};

// An alias is the node that it names, so a node may have several parents. There are no cycles.
struct node {
    enum node_kind kind;
    const char *path;
    size_t line;
    const char *key; // the nearest key above it, for messages; NULL at the top
    size_t weight;   // of it and all below it, with aliases written out

    char *text; // valid UTF-8 with no NUL. All scalars are text: YAML's types are not applied.
    VECTOR(const struct node *) items;
    VECTOR(struct pair) pairs; // keys are distinct texts
};

struct document {
    char *path;
    const struct node *root;
    VECTOR(struct node *) nodes;
};

// Reads a file that holds one YAML document. document_free must follow either way.
bool document_read(const char *path, struct document *document, struct error *error);
void document_free(struct document *document);

// The value under a key, or NULL. `map` may be NULL, or not a map.
const struct node *node_get(const struct node *map, const char *key);

// Puts "FILE:LINE: KEY: " before the message.
void node_locate(const struct node *node, struct error *error);

// Like error_set, with the node's place.
#define node_fail(node, error, ...)                                                                \
    (error_format(error, __VA_ARGS__), node_locate(node, error), false)

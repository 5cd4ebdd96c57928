#include "suite/document.h"

#include "base/file.h"
#include "base/index.h"
#include "base/text.h"
#include "read/scan/decode.h"

#include <yaml.h>

enum { MOST_BYTES = 1 << 20, MOST_DEPTH = 32, MOST_WEIGHT = 4 * MOST_BYTES };

struct loader {
    struct document *document;
    struct error *error;
    struct buffer source;
    yaml_parser_t parser;
    yaml_event_t event; // the one being read
    struct index anchors;
    VECTOR(const struct node *) anchored; // in the order of `anchors`
};

void node_locate(const struct node *node, struct error *error) {
    if (node->key) error_prefix(error, "%s: ", node->key);
    error_prefix(error, "%s:%zu: ", node->path, node->line);
}

const struct node *node_get(const struct node *map, const char *key) {
    if (!map) return NULL;
    vector_each(pair, &map->pairs)
        if (text_equal(pair->key->text, key)) return pair->value;
    return NULL;
}

static bool fail_at(const struct loader *loader, size_t line, const char *problem,
                    const char *advice) {
    return error_set(loader->error, "%s:%zu: %s; %s", loader->document->path, line, problem,
                     advice);
}

static bool fail_here(const struct loader *loader, const char *problem, const char *advice) {
    return fail_at(loader, loader->event.start_mark.line + 1, problem, advice);
}

static const char *advice_for(const struct loader *loader, const char *problem) {
    if (strstr(problem, "escape")) return "put text with backslashes in 'single quotes'";
    if (strstr(problem, "tab") || strstr(problem, "cannot start any token"))
        return "indent with spaces, and quote text that starts with @, ` or %";
    if (strstr(buffer_text(&loader->source), "\u00a0"))
        return "the file has no-break spaces (U+00A0); replace them with plain ones";
    return "check the indentation, and quote text that has \": \" in it or starts with { or [";
}

static bool fail_to_parse(const struct loader *loader) {
    const yaml_parser_t *parser = &loader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < loader->source.length; i++)
            line += loader->source.data[i] == '\n';
        return fail_at(loader, line, problem, "take it out");
    }
    // An unclosed quote or bracket is noticed at the end of the file, so name the line that opens
    // it.
    bool unclosed = strstr(problem, "end of stream") || strstr(problem, "expected ','") ||
                    strstr(problem, "expected ':'");
    return fail_at(loader, (unclosed ? parser->context_mark : parser->problem_mark).line + 1,
                   problem, advice_for(loader, problem));
}

static bool advance(struct loader *loader) {
    yaml_event_delete(&loader->event);
    return yaml_parser_parse(&loader->parser, &loader->event) || fail_to_parse(loader);
}

static struct node *new_node(struct loader *loader, enum node_kind kind, const char *key) {
    struct node *node = xmalloc(sizeof *node);
    *node = (struct node){.kind = kind,
                          .path = loader->document->path,
                          .line = loader->event.start_mark.line + 1,
                          .key = key,
                          .weight = 1};
    vector_push(&loader->document->nodes, node);
    return node;
}

static const struct node *load_node(struct loader *loader, const char *key, int depth);

// Loads the node that the current event starts, as a part of `parent`.
static const struct node *load_child(struct loader *loader, struct node *parent, const char *key,
                                     int depth) {
    const struct node *child = load_node(loader, key, depth + 1);
    if (!child || (parent->weight += child->weight) <= MOST_WEIGHT) return child;
    fail_here(loader, "with its aliases written out, this is over 4 MiB", "use fewer of them");
    return NULL;
}

static bool load_text(struct loader *loader, struct node *node) {
    const char *bytes = (const char *)loader->event.data.scalar.value;
    size_t length = loader->event.data.scalar.length;
    node->text = xstrndup(bytes, length);
    node->weight += length;
    return !memchr(bytes, 0, length) || fail_here(loader, "text cannot hold a NUL", "take it out");
}

static bool load_list(struct loader *loader, struct node *list, int depth) {
    while (advance(loader)) {
        if (loader->event.type == YAML_SEQUENCE_END_EVENT) return true;
        const struct node *item = load_child(loader, list, list->key, depth);
        if (!item) return false;
        vector_push(&list->items, item);
    }
    return false;
}

// Applies "<<": the map gains the pairs of another, or of a list of others, that it lacks.
static bool merge(struct node *map, struct index *keys, const struct node *other,
                  struct error *error) {
    if (other->kind == NODE_TEXT) return node_fail(other, error, "expected an alias of a mapping");
    vector_each(item, &other->items)
        if (!merge(map, keys, *item, error)) return false;
    vector_each(pair, &other->pairs) {
        if (index_find(keys, pair->key->text) != NOT_FOUND) continue;
        index_add(keys, pair->key->text);
        vector_push(&map->pairs, *pair);
    }
    return true;
}

static bool load_pairs(struct loader *loader, struct node *map, struct index *keys, int depth) {
    const struct node *merged = NULL;
    while (advance(loader)) {
        if (loader->event.type == YAML_MAPPING_END_EVENT)
            return !merged || merge(map, keys, merged, loader->error);
        const struct node *key = load_child(loader, map, NULL, depth);
        if (!key) return false;
        if (key->kind != NODE_TEXT)
            return node_fail(key, loader->error, "a key must be text; quote what starts with {");
        if (index_find(keys, key->text) != NOT_FOUND)
            return node_fail(key, loader->error, "\"%s\" is given twice; keep one", key->text);
        index_add(keys, key->text);
        const struct node *value =
            advance(loader) ? load_child(loader, map, key->text, depth) : NULL;
        if (!value) return false;
        if (text_equal(key->text, "<<"))
            merged = value;
        else
            vector_push(&map->pairs, (struct pair){key, value});
    }
    return false;
}

static bool load_map(struct loader *loader, struct node *map, int depth) {
    struct index keys = {0};
    bool loaded = load_pairs(loader, map, &keys, depth);
    index_free(&keys);
    return loaded;
}

static const struct node *load_alias(struct loader *loader) {
    size_t number = index_find(&loader->anchors, (const char *)loader->event.data.alias.anchor);
    if (number < loader->anchored.count) return loader->anchored.items[number];
    fail_here(loader, "this alias names no anchor that ends above it",
              "quote text that starts with *");
    return NULL;
}

// An anchor counts only once its node is whole, which rules out cycles.
static void set_anchor(struct loader *loader, const char *anchor, const struct node *node) {
    size_t number = index_add(&loader->anchors, anchor);
    if (number < loader->anchored.count)
        loader->anchored.items[number] = node;
    else
        vector_push(&loader->anchored, node);
}

static const struct node *load_node(struct loader *loader, const char *key, int depth) {
    const yaml_event_t *event = &loader->event;
    if (event->type == YAML_ALIAS_EVENT) return load_alias(loader);
    if (depth > MOST_DEPTH) {
        fail_here(loader, "this is nested more than 32 deep", "no suite needs that");
        return NULL;
    }
    enum node_kind kind = event->type == YAML_SCALAR_EVENT           ? NODE_TEXT
                          : event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST
                                                                     : NODE_MAP;
    char *anchor = NULL;
    string_set(&anchor, (const char *)(kind == NODE_TEXT   ? event->data.scalar.anchor
                                       : kind == NODE_LIST ? event->data.sequence_start.anchor
                                                           : event->data.mapping_start.anchor));
    struct node *node = new_node(loader, kind, key);
    bool loaded = kind == NODE_TEXT   ? load_text(loader, node)
                  : kind == NODE_LIST ? load_list(loader, node, depth)
                                      : load_map(loader, node, depth);
    if (loaded && anchor) set_anchor(loader, anchor, node);
    free(anchor);
    return loaded ? node : NULL;
}

// Empty documents, as after a closing "---", do not count.
static bool load_stream(struct loader *loader) {
    struct document *document = loader->document;
    while (advance(loader)) {
        if (loader->event.type == YAML_STREAM_END_EVENT)
            return document->root || fail_at(loader, 1, "the file is empty",
                                             "a suite starts with `version: 1` and `benchmarks:`");
        if (loader->event.type != YAML_DOCUMENT_START_EVENT) continue;
        const struct node *root = advance(loader) ? load_node(loader, NULL, 0) : NULL;
        if (!root) return false;
        if (text_equal(root->text, "")) continue;
        if (document->root)
            return node_fail(root, loader->error, "a second document; give each suite a file");
        document->root = root;
    }
    return false;
}

static bool read_source(struct loader *loader) {
    const char *path = loader->document->path;
    if (!file_read(path, MOST_BYTES, &loader->source, loader->error)) return false;
    if (!loader->source.length || decode_text(&loader->source, loader->error)) return true;
    error_prefix(loader->error, "%s: ", path);
    return false;
}

bool document_read(const char *path, struct document *document, struct error *error) {
    *document = (struct document){.path = xstrdup(path)};
    struct loader loader = {.document = document, .error = error};
    bool loaded = read_source(&loader) &&
                  (yaml_parser_initialize(&loader.parser) || error_set(error, "out of memory"));
    if (loaded) {
        yaml_parser_set_input_string(&loader.parser,
                                     (const unsigned char *)buffer_text(&loader.source),
                                     loader.source.length);
        loaded = load_stream(&loader);
        yaml_event_delete(&loader.event);
        yaml_parser_delete(&loader.parser);
    }
    index_free(&loader.anchors);
    vector_free(&loader.anchored);
    buffer_free(&loader.source);
    return loaded;
}

void document_free(struct document *document) {
    vector_each(node, &document->nodes) {
        free((*node)->text);
        vector_free(&(*node)->items);
        vector_free(&(*node)->pairs);
        free(*node);
    }
    vector_free(&document->nodes);
    free(document->path);
    *document = (struct document){0};
}

// The flame graph of allocation sites, callers on top. A frame's width is its allocations.
#include "base/text.h"
#include "render/blame/blame.h"
#include "render/text/escape.h"

#include <math.h>

enum { ROW = 18, DEEPEST = 96 };
#define NARROWEST 0.15 // percent

struct path {
    const struct blame_entry *entry;
    const struct named_stack *stack;
    size_t depth;
    double allocations;
};

static const char *frame_at(const struct path *path, size_t depth) {
    return entry_frame(path->entry, path->stack, depth);
}

static int by_names(const void *one, const void *other) {
    const struct path *a = one, *b = other;
    for (size_t i = 0; i < a->depth && i < b->depth; i++) {
        int order = strcmp(frame_at(a, i), frame_at(b, i));
        if (order) return order;
    }
    return (a->depth < b->depth) - (a->depth > b->depth);
}

struct flame {
    struct plot plot;
    double total;
};

// An inner <svg> clips the name to the frame, at any width of the page.
static void draw_frame(struct flame *flame, const char *name, double x, size_t depth,
                       double allocations) {
    static const char *const shades[] = {"f0", "f1", "f2", "f3"};
    struct buffer *out = &flame->plot.svg;
    double width = 100 * allocations / flame->total, y = (double)(depth * ROW);
    unsigned hash = 0;
    for (const char *at = name; *at; at++) hash = hash * 31 + (unsigned char)*at;
    char *tooltip = xformat("%s: %s allocations, %s", name, format_count(allocations).text,
                            format_percent(width / 100).text);
    buffer_printf(out, "<svg x=\"%.3f%%\" y=\"%.0f\" width=\"%.3f%%\" height=\"%d\">", x, y, width,
                  ROW - 1);
    svg_box(out, 0, 0, 100, ROW - 1, shades[hash % COUNT_OF(shades)], tooltip);
    if (width > 2) {
        buffer_puts(out, "<text x=\"3\" y=\"12.5\" class=\"on-box\">");
        put_html(out, name);
        buffer_puts(out, "</text>");
    }
    buffer_puts(out, "</svg>\n");
    flame->plot.height = fmax(flame->plot.height, y + ROW);
    free(tooltip);
}

// The paths share their first `depth` frames, and those that end there come last.
static void draw_level(struct flame *flame, const struct path *path, const struct path *end,
                       size_t depth, double x) {
    while (path < end && path->depth > depth && depth < DEEPEST) {
        const struct path *first = path;
        const char *name = frame_at(first, depth);
        double allocations = 0;
        for (; path < end && path->depth > depth && text_equal(frame_at(path, depth), name); path++)
            allocations += path->allocations;
        double width = 100 * allocations / flame->total;
        if (width >= NARROWEST) {
            draw_frame(flame, name, x, depth, allocations);
            draw_level(flame, first, path, depth + 1, x);
        }
        x += width;
    }
}

void plot_flame(plot_list *plots, const struct blame_entry *entry) {
    VECTOR(struct path) paths = {0};
    struct flame flame = {.plot.name = "flame"};
    vector_each(stack, &entry->stacks) {
        struct path path = {entry, stack, stack->frames.count, stack->allocations};
        if (!(path.allocations > 0)) continue;
        vector_push(&paths, path);
        flame.total += path.allocations;
    }
    if (!paths.count) return;
    qsort(paths.items, paths.count, sizeof *paths.items, by_names);
    draw_level(&flame, paths.items, paths.items + paths.count, 0, 0);
    flame.plot.title =
        xformat("Flame graph of the allocations in %s, callers on top", or_empty(entry->variant));
    vector_push(plots, flame.plot);
    vector_free(&paths);
}

#include "base/text.h"
#include "model/metric.h"
#include "render/tune/tune.h"
#include "render/view/console.h"

#include <ctype.h>
#include <math.h>

static bool has_point(const struct tried_candidate *tried) {
    return tried->name && tried->allocator && isfinite(log(tried->time)) &&
           isfinite(log(tried->memory));
}

// The points' range in logarithms, and their allocators in order.
struct scatter {
    struct axis across, up;
    struct index allocators;
};

static struct scatter scatter_of(const struct result *result) {
    struct scatter scatter = {.across = {-0.03, 0.03, 0, 0}, .up = {-0.03, 0.03, 0, 0}};
    vector_each(tried, &result->tuning.tried) {
        if (!is_tuning(result) || !has_point(tried)) continue;
        axis_include(&scatter.across, log(tried->time));
        axis_include(&scatter.up, log(tried->memory));
        index_add(&scatter.allocators, tried->allocator);
    }
    return scatter;
}

static bool stands_out(const struct tried_candidate *tried) {
    return text_equal(tried->outcome, TRIED_BASELINE) || text_equal(tried->outcome, TRIED_PROPOSED);
}

static const char *colour_of(size_t allocator) {
    static const char *const classes[] = {"v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8"};
    return classes[allocator % COUNT_OF(classes)];
}

static void draw_point(struct buffer *svg, const struct scatter *scatter,
                       const struct tuning *tuning, const struct tried_candidate *tried) {
    double x = axis_place(&scatter->across, log(tried->time));
    double y = axis_place(&scatter->up, log(tried->memory));
    const char *colour = colour_of(index_find(&scatter->allocators, tried->allocator));
    char *tooltip =
        xformat("%s: %s %s, %s %s; runs: %u", tried->name, metric_title(tuning->time_metric),
                format_change(tried->time).text, metric_title(tuning->memory_metric),
                format_change(tried->memory).text, tried->runs);
    svg_dot(svg, x, y, stands_out(tried) ? 7 : 4, colour, tooltip);
    if (stands_out(tried)) {
        // One label goes above and one below, since the two points may be close.
        char *classes = xformat("label tinted %s %s", colour,
                                x < 30   ? ""
                                : x > 75 ? "end"
                                         : "middle");
        svg_text(svg, x, y + (text_equal(tried->outcome, TRIED_BASELINE) ? 22 : -12), classes,
                 tried->name, 36);
        free(classes);
    }
    free(tooltip);
}

void plot_search(plot_list *plots, const struct result *result) {
    enum { ACROSS = 3, LINE = 18 };
    const struct tuning *tuning = &result->tuning;
    struct scatter scatter = scatter_of(result);
    size_t count = index_count(&scatter.allocators);
    if (!count) return;
    struct plot plot = {.name = "search"};
    plot.title = xformat("All that was tried: %s against %s, over the baseline",
                         metric_title(tuning->time_metric), metric_title(tuning->memory_metric));
    draw_ratio_frame(&plot, &scatter.across, &scatter.up, tuning->time_metric,
                     tuning->memory_metric);
    for (int on_top = 0; on_top < 2; on_top++)
        vector_each(tried, &tuning->tried)
            if (has_point(tried) && stands_out(tried) == on_top)
                draw_point(&plot.svg, &scatter, tuning, tried);
    for (size_t i = 0; i < count; i++) {
        if (i % ACROSS == 0) plot.height += LINE;
        double x = 100.0 * (double)(i % ACROSS) / ACROSS;
        svg_dot(&plot.svg, x + 1.5, plot.height - 8, 4, colour_of(i), NULL);
        svg_text(&plot.svg, x + 3.5, plot.height - 4, "small", index_key(&scatter.allocators, i),
                 14);
    }
    vector_push(plots, plot);
    index_free(&scatter.allocators);
}

// An allocator's initial if no earlier one has taken it, else its number.
static char letter_of(const struct index *allocators, size_t number) {
    char initial = index_key(allocators, number)[0];
    bool is_free = isalpha((unsigned char)initial);
    for (size_t i = 0; i < number; i++) is_free &= index_key(allocators, i)[0] != initial;
    return (char)(is_free ? initial : '0' + (int)(number % 10));
}

enum { ROWS = 9, MOST_COLUMNS = 60, LABEL_WIDTH = 8 };

static void mark_points(char grid[ROWS][MOST_COLUMNS], const struct scatter *scatter,
                        const struct tuning *tuning) {
    for (int on_top = 0; on_top < 2; on_top++) {
        vector_each(tried, &tuning->tried) {
            if (!has_point(tried) || stands_out(tried) != on_top) continue;
            char *cell = &grid[lround(axis_place(&scatter->up, log(tried->memory)))]
                              [lround(axis_place(&scatter->across, log(tried->time)))];
            *cell =
                letter_of(&scatter->allocators, index_find(&scatter->allocators, tried->allocator));
            if (on_top) *cell = text_equal(tried->outcome, TRIED_BASELINE) ? '+' : '*';
        }
    }
}

static void put_key(struct buffer *out, const struct scatter *scatter, const struct tuning *tuning,
                    const struct style *style) {
    struct buffer key = {0};
    buffer_printf(&key, "Across: %s. Up: %s. + baseline, * proposed",
                  metric_title(tuning->time_metric), metric_title(tuning->memory_metric));
    for (size_t i = 0; i < index_count(&scatter->allocators); i++)
        buffer_printf(&key, ", %c %s", letter_of(&scatter->allocators, i),
                      index_key(&scatter->allocators, i));
    console_paragraph(out, NULL, TONE_QUIET, key.data, EMPHASIS_NONE, style);
    buffer_free(&key);
}

void scatter_put_terminal(struct buffer *out, const struct result *result,
                          const struct style *style) {
    struct scatter scatter = scatter_of(result);
    if (!index_count(&scatter.allocators)) return;
    int columns = (int)fmax(fmin((double)style->width - LABEL_WIDTH - 3, MOST_COLUMNS), 16);
    scatter.across.to = columns - 1;
    scatter.up.from = ROWS - 1;
    char grid[ROWS][MOST_COLUMNS];
    memset(grid, ' ', sizeof grid);
    mark_points(grid, &scatter, &result->tuning);
    for (int row = 0; row < ROWS; row++) {
        int length = columns;
        while (length && grid[row][length - 1] == ' ') length--;
        struct figure label = format_change(exp(row ? scatter.up.low : scatter.up.high));
        buffer_printf(out, "%*s %s%.*s\n", LABEL_WIDTH, row % (ROWS - 1) ? "" : label.text,
                      style->unicode ? "│" : "|", length, grid[row]);
    }
    buffer_printf(out, "%*s %s", LABEL_WIDTH, "", style->unicode ? "└" : "`");
    buffer_repeat(out, style->unicode ? "─" : "-", (size_t)columns);
    buffer_printf(out, "\n%*s  %-*s%*s\n", LABEL_WIDTH, "", columns / 2,
                  format_change(exp(scatter.across.low)).text, columns - columns / 2,
                  format_change(exp(scatter.across.high)).text);
    put_key(out, &scatter, &result->tuning, style);
    index_free(&scatter.allocators);
}

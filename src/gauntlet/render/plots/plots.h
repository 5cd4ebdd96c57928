// The plots, as SVG. Horizontal places are percentages and vertical ones pixels, so that a plot
// fits any width, a phone's included, with its text at full size. Colours come from plot.css.
#pragma once

#include "render/view/view.h"

struct plot {
    const char *name; // "forest", "sweep", "memory" or "samples"
    char *title;
    struct buffer svg; // the elements, without the <svg> around them
    double height;
};
typedef VECTOR(struct plot) plot_list;

// Each adds its plots, or none if the result has nothing for them.
void plot_forests(plot_list *plots, const struct judgement *judgement, bool all);
void plot_sweeps(plot_list *plots, const struct judgement *judgement);
void plot_memory(plot_list *plots, const struct judgement *judgement);
// Returns how many benchmarks were left out for want of room.
size_t plot_samples(plot_list *plots, const struct judgement *judgement);

// A plot inside a page.
void plot_put_inline(struct buffer *out, const struct plot *plot);
// Several, side by side. Frees them.
void plots_put_inline(struct buffer *out, plot_list *plots);
// Stacks the plots in one SVG document, which joins `files`. Frees them.
void plots_add_file(plot_list *files, plot_list *plots);
// One whole SVG document for each kind of plot that the result has.
plot_list plots_for_files(const struct judgement *judgement, bool all);
void plot_list_free(plot_list *plots);

// For drawing.

// Maps [low, high] onto [from, to], in a straight line.
struct axis {
    double low, high, from, to;
};
double axis_place(const struct axis *axis, double value);
// Widens the axis to hold a value, if that is finite.
void axis_include(struct axis *axis, double value);

enum { MOST_TICKS = 8 };
// Round values within the axis; for ratio_ticks, the axis is in logarithms and the ticks are not.
size_t linear_ticks(const struct axis *axis, double ticks[MOST_TICKS]);
size_t ratio_ticks(const struct axis *axis, double ticks[MOST_TICKS]);

// Draws the grid of a plot of one ratio against another, and places the axes, which hold the range
// of the logarithms.
void draw_ratio_frame(struct plot *plot, struct axis *across, struct axis *up,
                      const char *across_metric, const char *up_metric);

// `classes` are trusted; text is escaped, and shortened to `width` characters.
void svg_text(struct buffer *out, double x, double y, const char *classes, const char *text,
              size_t width);
void svg_line(struct buffer *out, double x1, double y1, double x2, double y2, const char *classes);
void svg_dot(struct buffer *out, double x, double y, double radius, const char *classes,
             const char *tooltip);
// Level lines from `left` on, with their values before them.
void svg_value_grid(struct buffer *out, const struct axis *up, double left, const char *unit);
// The class that gives a variant its colour, the same in every plot.
const char *variant_class(const struct judgement *judgement, size_t variant);
// Names the variants' colours from `y` down, and returns the height taken.
double svg_legend(struct buffer *out, const struct judgement *judgement, double y,
                  bool with_baseline);

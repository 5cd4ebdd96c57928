// What the plots of memory over time share: axes from zero, and curves drawn on them.
#pragma once

#include "render/plots/plots.h"

enum { OVER_TIME_TOP = 34, OVER_TIME_BOTTOM = 190, OVER_TIME_HEIGHT = 212 };

struct over_time {
    struct axis across, up; // seconds and bytes
};

struct over_time over_time_new(void);
// Widens the axes to hold a curve.
void over_time_include(struct over_time *axes, const number_list *times, const number_list *bytes);

// `classes` are trusted. An area is closed along the time axis.
enum curve_form { CURVE_LINE, CURVE_AREA };
void over_time_put_curve(struct buffer *out, const struct over_time *axes, const number_list *times,
                         const number_list *bytes, enum curve_form form, const char *classes,
                         const char *tooltip);
void over_time_put_axes(struct buffer *out, const struct over_time *axes);

// The result's timelines: a plot for each benchmark, with a line for each variant.
void plot_timelines(plot_list *plots, const struct judgement *judgement);

// Shows what `gauntlet growth` found, from a live run or a saved file.
#pragma once

#include "render/plots/plots.h"
#include "render/view/page.h"

void growth_compose(const struct page *page);
// The baseline's sentence, and how the other variants compare.
NEVER_NULL char *growth_conclusion(const struct judgement *judgement);

// For each entry, the four parts stacked over time. All share their axes.
void plot_growth(plot_list *plots, const struct result *result);

// The rest is private to this folder.

// The same on a terminal. `top` is the most bytes that the chart must hold.
void growth_put_chart(struct buffer *out, const struct growth_entry *entry, double top,
                      const struct style *style);
void growth_put_chart_legend(struct buffer *out, const struct style *style);

// The variant's name, after the benchmark's if the result has several.
NEVER_NULL char *growth_entry_name(const struct result *result, const struct growth_entry *entry);

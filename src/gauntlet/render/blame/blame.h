// Shows what `gauntlet blame` found, from a live run or a saved file.
#pragma once

#include "base/text.h"
#include "render/plots/plots.h"
#include "render/view/page.h"

void blame_compose(const struct page *page);
// The judgement's conclusion with the cause added; or, with nothing to compare, the ceiling.
NEVER_NULL char *blame_conclusion(const struct judgement *judgement);

bool render_folded(struct buffer *out, const struct result *result, struct error *error);

// The rest is private to this folder.

// All of the entries, or those of one benchmark.
typedef VECTOR(const struct blame_entry *) entry_list;

// The variant's name, after the benchmark's if that is wanted.
NEVER_NULL char *entry_name(const struct blame_entry *entry, bool with_benchmark);
// The name of a frame of one of its `stacks`.
const char *entry_frame(const struct blame_entry *entry, const struct named_stack *stack,
                        size_t depth);

struct table cpu_table(const entry_list *entries, bool with_benchmark);
struct table difference_table(const entry_list *entries, bool with_benchmark);
struct table calls_table(const entry_list *entries);
struct table sizes_table(const entry_list *entries);
struct table lifetimes_table(const entry_list *entries);
struct table sites_table(const struct blame_entry *entry, bool with_places);
enum { SITE_CALLERS = 3 };
NEVER_NULL char *ceiling_text(const struct blame_entry *entry);
// NULL if no entry has figures.
char *instrument_text(const entry_list *entries);

void plot_cpu_split(plot_list *plots, const entry_list *entries, bool with_benchmark);
void plot_memory_curves(plot_list *plots, const entry_list *entries,
                        const struct judgement *judgement);
void plot_sizes(plot_list *plots, const struct blame_entry *entry);
void plot_flame(plot_list *plots, const struct blame_entry *entry);

// A rectangle, with x and width in percent.
void svg_box(struct buffer *out, double x, double y, double width, double height,
             const char *classes, const char *tooltip);

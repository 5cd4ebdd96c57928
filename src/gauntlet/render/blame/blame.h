// Shows the findings of `gauntlet blame`, from a live run or a saved file.
//   blame.c         the section in each format, and the folded stacks
//   text.c names and sentences
//   tables.c, plots.c, flame.c
#pragma once

#include "model/findings.h"
#include "render/plots/plots.h"
#include "render/view/presentation.h"

struct blame_view {
    const struct judgement *judgement;
    json_t *entries;
    size_t count; // 0 if the result has no findings
    bool all;
};

struct blame_view blame_view_of(const struct judgement *judgement, bool all);
void blame_view_free(struct blame_view *view);
struct section blame_section(const struct blame_view *view);
// The judgement's conclusion with the cause added; or, with nothing to compare, the ceiling.
NEVER_NULL char *blame_conclusion(const struct blame_view *view);

bool render_folded(struct buffer *out, const struct result *result, struct error *error);

// The rest is private to those files.

// All of the entries, or those of one benchmark.
typedef VECTOR(const json_t *) entry_list;

static inline bool entry_has_figures(const json_t *entry) {
    return json_is_object(json_object_get(entry, "cpu"));
}

// A member such as {"value": 0.2, "low": 0.1, "high": 0.3} of the entry's object `key`.
struct estimate entry_estimate(const json_t *entry, const char *key, const char *part);
// The variant's name, after the benchmark's if that is wanted.
NEVER_NULL char *entry_name(const json_t *entry, bool with_benchmark);
// The name of a frame of one of its `stacks`.
const char *entry_frame(const json_t *entry, const json_t *stack, size_t depth);

struct table cpu_table(const entry_list *entries, bool with_benchmark);
struct table difference_table(const entry_list *entries, bool with_benchmark);
struct table calls_table(const entry_list *entries);
struct table sizes_table(const entry_list *entries);
struct table lifetimes_table(const entry_list *entries);
struct table sites_table(const json_t *entry, bool with_places);
enum { SITE_CALLERS = 3 };
// Where a site is, with as many of its callers.
NEVER_NULL char *site_text(const json_t *site, size_t callers);
NEVER_NULL char *ceiling_text(const json_t *entry);
// For a power of two: "4 KiB".
struct figure format_round_size(double bytes);
// NULL if no entry has figures.
char *instrument_text(const entry_list *entries);

void plot_cpu_split(plot_list *plots, const entry_list *entries, bool with_benchmark);
void plot_memory_curves(plot_list *plots, const entry_list *entries,
                        const struct judgement *judgement);
void plot_sizes(plot_list *plots, const json_t *entry);
void plot_flame(plot_list *plots, const json_t *entry);

// A rectangle, with x and width in percent.
void svg_box(struct buffer *out, double x, double y, double width, double height,
             const char *classes, const char *tooltip);

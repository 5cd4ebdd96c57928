#include "render/view/screen.h"

#include "model/metric.h"
#include "render/view/cells.h"
#include "render/view/console.h"
#include "render/view/curves.h"
#include "render/view/summary.h"
#include "render/view/sweeps.h"

enum { TABLE_FRAME = 4 }; // a blank line, a title, the columns' titles and a footer

struct layout {
    const struct judgement *judgement;
    const struct style *style;
    size_t lines;
    table_list tables;
    bool *shown; // for each metric
};

// With the blank line above each table.
static size_t height_of(const table_list *tables, const struct style *style) {
    struct buffer text = {0};
    vector_each(table, tables) table_put_terminal(&text, table, style);
    size_t lines = tables->count + console_lines(&text);
    buffer_free(&text);
    return lines;
}

static size_t room_left(const struct layout *layout) {
    size_t used = height_of(&layout->tables, layout->style);
    return used < layout->lines ? layout->lines - used : 0;
}

// Takes the tables if they fit or are `needed`, and else frees them.
static bool place(struct layout *layout, table_list *tables, bool needed) {
    if (!needed && height_of(tables, layout->style) > room_left(layout)) {
        table_list_free(tables);
        return false;
    }
    vector_each(table, tables) vector_push(&layout->tables, *table);
    vector_free(tables);
    return true;
}

// Memory has a table of its own, with intervals, where that leaves room for `wanted` more lines.
static void place_summaries(struct layout *layout, const id_list *essential, size_t wanted) {
    const struct judgement *judgement = layout->judgement;
    size_t memory = memory_metric(judgement);
    table_list apart = {0}, together = {0};
    vector_each(metric, essential) {
        add_summary_table(&apart, judgement, *metric, NOT_FOUND);
        if (*metric != memory)
            add_summary_table(&together, judgement, *metric,
                              metric == essential->items ? memory : NOT_FOUND);
        layout->shown[*metric] = true;
    }
    size_t height = height_of(&apart, layout->style);
    // A main metric with no ratios has no table for memory to stand in.
    bool join = height + wanted > layout->lines && together.count + 1 == apart.count &&
                together.count && height_of(&together, layout->style) < height;
    place(layout, join ? &together : &apart, true);
    table_list_free(join ? &apart : &together);
}

static bool has_clear_change(const struct judgement *judgement, size_t metric) {
    vector_each(comparison, &judgement->comparisons) {
        if (comparison->variant->metric_id == metric &&
            (comparison->verdict == VERDICT_BETTER || comparison->verdict == VERDICT_WORSE))
            return true;
    }
    return false;
}

// As many benchmarks as fit in `room`; but a few of the clear changes even if none do.
static bool place_benchmarks(struct layout *layout, size_t metric, size_t room, bool needed) {
    enum { MOST_OVERFLOW = 18 }; // lines, of tables that a matrix would say less well
    struct extent extent = {room > FEWEST_ROWS + TABLE_FRAME ? room - TABLE_FRAME : FEWEST_ROWS,
                            layout->style->width, false};
    for (;;) {
        table_list tables = {0};
        add_benchmark_tables(&tables, layout->judgement, metric, extent);
        size_t height = height_of(&tables, layout->style);
        bool shortest = extent.rows == FEWEST_ROWS && (extent.cramped || height <= MOST_OVERFLOW);
        if (height <= room || shortest)
            return place(layout, &tables, needed || has_clear_change(layout->judgement, metric));
        table_list_free(&tables);
        size_t fewer = (height - room + 1) / 2; // a row with a long name takes two lines
        extent.cramped = extent.rows == FEWEST_ROWS;
        extent.rows = extent.rows > FEWEST_ROWS + fewer ? extent.rows - fewer : FEWEST_ROWS;
    }
}

// Returns whether any benchmarks were placed.
static bool place_details(struct layout *layout, const id_list *essential) {
    const struct judgement *judgement = layout->judgement;
    bool needed = layout->tables.count == 0, any = false;
    size_t memory = needed ? NOT_FOUND : memory_metric(judgement), left = essential->count;
    vector_each(metric, essential) left -= *metric == memory;
    vector_each(metric, essential) {
        if (*metric != memory)
            any |= place_benchmarks(layout, *metric, room_left(layout) / left--, needed);
    }
    return any;
}

// The user or the file named these, so they come before the runner's own.
static void place_named_metrics(struct layout *layout, const id_list *metrics) {
    const struct judgement *judgement = layout->judgement;
    vector_each(metric, metrics) {
        if (layout->shown[*metric] ||
            metric_is_built_in(index_key(&judgement->result->metrics, *metric)))
            continue;
        table_list tables = {0};
        add_summary_table(&tables, judgement, *metric, NOT_FOUND);
        if (index_count(&judgement->result->variants) == 1)
            add_benchmark_tables(
                &tables, judgement, *metric,
                (struct extent){.rows = layout->lines, .width = layout->style->width});
        if (!tables.count) continue;
        if (!place(layout, &tables, false)) return;
        layout->shown[*metric] = true;
    }
}

// Where every benchmark is on one of a few curves, those are what the user asked for.
static bool sweeps_say_all(const struct judgement *judgement, const sweep_list *sweeps) {
    enum { FEW_SWEEPS = 3 };
    if (sweeps->count == 0 || sweeps->count > FEW_SWEEPS) return false;
    struct index covered = {0};
    vector_each(sweep, sweeps) {
        vector_each(curve, &sweep->curves) {
            vector_each(point, &curve->points) index_add(&covered, point->series->benchmark);
        }
    }
    bool all = index_count(&covered) == index_count(&judgement->result->benchmarks);
    index_free(&covered);
    return all;
}

// Returns whether all were placed.
static bool place_sweeps(struct layout *layout, const sweep_list *sweeps, bool needed) {
    vector_each(sweep, sweeps) {
        table_list tables = {0};
        add_sweep_table(&tables, layout->judgement, sweep);
        if (!place(layout, &tables, needed)) return false;
    }
    return true;
}

// A metric that is left out still says if it got worse.
static char *describe_rest(const struct layout *layout, const id_list *metrics, bool benchmarks,
                           bool sweeps) {
    enum { MOST_NAMED = 4 };
    const struct judgement *judgement = layout->judgement;
    size_t *worse = xcalloc(index_count(&judgement->result->metrics), sizeof *worse);
    vector_each(comparison, &judgement->comparisons)
        worse[comparison->variant->metric_id] += comparison->verdict == VERDICT_WORSE;
    struct buffer list = {0};
    if (benchmarks) buffer_puts(&list, "each benchmark");
    if (sweeps) buffer_printf(&list, "%sthe curves", list.length ? ", " : "");
    size_t hidden = 0;
    for (int regressed = 1; regressed >= 0; regressed--) {
        vector_each(id, metrics) {
            if (layout->shown[*id] || (worse[*id] > 0) != regressed || hidden++ >= MOST_NAMED)
                continue;
            buffer_printf(&list, "%s%s", list.length ? ", " : "",
                          metric_title(index_key(&judgement->result->metrics, *id)));
            if (regressed) buffer_printf(&list, " (%zu worse)", worse[*id]);
        }
    }
    if (hidden > MOST_NAMED) buffer_printf(&list, " and %zu more", hidden - MOST_NAMED);
    char *rest = list.length ? xformat("--all adds %s.", list.data) : NULL;
    buffer_free(&list);
    free(worse);
    return rest;
}

struct screen screen_of(const struct judgement *judgement, const struct style *style,
                        size_t lines) {
    const struct result *result = judgement->result;
    id_list essential = chosen_metrics(judgement, METRICS_ESSENTIAL);
    id_list usual = chosen_metrics(judgement, METRICS_USUAL);
    struct layout layout = {.judgement = judgement,
                            .style = style,
                            .lines = lines - (lines > 0), // one for the sentence
                            .shown = xcalloc(index_count(&result->metrics), sizeof(bool))};
    table_list curves = {0};
    add_curve_tables(&curves, judgement);
    sweep_list sweeps = sweeps_of(judgement);
    bool swept = sweeps_say_all(judgement, &sweeps);
    bool has_details = !swept && !is_one_race(judgement) && essential.count;
    size_t wanted = swept         ? lines
                    : has_details ? TABLE_FRAME + index_count(&result->benchmarks)
                                  : 0;
    place_summaries(&layout, &essential, wanted + height_of(&curves, style));
    place(&layout, &curves, true);
    bool details_left_out = has_details && !place_details(&layout, &essential);
    bool sweeps_left_out = !place_sweeps(&layout, &sweeps, swept);
    place_named_metrics(&layout, &usual);
    struct screen screen = {layout.tables,
                            describe_rest(&layout, &usual, details_left_out, sweeps_left_out)};
    sweep_list_free(&sweeps);
    free(layout.shown);
    vector_free(&essential);
    vector_free(&usual);
    return screen;
}

void screen_free(struct screen *screen) {
    table_list_free(&screen->tables);
    free(screen->rest);
}

#include "base/text.h"
#include "model/metric.h"
#include "render/text/escape.h"
#include "render/tune/tune.h"

#include <math.h>

typedef const struct tried_candidate *tried_ref;

// The best that --keep ruled out, if it seemed clearly better than the one proposed.
static tried_ref best_over_limit(const struct result *result) {
    const double clearly = 0.10;
    const unsigned enough_runs = 4;
    double sign = result->tuning.higher_is_better ? -1 : 1;
    tried_ref proposed = tried_with(&result->tuning, TRIED_PROPOSED), best = NULL;
    double to_beat = fmin(proposed ? sign * log(proposed->goal) : 0, 0) - clearly;
    vector_each(tried, &result->tuning.tried) {
        if (!text_equal(tried->outcome, TRIED_OVER_LIMIT) || !tried->name ||
            tried->runs < enough_runs || !(sign * log(tried->goal) < to_beat))
            continue;
        to_beat = sign * log(tried->goal);
        best = tried;
    }
    return best;
}

static char *summary_of(const struct result *result) {
    const struct tuning *tuning = &result->tuning;
    unsigned candidates = 0, runs = 0;
    vector_each(tried, &tuning->tried) {
        candidates += tried->runs && !text_equal(tried->outcome, TRIED_BASELINE);
        runs += tried->runs;
    }
    struct buffer text = {0};
    buffer_printf(&text,
                  "%u candidates, in %u runs. Their figures are rough and flatter the best, "
                  "so only the fresh race counts.",
                  candidates, runs);
    tried_ref over = best_over_limit(result);
    if (over)
        buffer_printf(&text, " --keep ruled out %s, with %s about %s and %s about %s.", over->name,
                      metric_title(tuning->time_metric), format_change(over->time).text,
                      metric_title(tuning->memory_metric), format_change(over->memory).text);
    return buffer_take(&text);
}

static int by_goal(const void *a, const void *b, void *tuning) {
    double x = (*(const tried_ref *)a)->goal, y = (*(const tried_ref *)b)->goal;
    if (isnan(x) || isnan(y)) return !!isnan(x) - !!isnan(y);
    return ((x > y) - (x < y)) * (((struct tuning *)tuning)->higher_is_better ? -1 : 1);
}

static void add_row(struct table *table, tried_ref tried, bool with_settings) {
    table_text(table, tried->name ? tried->name : "");
    const double ratios[] = {tried->time, tried->memory};
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        table_cell(table, isnan(ratios[i]) ? "" : format_change(ratios[i]).text, ratios[i],
                   TONE_PLAIN);
    table_cell(table, format_count(tried->runs).text, tried->runs, TONE_PLAIN);
    table_cell(table, tried->outcome ? tried->outcome : "", NAN,
               text_equal(tried->outcome, TRIED_PROPOSED) ? TONE_GOOD
               : text_equal(tried->outcome, TRIED_FAILED) ? TONE_BAD
                                                          : TONE_QUIET);
    struct buffer settings = {0};
    for (size_t i = 0; i < facts_count(&tried->env); i++)
        buffer_printf(&settings, "%s%s=%s", i ? " " : "", facts_key(&tried->env, i),
                      facts_value(&tried->env, i));
    if (with_settings) table_text(table, buffer_text(&settings));
    buffer_free(&settings);
}

// The best first.
static struct table table_of(const struct tuning *tuning, bool with_settings) {
    struct table table = {0};
    table_column(&table, "candidate", COLUMN_TEXT);
    table_column(&table, metric_title(tuning->time_metric), COLUMN_FIGURE);
    table_column(&table, metric_title(tuning->memory_metric), COLUMN_FIGURE);
    table_column(&table, "runs", COLUMN_FIGURE);
    table_column(&table, "outcome", COLUMN_TEXT);
    if (with_settings) table_column(&table, "settings", COLUMN_TEXT);
    VECTOR(tried_ref) rows = {0};
    vector_each(tried, &tuning->tried) vector_push(&rows, tried);
    if (rows.count) qsort_r(rows.items, rows.count, sizeof(tried_ref), by_goal, (void *)tuning);
    vector_each(row, &rows) add_row(&table, *row, with_settings);
    vector_free(&rows);
    return table;
}

// On a terminal they come last of all, after the conclusion.
static void put_paste(const struct page *page, const struct tuned *tuned, enum paste_place place) {
    char *lines = paste_lines(tuned, place);
    if (page->medium == IN_HTML) {
        buffer_printf(page->out, "<h3>%s</h3>\n<pre class=\"command\">", paste_title(place));
        put_html_lines(page->out, lines);
        buffer_puts(page->out, "</pre>\n");
    } else if (page->medium == IN_MARKDOWN) {
        buffer_printf(page->out, "%s:\n\n", paste_title(place));
        // Indented, because no text can close such a block as it could a fence.
        for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
            buffer_printf(page->out, "%s%s\n", *line ? "    " : "", line);
    }
    free(lines);
}

void tune_compose(const struct page *page) {
    const struct result *result = page->judgement->result;
    for (enum paste_place place = 0; result->tuned.allocator && place < PASTE_PLACE_COUNT; place++)
        put_paste(page, &result->tuned, place);
    page_put_remark(page, "Tried", TONE_QUIET, summary_of(result));
    if (page->medium == ON_TERMINAL) scatter_put_terminal(page->out, result, page->style);
    if (page->medium == IN_MARKDOWN) buffer_putc(page->out, '\n');
    if (page->medium == IN_HTML) {
        plot_list plots = {0};
        plot_search(&plots, result);
        plots_put_inline(page->out, &plots);
    }
    // After an interrupt, the search's figures are all that there is.
    if (page->medium != ON_TERMINAL || page->all ||
        text_equal(result->tuning.outcome, TUNING_INTERRUPTED))
        page_put_table(page, table_of(&result->tuning, page->medium != ON_TERMINAL));
}

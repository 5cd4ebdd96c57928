// One self-contained page. Its policy forbids every fetch, so it is safe to post and to open.
#include "base/text.h"
#include "render/assets/assets.h"
#include "render/formats/formats.h"
#include "render/plots/over_time.h"
#include "render/text/escape.h"

#include <inttypes.h>
#include <math.h>

static const char *const tone_classes[] = {[TONE_PLAIN] = "plain",
                                           [TONE_QUIET] = "quiet",
                                           [TONE_GOOD] = "good",
                                           [TONE_BAD] = "bad",
                                           [TONE_DOUBT] = "doubt"};

static void put_element(struct buffer *out, const char *tag, const char *text) {
    buffer_printf(out, "<%s>", tag);
    put_html(out, text);
    buffer_printf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static void put_cell(struct buffer *out, const struct cell *cell, enum column_kind kind,
                     double bar_scale) {
    static const char *const kinds[] = {"text", "figure", "bar"};
    enum { LONG_TEXT = 48 }; // which a phone would squeeze into a word a line
    buffer_printf(out, "<td class=\"%s %s%s\"", kinds[kind], tone_classes[cell->tone],
                  strlen(cell->text) > LONG_TEXT ? " long" : "");
    if (isfinite(cell->key)) buffer_printf(out, " data-key=\"%.9g\"", cell->key);
    buffer_putc(out, '>');
    put_html(out, cell->text);
    if (kind == COLUMN_BAR && isfinite(cell->key)) {
        double width = 50 * fabs(cell->key) / bar_scale;
        buffer_printf(out, "<span><i style=\"left:%.1f%%;width:%.1f%%\"></i></span>",
                      cell->key < 0 ? 50 - width : 50, width);
    }
    buffer_puts(out, "</td>");
}

void table_put_html(struct buffer *out, const struct table *table) {
    enum { MOST_ROWS = 10000 };
    if (table->title) put_element(out, "h3", table->title);
    buffer_puts(out, "<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>");
    double bar_scale = 1;
    vector_each(column, &table->columns) {
        if (column->kind == COLUMN_BAR) {
            bar_scale = table_bar_scale(table, (size_t)(column - table->columns.items));
            buffer_puts(out, "<td class=\"bar\"></td>");
            continue;
        }
        buffer_printf(out, "<th scope=\"col\" class=\"%s\"><button type=\"button\">",
                      column->kind == COLUMN_FIGURE ? "figure" : "text");
        put_html(out, column->title);
        buffer_puts(out, "</button></th>");
    }
    buffer_puts(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < table_rows(table) && row < MOST_ROWS; row++) {
        buffer_puts(out, "<tr>");
        for (size_t column = 0; column < table->columns.count; column++)
            put_cell(out, table_at(table, row, column), table->columns.items[column].kind,
                     bar_scale);
        buffer_puts(out, "</tr>\n");
    }
    buffer_puts(out, "</tbody></table></div>\n");
    if (table_rows(table) > MOST_ROWS)
        buffer_printf(out, "<p class=\"hint\">%zu more rows are in the JSON and CSV exports.</p>\n",
                      table_rows(table) - MOST_ROWS);
}

static void open_section(struct buffer *out, const char *title, const char *hint) {
    buffer_puts(out, "<section>\n");
    if (title) put_element(out, "h2", title);
    if (hint) put_element(out, "p class=\"hint\"", hint);
}

static void put_head(struct buffer *out, const struct judgement *judgement) {
    buffer_puts(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                     "<link rel=\"icon\" href=\"data:,\">\n");
    char *title = headline(judgement);
    put_element(out, "title", title);
    buffer_printf(out, "<style>\n%s%s</style>\n</head>\n<body>\n<main>\n<header>\n", asset_plot_css,
                  asset_page_css);
    put_element(out, "p class=\"kicker\"", title);
    free(title);
    put_element(out, "h1", judgement->conclusion);
    vector_each(gate, &judgement->gates) {
        buffer_printf(out, "<p class=\"remark %s\"><b>%s</b> ",
                      tone_classes[gate_tone(gate->outcome)], gate_title(gate->outcome));
        put_html(out, gate->text);
        buffer_puts(out, "</p>\n");
    }
    buffer_puts(out, "</header>\n");
}

// Failures and warnings stand above the figures that they qualify, and notes below.
static void put_remarks(struct buffer *out, const remark_list *remarks, bool notes) {
    static const char *const classes[] = {"bad", "doubt", "quiet"};
    vector_each(remark, remarks) {
        if ((remark->kind == REMARK_NOTE) != notes) continue;
        buffer_printf(out, "<div class=\"remark %s\"><b>%s</b> ", classes[remark->kind],
                      remark_title(remark->kind));
        if (remark->code) put_element(out, "code", remark->code);
        put_html(out, remark->text);
        if (remark->quoted) {
            buffer_puts(out, "<pre>");
            put_html_lines(out, remark->quoted);
            buffer_puts(out, "</pre>");
        }
        buffer_puts(out, "</div>\n");
    }
}

// Frees the plots.
static void put_plots(struct buffer *out, const char *title, const char *hint, plot_list *plots) {
    enum { MOST_UNFOLDED = 12 };
    if (plots->count == 0) return;
    open_section(out, title, hint);
    bool folded = plots->count > MOST_UNFOLDED;
    if (folded) buffer_printf(out, "<details><summary>%zu plots</summary>\n", plots->count);
    buffer_puts(out, "<div class=\"plots\">\n");
    vector_each(plot, plots) plot_put_inline(out, plot);
    buffer_printf(out, "</div>%s\n</section>\n", folded ? "</details>" : "");
    plot_list_free(plots);
}

static void put_ratios(struct buffer *out, const struct judgement *judgement, bool all) {
    plot_list plots = {0};
    plot_forests(&plots, judgement, all);
    plot_memory(&plots, judgement);
    char *hint = xformat("A dot is a ratio to the baseline, and its line the interval. Inside the "
                         "shaded band, a difference is under the margin of %s.",
                         format_limit(judgement->result->criteria.margin).text);
    put_plots(out, "Ratios", hint, &plots);
    free(hint);
}

static void put_timelines(struct buffer *out, const struct judgement *judgement) {
    plot_list plots = {0};
    plot_timelines(&plots, judgement);
    put_plots(out, "Memory over time",
              "One run of each variant, over all its processes. If a line is still rising at the "
              "end, gauntlet growth says why.",
              &plots);
}

static void put_sweeps(struct buffer *out, const struct judgement *judgement) {
    plot_list plots = {0};
    plot_sweeps(&plots, judgement);
    put_plots(out, "Curves", "A dot is a median, and its upright line the 95% interval.", &plots);
}

static void put_samples(struct buffer *out, const struct judgement *judgement) {
    plot_list plots = {0};
    size_t left_out = plot_samples(&plots, judgement);
    struct buffer hint = {0};
    buffer_puts(&hint, "Drift, outliers and two modes show here, and not in a median.");
    if (left_out) buffer_printf(&hint, " The last %zu benchmarks are left out.", left_out);
    put_plots(out, "Every sample, in run order", hint.data, &plots);
    buffer_free(&hint);
}

static void put_facts(struct buffer *out, const char *title, const struct facts *facts) {
    if (facts_count(facts) == 0) return;
    put_element(out, "h3", title);
    buffer_puts(out, "<dl>\n");
    for (size_t i = 0; i < facts_count(facts); i++) {
        put_element(out, "dt", facts_key(facts, i));
        put_element(out, "dd", facts_value(facts, i));
    }
    buffer_puts(out, "</dl>\n");
}

static void put_environments(struct buffer *out, const struct result *result) {
    struct facts shared = shared_environment(result);
    put_facts(out, "Environment", &shared);
    vector_each(source, &result->sources) {
        struct facts own = {0};
        const struct facts *all = &source->environment;
        for (size_t i = 0; i < facts_count(all); i++)
            if (!facts_get(&shared, facts_key(all, i)))
                facts_set(&own, facts_key(all, i), facts_value(all, i));
        put_facts(out, source->name ? source->name : "This run", &own);
        facts_free(&own);
    }
    facts_free(&shared);
}

static void put_method(struct buffer *out, const struct result *result) {
    struct buffer body = {0};
    if (result->invocation) {
        buffer_puts(&body, "<h3>To repeat it</h3>\n<pre class=\"command\">");
        put_html_lines(&body, result->invocation);
        buffer_puts(&body, "</pre>\n");
    }
    if (result->has_seed)
        buffer_printf(&body,
                      "<p class=\"hint\">The order of runs came from seed %" PRIu64 ".</p>\n",
                      result->seed);
    put_facts(&body, "Commands", &result->commands);
    put_environments(&body, result);
    for (size_t i = 0; i < result->details.count; i++) {
        char *title = xformat("Variant %s", index_key(&result->variants, i));
        put_facts(&body, title, &result->details.items[i]);
        free(title);
    }
    if (body.length) {
        open_section(out, "How it was measured", NULL);
        buffer_printf(out, "%s</section>\n", body.data);
    }
    buffer_free(&body);
}

void render_html(struct buffer *out, const struct judgement *judgement,
                 const struct presentation *presentation) {
    put_head(out, judgement);
    remark_list remarks = remarks_of(judgement, true);
    put_remarks(out, &remarks, false);
    struct table contrasts = contrast_table(judgement);
    if (table_rows(&contrasts)) table_put_html(out, &contrasts);
    table_free(&contrasts);
    table_list opening = opening_tables(judgement);
    vector_each(table, &opening) table_put_html(out, table);
    table_list_free(&opening);
    const struct section *section = presentation->section;
    if (section) {
        open_section(out, section->title, NULL);
        section->html(out, section->data);
        buffer_puts(out, "</section>\n");
    }
    put_sweeps(out, judgement);
    put_ratios(out, judgement, presentation->all);

    table_list tables =
        full_tables(judgement, presentation->all ? METRICS_ALL : METRICS_USUAL, true);
    open_section(out, tables.count ? "Figures" : NULL,
                 tables.count ? "Choose a column's heading to sort by it." : NULL);
    vector_each(table, &tables) table_put_html(out, table);
    put_remarks(out, &remarks, true);
    buffer_puts(out, "</section>\n");
    table_list_free(&tables);
    remark_list_free(&remarks);

    put_timelines(out, judgement);
    put_samples(out, judgement);
    put_method(out, judgement->result);
    buffer_printf(out,
                  "<footer>Made by gauntlet " GAUNTLET_VERSION ". Ratios are Hodges-Lehmann "
                  "estimates with rank-based intervals, and verdicts are corrected by Holm's "
                  "method.</footer>\n</main>\n<script>\n%s</script>\n</body>\n</html>\n",
                  asset_page_js);
}

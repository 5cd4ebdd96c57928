#include "render/blame/blame.h"

#include "base/text.h"
#include "render/text/escape.h"
#include "render/view/console.h"

#include <math.h>

enum medium { ON_TERMINAL, IN_MARKDOWN, IN_HTML };

// The section is composed once, of remarks, tables and plots, for any medium.
struct page {
    struct buffer *out;
    enum medium medium;
    const struct style *style;
    const struct blame_view *view;
};

// Takes the text.
static void put_remark(const struct page *page, const char *label, enum tone tone, char *text) {
    static const char *const classes[] = {"quiet", "quiet", "good", "bad", "doubt"};
    struct buffer *out = page->out;
    if (page->medium == ON_TERMINAL) {
        console_paragraph(out, label, tone, text, EMPHASIS_NONE, page->style);
    } else if (page->medium == IN_MARKDOWN) {
        buffer_puts(out, "\n**");
        put_markdown(out, label);
        buffer_puts(out, ":** ");
        put_markdown(out, text);
        buffer_putc(out, '\n');
    } else {
        buffer_printf(out, "<p class=\"remark %s\"><b>", classes[tone]);
        put_html(out, label);
        buffer_puts(out, "</b> ");
        put_html(out, text);
        buffer_puts(out, "</p>\n");
    }
    free(text);
}

static void put_gap(const struct page *page) {
    if (page->medium == ON_TERMINAL) buffer_putc(page->out, '\n');
}

// Takes the table.
static void put_table(const struct page *page, struct table table) {
    if (table_rows(&table)) {
        put_gap(page);
        if (page->medium == ON_TERMINAL) table_put_terminal(page->out, &table, page->style);
        if (page->medium == IN_MARKDOWN) table_put_markdown(page->out, &table);
        if (page->medium == IN_HTML) table_put_html(page->out, &table);
    }
    table_free(&table);
}

// Takes the plots.
static void put_plots(const struct page *page, plot_list *plots) {
    buffer_puts(page->out, "<div class=\"plots spaced\">\n");
    vector_each(plot, plots) plot_put_inline(page->out, plot);
    buffer_puts(page->out, "</div>\n");
    plot_list_free(plots);
}

static void put_causes(const struct page *page, const entry_list *entries, bool several) {
    vector_each(entry, entries) {
        const char *cause = or_empty((*entry)->cause), *reason = or_empty((*entry)->reason);
        char *name = entry_name(*entry, several);
        if (*reason) put_remark(page, name, TONE_BAD, xformat("Not explained: %s.", reason));
        if (*cause && !(several && text_equal(cause, "none"))) {
            double longer = (*entry)->difference.seconds;
            enum tone tone = text_equal(cause, "none")    ? TONE_QUIET
                             : text_equal(cause, "mixed") ? TONE_DOUBT
                             : longer > 0                 ? TONE_BAD
                                                          : TONE_GOOD;
            put_remark(page, name, tone,
                       xformat("%s (Against %s; cause: %s.)", or_empty((*entry)->sentence),
                               or_empty((*entry)->baseline), cause));
        }
        free(name);
    }
}

// A site's name is too long for a cell of a terminal's table, so there it goes below.
static void put_sites(const struct page *page, const struct blame_entry *entry) {
    bool apart = page->medium == ON_TERMINAL;
    put_table(page, sites_table(entry, !apart));
    for (size_t i = 0; apart && i < entry->sites.count; i++) {
        char *label = xformat("%2zu", i + 1);
        put_remark(page, label, TONE_QUIET, site_text(&entry->sites.items[i], SITE_CALLERS));
        free(label);
    }
    for (size_t i = 0, shown = 0; i < entry->sites.count; i++) {
        const struct call_site *site = &entry->sites.items[i];
        const char *advice = site->advice.text;
        if (!advice) continue;
        if (!shown++) put_gap(page);
        char *place = site_text(site, 0), *label = xformat("Site %zu, %s", i + 1, place);
        put_remark(page, label, TONE_GOOD, xstrdup(advice));
        free(label);
        free(place);
    }
}

static void put_program(const struct page *page, const struct blame_entry *entry) {
    put_sites(page, entry);
    if (page->medium != IN_HTML) return;
    plot_list plots = {0};
    plot_flame(&plots, entry);
    put_plots(page, &plots);
}

// One program allocates the same under every allocator.
static bool repeats_program(const struct page *page, const entry_list *entries,
                            const struct blame_entry *entry) {
    return !page->view->all && entry != entries->items[0] && entry->same_program;
}

// For the entries of one benchmark that have figures.
static void put_details(const struct page *page, const entry_list *entries) {
    if (page->medium == IN_HTML) {
        plot_list plots = {0};
        plot_memory_curves(&plots, entries, page->view->judgement);
        vector_each(entry, entries)
            if (!repeats_program(page, entries, *entry)) plot_sizes(&plots, *entry);
        put_plots(page, &plots);
    }
    put_table(page, calls_table(entries));
    if (page->medium != IN_HTML) put_table(page, sizes_table(entries));
    put_table(page, lifetimes_table(entries));
    vector_each(entry, entries)
        if (!repeats_program(page, entries, *entry)) put_program(page, *entry);
}

static void put_benchmark(const struct page *page, const entry_list *entries) {
    const char *name = or_empty(entries->items[0]->benchmark);
    put_gap(page);
    if (page->medium == IN_HTML) {
        buffer_puts(page->out, "<details class=\"spaced\"><summary>");
        put_html(page->out, name);
        buffer_puts(page->out, "</summary>\n");
    }
    put_remark(page, name, TONE_PLAIN, ceiling_text(entries->items[0]));
    put_details(page, entries);
    if (page->medium == IN_HTML) buffer_puts(page->out, "</details>\n");
}

static void put_benchmarks(const struct page *page, const entry_list *measured) {
    entry_list group = {0};
    vector_each(entry, measured) {
        vector_push(&group, *entry);
        if (entry != vector_last(measured) &&
            text_equal(or_empty(entry[0]->benchmark), or_empty(entry[1]->benchmark)))
            continue;
        put_benchmark(page, &group);
        group.count = 0;
    }
    vector_free(&group);
}

static void compose(const struct page *page) {
    const struct blame_view *view = page->view;
    const blame_list *blame = &view->judgement->result->blame;
    entry_list entries = {0}, measured = {0};
    bool several = false;
    vector_each(entry, blame) {
        vector_push(&entries, entry);
        if (blame_has_figures(entry)) vector_push(&measured, entry);
        several |= !text_equal(entry->benchmark, blame->items->benchmark);
    }
    put_causes(page, &entries, several);
    if (measured.count && !several)
        put_remark(page, "Ceiling", TONE_PLAIN, ceiling_text(measured.items[0]));
    if (measured.count && page->medium == IN_HTML) {
        plot_list plots = {0};
        plot_cpu_split(&plots, &measured, several);
        put_plots(page, &plots);
    }
    put_table(page, difference_table(&measured, several));
    put_table(page, cpu_table(&measured, several));
    bool folded = several && !view->all && page->medium != IN_HTML;
    if (several && !folded) put_benchmarks(page, &measured);
    if (!several && measured.count) put_details(page, &measured);

    char *instrument = instrument_text(&measured);
    if (instrument) {
        put_gap(page);
        put_remark(page, "Instrument", TONE_QUIET, instrument);
    }
    if (instrument && folded)
        put_remark(page, "More", TONE_QUIET,
                   xstrdup("--all and --export-html give each benchmark's sizes and call sites."));
    vector_free(&entries);
    vector_free(&measured);
}

static void on_terminal(struct buffer *out, const void *view, const struct style *style) {
    compose(&(struct page){out, ON_TERMINAL, style, view});
}

static void in_markdown(struct buffer *out, const void *view) {
    compose(&(struct page){out, IN_MARKDOWN, NULL, view});
}

static void in_html(struct buffer *out, const void *view) {
    compose(&(struct page){out, IN_HTML, NULL, view});
}

struct section blame_section(const struct blame_view *view) {
    return (struct section){"Is it the allocator?", view, on_terminal, in_markdown, in_html};
}

// A semicolon would start another frame.
static void put_frame(struct buffer *out, const char *name, char end) {
    char *printable = text_printable(name);
    for (char *at = printable; (at = strchr(at, ';'));) *at = ':';
    buffer_printf(out, "%s%c", printable, end);
    free(printable);
}

bool render_folded(struct buffer *out, const struct result *result, struct error *error) {
    if (!result->blame.count)
        return error_set(error, "the result has no stacks; only `gauntlet blame` records them");
    vector_each(entry, &result->blame) {
        vector_each(stack, &entry->stacks) {
            size_t depth = stack->frames.count;
            if (!depth || !(stack->allocations > 0)) continue;
            if (index_count(&result->benchmarks) > 1)
                put_frame(out, or_empty(entry->benchmark), ';');
            if (index_count(&result->variants) > 1) put_frame(out, or_empty(entry->variant), ';');
            for (size_t at = 0; at < depth; at++)
                put_frame(out, entry_frame(entry, stack, at), at + 1 < depth ? ';' : ' ');
            buffer_printf(out, "%.0f\n", stack->allocations);
        }
    }
    return true;
}

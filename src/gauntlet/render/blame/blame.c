#include "render/blame/blame.h"

#include "base/text.h"
#include "render/text/escape.h"

#include <math.h>

static void put_causes(const struct page *page, const entry_list *entries, bool several) {
    vector_each(entry, entries) {
        const char *cause = or_empty((*entry)->cause), *reason = or_empty((*entry)->reason);
        char *name = entry_name(*entry, several);
        if (*reason) page_put_remark(page, name, TONE_BAD, xformat("Not explained: %s.", reason));
        if (*cause && !(several && text_equal(cause, "none"))) {
            double longer = (*entry)->difference.seconds;
            enum tone tone = text_equal(cause, "none")    ? TONE_QUIET
                             : text_equal(cause, "mixed") ? TONE_DOUBT
                             : longer > 0                 ? TONE_BAD
                                                          : TONE_GOOD;
            page_put_remark(page, name, tone,
                            xformat("%s (Against %s; cause: %s.)", or_empty((*entry)->sentence),
                                    or_empty((*entry)->baseline), cause));
        }
        const char *memory = (*entry)->memory_sentence, *part = (*entry)->memory_cause;
        if (memory)
            page_put_remark(page, name, TONE_DOUBT,
                            xformat("%s (Against %s; memory cause: %s.)", memory,
                                    or_empty((*entry)->baseline), part ? part : "unknown"));
        free(name);
    }
}

// A site's name is too long for a cell of a terminal's table, so there it goes below.
static void put_sites(const struct page *page, const struct blame_entry *entry) {
    bool apart = page->medium == ON_TERMINAL;
    page_put_table(page, sites_table(entry, !apart));
    for (size_t i = 0; apart && i < entry->sites.count; i++) {
        char *label = xformat("%2zu", i + 1);
        page_put_remark(
            page, label, TONE_QUIET,
            site_text(&entry->sites.items[i].place, &entry->sites.items[i].callers, SITE_CALLERS));
        free(label);
    }
    for (size_t i = 0, shown = 0; i < entry->sites.count; i++) {
        const struct call_site *site = &entry->sites.items[i];
        const char *advice = site->advice.text;
        if (!advice) continue;
        if (!shown++) page_put_gap(page);
        char *place = site_text(&site->place, &site->callers, 0),
             *label = xformat("Site %zu, %s", i + 1, place);
        page_put_remark(page, label, TONE_GOOD, xstrdup(advice));
        free(label);
        free(place);
    }
}

static void put_program(const struct page *page, const struct blame_entry *entry) {
    put_sites(page, entry);
    if (page->medium != IN_HTML) return;
    plot_list plots = {0};
    plot_flame(&plots, entry);
    plots_put_inline(page->out, &plots);
}

// One program allocates the same under every allocator.
static bool repeats_program(const struct page *page, const entry_list *entries,
                            const struct blame_entry *entry) {
    return !page->all && entry != entries->items[0] && entry->same_program;
}

// For the entries of one benchmark that have figures.
static void put_details(const struct page *page, const entry_list *entries) {
    if (page->medium == IN_HTML) {
        plot_list plots = {0};
        plot_memory_curves(&plots, entries, page->judgement);
        vector_each(entry, entries)
            if (!repeats_program(page, entries, *entry)) plot_sizes(&plots, *entry);
        plots_put_inline(page->out, &plots);
    }
    page_put_table(page, calls_table(entries));
    if (page->medium != IN_HTML) page_put_table(page, sizes_table(entries));
    page_put_table(page, lifetimes_table(entries));
    vector_each(entry, entries)
        if (!repeats_program(page, entries, *entry)) put_program(page, *entry);
}

static void put_benchmark(const struct page *page, const entry_list *entries) {
    const char *name = or_empty(entries->items[0]->benchmark);
    page_put_gap(page);
    if (page->medium == IN_HTML) {
        buffer_puts(page->out, "<details class=\"spaced\"><summary>");
        put_html(page->out, name);
        buffer_puts(page->out, "</summary>\n");
    }
    page_put_remark(page, name, TONE_PLAIN, ceiling_text(entries->items[0]));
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

void blame_compose(const struct page *page) {
    const blame_list *blame = &page->judgement->result->blame;
    entry_list entries = {0}, measured = {0};
    bool several = false;
    vector_each(entry, blame) {
        vector_push(&entries, entry);
        if (blame_has_figures(entry)) vector_push(&measured, entry);
        several |= !text_equal(entry->benchmark, blame->items->benchmark);
    }
    put_causes(page, &entries, several);
    if (measured.count && !several)
        page_put_remark(page, "Ceiling", TONE_PLAIN, ceiling_text(measured.items[0]));
    if (measured.count && page->medium == IN_HTML) {
        plot_list plots = {0};
        plot_cpu_split(&plots, &measured, several);
        plots_put_inline(page->out, &plots);
    }
    page_put_table(page, difference_table(&measured, several));
    page_put_table(page, cpu_table(&measured, several));
    bool folded = several && !page->all && page->medium != IN_HTML;
    if (several && !folded) put_benchmarks(page, &measured);
    if (!several && measured.count) put_details(page, &measured);

    char *instrument = instrument_text(&measured);
    if (instrument) {
        page_put_gap(page);
        page_put_remark(page, "Instrument", TONE_QUIET, instrument);
    }
    if (instrument && folded)
        page_put_remark(
            page, "More", TONE_QUIET,
            xstrdup("--all and --export-html give each benchmark's sizes and call sites."));
    vector_free(&entries);
    vector_free(&measured);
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

#include "render/growth/growth.h"

#include "base/text.h"
#include "render/view/console.h"

#include <math.h>

char *growth_entry_name(const struct result *result, const struct growth_entry *entry) {
    return index_count(&result->benchmarks) > 1
               ? xformat("%s, %s", or_empty(entry->benchmark), or_empty(entry->variant))
               : xstrdup(or_empty(entry->variant));
}

static enum tone tone_of(const struct growth_entry *entry) {
    return !entry->cause ? TONE_DOUBT : text_equal(entry->cause, "steady") ? TONE_GOOD : TONE_BAD;
}

static void add_size(struct table *table, double bytes, enum tone tone) {
    table_cell(table, isfinite(bytes) ? format_size(bytes).text : "", bytes, tone);
}

static struct table parts_table(const struct result *result) {
    struct table table = {0};
    table_column(&table, "variant", COLUMN_TEXT);
    table_column(&table, "cause", COLUMN_TEXT);
    table_column(&table, "resident", COLUMN_FIGURE);
    for (size_t part = 0; part < MEMORY_PARTS; part++)
        table_column(&table, memory_part_name(part), COLUMN_FIGURE);
    vector_each(entry, &result->growth) {
        char *name = growth_entry_name(result, entry);
        table_text(&table, name);
        table_cell(&table, entry->cause ? entry->cause : "unknown", NAN, tone_of(entry));
        add_size(&table, entry->resident, TONE_PLAIN);
        for (size_t part = 0; part < MEMORY_PARTS; part++)
            add_size(&table, entry->parts[part],
                     text_equal(entry->cause, memory_part_name(part)) ? TONE_BAD : TONE_PLAIN);
        free(name);
    }
    table_drop_empty_columns(&table);
    return table;
}

static char *where_of(const struct growth_site *site) {
    enum { CALLERS = 2 };
    char *place = site_text(&site->place, &site->callers, CALLERS);
    if (!site->through) return place;
    char *text =
        xformat("%s, through %.*s", place, (int)strcspn(site->through, "(<"), site->through);
    free(place);
    return text;
}

// A site's name is too long for a cell of a terminal's table, so there it goes below.
static void put_sites(const struct page *page, const struct growth_entry *entry, const char *name) {
    enum { FEW = 5 };
    bool apart = page->medium == ON_TERMINAL, pins = text_equal(entry->cause, "fragmentation");
    bool holds = !pins && !text_equal(entry->cause, "live");
    size_t count = apart && !page->all && entry->sites.count > FEW ? FEW : entry->sites.count;
    struct table table = {.title = xformat("%s: the sites %s", name,
                                           pins    ? "whose blocks pin the pages"
                                           : holds ? "that hold the most"
                                                   : "whose live blocks grew")};
    table_column(&table, "site", COLUMN_TEXT);
    if (!holds) table_column(&table, pins ? "pinned" : "gained", COLUMN_FIGURE);
    table_column(&table, "live", COLUMN_FIGURE);
    table_column(&table, "blocks", COLUMN_FIGURE);
    for (size_t i = 0; i < count; i++) {
        const struct growth_site *site = &entry->sites.items[i];
        char *text = apart ? xformat("%zu", i + 1) : where_of(site);
        table_text(&table, text);
        if (!holds) add_size(&table, site->bytes, TONE_PLAIN);
        add_size(&table, site->live, TONE_PLAIN);
        table_cell(&table, isfinite(site->blocks) ? format_count(site->blocks).text : "",
                   site->blocks, TONE_PLAIN);
        free(text);
    }
    page_put_table(page, table);
    for (size_t i = 0; apart && i < count; i++) {
        char *label = xformat("%2zu", i + 1);
        page_put_remark(page, label, TONE_QUIET, where_of(&entry->sites.items[i]));
        free(label);
    }
}

static void put_charts(const struct page *page, const struct result *result) {
    double top = 0;
    bool any_parts = false;
    vector_each(entry, &result->growth) {
        top = fmax(top, entry->peak);
        any_parts |= entry->cause && entry->history.time.count > 1;
    }
    vector_each(entry, &result->growth) {
        if (entry->history.time.count < 2) continue;
        char *name = growth_entry_name(result, entry);
        page_put_gap(page);
        console_paragraph(page->out, NULL, TONE_PLAIN, name, EMPHASIS_BOLD, page->style);
        growth_put_chart(page->out, entry, top, page->style);
        free(name);
    }
    if (any_parts) growth_put_chart_legend(page->out, page->style);
}

// The baseline's, or the first that could be followed.
static const struct growth_entry *leading_entry(const struct judgement *judgement) {
    const struct growth_entry *leading = judgement->result->growth.items;
    vector_each(entry, &judgement->result->growth) {
        if (!entry->cause) continue;
        if (text_equal(entry->variant, judgement->baseline)) return entry;
        if (!leading->cause) leading = entry;
    }
    return leading;
}

// One program leaks from the same places under every allocator.
static bool repeats(const struct growth_entry *entry, const struct growth_entry *leading) {
    return entry != leading && text_equal(entry->cause, leading->cause) && entry->sites.count &&
           leading->sites.count &&
           text_equal(entry->sites.items->place.name, leading->sites.items->place.name);
}

void growth_compose(const struct page *page) {
    const struct result *result = page->judgement->result;
    const struct growth_entry *leading = leading_entry(page->judgement);
    if (page->medium == ON_TERMINAL) put_charts(page, result);
    if (page->medium == IN_HTML) {
        plot_list plots = {0};
        plot_growth(&plots, result);
        plots_put_inline(page->out, &plots);
        buffer_puts(
            page->out,
            "<p class=\"hint spaced\">Live is the resident bytes of live blocks, and "
            "fragmentation the rest of their pages. Retained pages once held blocks and now "
            "hold none. Outside is all else: code, stacks and the program's own "
            "mappings.</p>\n");
    }
    page_put_table(page, parts_table(result));
    vector_each(entry, &result->growth) {
        char *name = growth_entry_name(result, entry);
        bool is_brief = !page->all && page->medium == ON_TERMINAL;
        if (!is_brief || !repeats(entry, leading)) put_sites(page, entry, name);
        free(name);
    }
    vector_each(entry, &result->growth) {
        if (entry == leading) continue; // the conclusion has its sentence
        char *name = growth_entry_name(result, entry);
        page_put_gap(page);
        page_put_remark(page, name, tone_of(entry), xstrdup(or_empty(entry->sentence)));
        free(name);
    }
}

char *growth_conclusion(const struct judgement *judgement) {
    const struct result *result = judgement->result;
    const struct growth_entry *leading = leading_entry(judgement), *leanest = leading;
    if (result->growth.count == 1) return xstrdup(or_empty(leading->sentence));
    vector_each(entry, &result->growth) {
        if (entry->cause && text_equal(entry->benchmark, leading->benchmark) &&
            text_equal(entry->ended, leading->ended) && entry->resident < leanest->resident)
            leanest = entry;
    }
    struct buffer text = {0};
    buffer_printf(&text, "%s: %s", or_empty(leading->variant), or_empty(leading->sentence));
    // Each ran once, so only a large difference is worth a word.
    if (leanest->resident < 0.8 * leading->resident)
        buffer_printf(&text, " Under %s, it ends at %s (%s).", or_empty(leanest->variant),
                      format_size(leanest->resident).text, leanest->cause);
    return buffer_take(&text);
}

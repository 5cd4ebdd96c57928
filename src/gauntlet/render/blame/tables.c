#include "render/blame/blame.h"

#include <math.h>
#include <stdio.h>

static void add_figure(struct table *table, double value, struct figure (*format)(double)) {
    table_cell(table, isfinite(value) ? format(value).text : "", value, TONE_PLAIN);
}

// Takes the text.
static void add_cell(struct table *table, char *text, double key, enum tone tone) {
    table_cell(table, text, key, tone);
    free(text);
}

static struct table named_table(const char *title, bool with_benchmark, const char *const *figures,
                                size_t count) {
    struct table table = {.title = xstrdup(title)};
    table_column(&table, with_benchmark ? "benchmark" : "variant", COLUMN_TEXT);
    for (size_t i = 0; i < count; i++) table_column(&table, figures[i], COLUMN_FIGURE);
    return table;
}

static void add_name(struct table *table, const struct blame_entry *entry, bool with_benchmark) {
    add_cell(table, entry_name(entry, with_benchmark), NAN, TONE_PLAIN);
}

static double margin_of(struct estimate estimate) {
    return fmax(estimate.high - estimate.value, estimate.value - estimate.low);
}

struct table cpu_table(const entry_list *entries, bool with_benchmark) {
    static const char *const columns[] = {"CPU time", "allocator", "kernel",
                                          "rest",     "ceiling",   "allocations"};
    struct table table = named_table("Where the CPU time goes (kernel: faults and mapping calls)",
                                     with_benchmark, columns, COUNT_OF(columns));
    vector_each(entry, entries) {
        if (!blame_has_figures(*entry)) continue;
        add_name(&table, *entry, with_benchmark);
        add_figure(&table, (*entry)->cpu.seconds, format_time);
        const struct cpu_split *cpu = &(*entry)->cpu;
        const struct estimate shares[] = {cpu->allocator, cpu->kernel, cpu->rest};
        for (size_t i = 0; i < COUNT_OF(shares); i++) {
            struct estimate share = shares[i];
            add_cell(&table, xformat("%.1f%% ±%.1f", 100 * share.value, 100 * margin_of(share)),
                     share.value, TONE_PLAIN);
        }
        double ceiling = (*entry)->ceiling;
        add_cell(&table, xformat("%.0f%%", ceil(100 * ceiling)), ceiling, TONE_PLAIN);
        add_figure(&table, (*entry)->allocations, format_count);
    }
    return table;
}

struct table difference_table(const entry_list *entries, bool with_benchmark) {
    static const char *const columns[] = {"in all", "allocator", "kernel", "placement",
                                          "elsewhere"};
    struct table table = named_table("The difference from the baseline, in ms", with_benchmark,
                                     columns, COUNT_OF(columns));
    table_column(&table, "cause", COLUMN_TEXT);
    vector_each(entry, entries) {
        double total = (*entry)->difference.seconds;
        if (isnan(total)) continue;
        double cpu = (*entry)->cpu.seconds;
        int digits = cpu < 0.01 ? 2 : cpu < 0.3 ? 1 : 0;
        add_name(&table, *entry, with_benchmark);
        add_cell(&table, xformat("%+.*f", digits, 1e3 * total), total, TONE_PLAIN);
        const struct difference_split *split = &(*entry)->difference;
        const struct estimate parts[] = {split->allocator, split->kernel, split->placement,
                                         split->elsewhere};
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            struct estimate part = parts[i];
            enum tone tone = part.low > 0 ? TONE_BAD : part.high < 0 ? TONE_GOOD : TONE_QUIET;
            add_cell(&table,
                     part.low == part.high ? xstrdup("-")
                                           : xformat("%+.*f ±%.*f", digits, 1e3 * part.value,
                                                     digits, 1e3 * margin_of(part)),
                     part.value, tone);
        }
        table_text(&table, or_empty((*entry)->cause));
    }
    return table;
}

// The next three have a column for each variant.
static struct table variant_table(const char *title, const char *corner,
                                  const entry_list *entries) {
    struct table table = {.title = xstrdup(title)};
    table_column(&table, corner, COLUMN_TEXT);
    vector_each(entry, entries) table_column(&table, or_empty((*entry)->variant), COLUMN_FIGURE);
    return table;
}

// Leaves out a row of zeros. `values` has one for each entry.
static void add_row(struct table *table, const char *name, const double *values,
                    struct figure (*format)(double)) {
    bool any = false;
    for (size_t i = 0; i + 1 < table->columns.count; i++) any |= values[i] > 0;
    if (!any) return;
    table_text(table, name);
    for (size_t i = 0; i + 1 < table->columns.count; i++) add_figure(table, values[i], format);
}

#define AT(member) offsetof(struct blame_entry, member)

// A row of the number at `offset` in each entry.
static void add_member_row(struct table *table, const entry_list *entries, const char *name,
                           size_t offset, struct figure (*format)(double)) {
    double *values = xcalloc(entries->count + 1, sizeof *values);
    for (size_t i = 0; i < entries->count; i++)
        memcpy(&values[i], (const char *)entries->items[i] + offset, sizeof *values);
    add_row(table, name, values, format);
    free(values);
}

struct table calls_table(const entry_list *entries) {
    struct table table = variant_table("Calls and memory", "figure", entries);
    each_field(call, &blame_calls_schema)
        add_member_row(&table, entries, call->key, AT(calls) + call->offset, format_count);
    table_text(&table, "freed by another thread");
    vector_each(entry, entries)
        add_figure(&table, (*entry)->freed_by_another_thread, format_percent);
    add_member_row(&table, entries, "bytes allocated", AT(bytes), format_size);
    add_member_row(&table, entries, "peak live", AT(peak_live), format_size);
    add_member_row(&table, entries, "peak resident", AT(peak_resident), format_size);
    return table;
}

// The sum of the bins whose limit is above `low` and at most `high`.
static double histogram_sum(const bin_list *bins, double low, double high) {
    double sum = 0;
    vector_each(bin, bins) {
        double limit = isnan(bin->limit) ? INFINITY : bin->limit;
        if (limit > low && limit <= high) sum += bin->amount;
    }
    return sum;
}

struct histogram {
    bool of_sizes;    // or of lifetimes
    const char *word; // before a limit
    const double *limits;
    size_t count;
    struct figure (*format_limit)(double), (*format)(double);
};

static void add_histogram(struct table *table, const entry_list *entries,
                          const struct histogram *histogram) {
    double *values = xcalloc(entries->count + 1, sizeof *values), low = 0;
    for (size_t row = 0; row <= histogram->count; row++) {
        bool is_last = row == histogram->count;
        double high = is_last ? INFINITY : histogram->limits[row];
        for (size_t i = 0; i < entries->count; i++)
            values[i] = histogram_sum(histogram->of_sizes ? &entries->items[i]->sizes
                                                          : &entries->items[i]->lifetimes,
                                      low, high);
        char *name = xformat("%s %s", is_last ? "over" : histogram->word,
                             histogram->format_limit(is_last ? low : high).text);
        add_row(table, name, values, histogram->format);
        free(name);
        low = high;
    }
    free(values);
}

static struct figure format_round_time(double seconds) {
    static const char *const units[] = {"s", "ms", "us"};
    struct figure figure;
    size_t unit = 0;
    for (; seconds < 0.99 && unit + 1 < COUNT_OF(units); unit++) seconds *= 1000;
    snprintf(figure.text, sizeof figure.text, "%g %s", seconds, units[unit]);
    return figure;
}

struct table sizes_table(const entry_list *entries) {
    static const double limits[] = {16, 32, 64, 128, 256, 1024, 4096, 0x1p14, 0x1p17, 0x1p20};
    struct table table = variant_table("Sizes", "allocations", entries);
    add_histogram(&table, entries,
                  &(struct histogram){true, "up to", limits, COUNT_OF(limits), format_round_size,
                                      format_count});
    return table;
}

struct table lifetimes_table(const entry_list *entries) {
    static const double limits[] = {1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 10};
    struct table table = variant_table("Lifetimes", "blocks", entries);
    add_histogram(&table, entries,
                  &(struct histogram){false, "under", limits, COUNT_OF(limits), format_round_time,
                                      format_percent});
    add_member_row(&table, entries, "never freed", AT(never_freed), format_percent);
    return table;
}

static char *life_text(const struct call_site *site) {
    double under = site->median_life_under;
    if (isfinite(under)) return xformat("< %s", format_round_time(under).text);
    return xstrdup(site->freed > 0.5 ? "> 10 s" : "to the end");
}

struct table sites_table(const struct blame_entry *entry, bool with_places) {
    struct table table = {.title =
                              xformat("The sites that allocate most in %s, estimated from samples",
                                      or_empty(entry->variant))};
    table_column(&table, "#", COLUMN_FIGURE);
    static const char *const figures[] = {"allocations", "bytes", "size", "median life"};
    for (size_t i = 0; i < COUNT_OF(figures); i++) table_column(&table, figures[i], COLUMN_FIGURE);
    if (with_places) table_column(&table, "site < its callers", COLUMN_TEXT);
    for (size_t i = 0; i < entry->sites.count; i++) {
        const struct call_site *site = &entry->sites.items[i];
        double smallest = site->smallest, largest = site->largest;
        add_cell(&table, xformat("%zu", i + 1), (double)i, TONE_QUIET);
        add_figure(&table, site->allocations, format_count);
        add_figure(&table, site->bytes, format_size);
        add_cell(&table,
                 smallest == largest
                     ? xstrdup(format_size(largest).text)
                     : xformat("%s to %s", format_size(smallest).text, format_size(largest).text),
                 largest, TONE_PLAIN);
        add_cell(&table, life_text(site), site->median_life_under, TONE_PLAIN);
        if (with_places)
            add_cell(&table, site_text(&site->place, &site->callers, SITE_CALLERS), NAN,
                     TONE_PLAIN);
    }
    return table;
}

#include "base/text.h"
#include "render/blame/blame.h"

#include <math.h>

struct estimate entry_estimate(const json_t *entry, const char *key, const char *part) {
    const json_t *interval = json_object_get(json_object_get(entry, key), part);
    return (struct estimate){finding_number(interval, "value"), finding_number(interval, "low"),
                             finding_number(interval, "high")};
}

char *entry_name(const json_t *entry, bool with_benchmark) {
    const char *variant = finding_text(entry, "variant");
    return with_benchmark ? xformat("%s, %s", finding_text(entry, "benchmark"), variant)
                          : xstrdup(variant);
}

const char *entry_frame(const json_t *entry, const json_t *stack, size_t depth) {
    const json_t *names = json_object_get(entry, "frames");
    double number = json_number_value(json_array_get(json_object_get(stack, "frames"), depth));
    if (number < 0 || number >= (double)json_array_size(names)) return "?";
    const char *name = json_string_value(json_array_get(names, (size_t)number));
    return name ? name : "?";
}

static void put_place(struct buffer *out, const json_t *place) {
    enum { LONGEST_NAME = 60 };
    char *printable = text_printable(finding_text(place, "name"));
    char *name = text_shorten(printable, LONGEST_NAME);
    buffer_puts(out, name);
    const char *file = finding_text(place, "file");
    if (*file) buffer_printf(out, " (%s:%.0f)", basename(file), finding_number(place, "line"));
    free(name);
    free(printable);
}

char *site_text(const json_t *site, size_t callers) {
    struct buffer text = {0};
    const json_t *list = json_object_get(site, "callers");
    put_place(&text, site);
    for (size_t i = 0; i < callers && i < json_array_size(list); i++) {
        if (text_equal(finding_text(site, "function"), "main")) break;
        site = json_array_get(list, i);
        buffer_puts(&text, " < ");
        put_place(&text, site);
    }
    return buffer_take(&text);
}

char *ceiling_text(const json_t *entry) {
    return xformat("For %s, an allocator that cost nothing would save at most %.0f%% of the CPU "
                   "time: %s is in malloc and free, and %s in faults and mapping calls, the heap's "
                   "or not. Better placement of blocks could save more.",
                   finding_text(entry, "variant"), ceil(100 * finding_number(entry, "ceiling")),
                   format_percent(entry_estimate(entry, "cpu", "allocator").value).text,
                   format_percent(entry_estimate(entry, "cpu", "kernel").value).text);
}

// NULL if no entry has one.
static char *ceiling_conclusion(const struct blame_view *view) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < view->count; i++) {
        double ceiling = ceil(100 * finding_number(json_array_get(view->entries, i), "ceiling"));
        low = fmin(low, ceiling);
        high = fmax(high, ceiling);
    }
    if (low > high) return NULL;
    const char *lead = "An allocator that cost nothing would save at most";
    return low == high ? xformat("%s %.0f%% of the CPU time.", lead, high)
                       : xformat("%s %.0f%% to %.0f%% of the CPU time, depending on the benchmark.",
                                 lead, low, high);
}

// The cause of every difference that was found, or NULL if they have no one cause.
static const char *common_cause(const struct blame_view *view) {
    const char *common = NULL;
    for (size_t i = 0; i < view->count; i++) {
        const json_t *entry = json_array_get(view->entries, i);
        const char *cause = finding_text(entry, "cause");
        if (!*cause || text_equal(cause, "none")) continue;
        bool same_baseline = text_equal(finding_text(entry, "baseline"), view->judgement->baseline);
        if (!same_baseline || (common && !text_equal(cause, common))) return NULL;
        common = cause;
    }
    return common;
}

char *blame_conclusion(const struct blame_view *view) {
    static const char *const sentences[][2] = {
        {"allocator", "The cause is time inside malloc and free."},
        {"kernel", "The cause is page faults and mapping calls."},
        {"placement", "The cause is where the blocks were placed."},
        {"elsewhere", "The allocator is not the cause."}};
    const struct judgement *judgement = view->judgement;
    const struct result *result = judgement->result;
    bool alone = index_count(&result->variants) == 1 && !result->failures.count;
    char *ceiling = alone ? ceiling_conclusion(view) : NULL;
    if (ceiling) return ceiling;
    const char *cause = common_cause(view);
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (text_equal(cause, sentences[i][0]))
            return xformat("%s %s", judgement->conclusion, sentences[i][1]);
    return xstrdup(judgement->conclusion);
}

char *instrument_text(const entry_list *entries) {
    double timing = 0, census = 0;
    bool perf = false, timer = false;
    const char *refusal = "";
    vector_each(entry, entries) {
        const json_t *instrument = json_object_get(*entry, "instrument");
        timing = fmax(timing, finding_number(instrument, "timing_cost"));
        census = fmax(census, finding_number(instrument, "census_cost"));
        if (*finding_text(instrument, "perf_error"))
            refusal = finding_text(instrument, "perf_error");
        perf |= text_equal(finding_text(instrument, "sampler"), "perf_event_open");
        timer |= text_equal(finding_text(instrument, "sampler"), "timer") || *refusal;
    }
    if (!perf && !timer) return NULL;
    struct buffer text = {0};
    buffer_printf(&text, "CPU time was sampled with %s",
                  !timer  ? "perf_event_open"
                  : !perf ? "a timer"
                          : "perf_event_open and a timer");
    if (*refusal) buffer_printf(&text, " (perf_event_open: %s)", refusal);
    buffer_printf(&text,
                  ". Sampled runs took up to %.2f times as long as plain ones, and counted runs "
                  "%.2f times; neither is in any verdict. Margins are 95%% intervals.",
                  timing, census);
    return buffer_take(&text);
}

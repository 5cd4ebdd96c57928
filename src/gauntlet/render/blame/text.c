#include "base/text.h"
#include "render/blame/blame.h"

#include <math.h>

char *entry_name(const struct blame_entry *entry, bool with_benchmark) {
    const char *variant = or_empty(entry->variant);
    return with_benchmark ? xformat("%s, %s", or_empty(entry->benchmark), variant)
                          : xstrdup(variant);
}

const char *entry_frame(const struct blame_entry *entry, const struct named_stack *stack,
                        size_t depth) {
    double number = stack->frames.items[depth];
    if (!(number >= 0 && number < (double)entry->frames.count)) return "?";
    const char *name = entry->frames.items[(size_t)number];
    return name ? name : "?";
}

char *ceiling_text(const struct blame_entry *entry) {
    return xformat("For %s, an allocator that cost nothing would save at most %.0f%% of the CPU "
                   "time: %s is in malloc and free, and %s in faults and mapping calls, the heap's "
                   "or not. Better placement of blocks could save more.",
                   or_empty(entry->variant), ceil(100 * entry->ceiling),
                   format_percent(entry->cpu.allocator.value).text,
                   format_percent(entry->cpu.kernel.value).text);
}

// NULL if no entry has one.
static char *ceiling_conclusion(const struct judgement *judgement) {
    double low = INFINITY, high = -INFINITY;
    vector_each(entry, &judgement->result->blame) {
        double ceiling = ceil(100 * entry->ceiling);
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
static const char *common_cause(const struct judgement *judgement) {
    const char *common = NULL;
    vector_each(entry, &judgement->result->blame) {
        const char *cause = or_empty(entry->cause);
        if (!*cause || text_equal(cause, "none")) continue;
        bool same_baseline = text_equal(or_empty(entry->baseline), judgement->baseline);
        if (!same_baseline || (common && !text_equal(cause, common))) return NULL;
        common = cause;
    }
    return common;
}

// Of the differences in peak memory, if they have one cause.
static void put_memory_cause(struct buffer *text, const struct judgement *judgement) {
    const char *common = NULL;
    vector_each(entry, &judgement->result->blame) {
        if (!entry->memory_cause || text_equal(entry->memory_cause, "none")) continue;
        if (!text_equal(entry->baseline, judgement->baseline) ||
            (common && !text_equal(entry->memory_cause, common)))
            return;
        common = entry->memory_cause;
    }
    if (!common) return;
    buffer_printf(text, " The difference in peak memory is %s.",
                  text_equal(common, "live")       ? "in live blocks"
                  : text_equal(common, "retained") ? "free pages that the allocator retains"
                  : text_equal(common, "outside")  ? "outside the heap's blocks"
                                                   : common);
}

char *blame_conclusion(const struct judgement *judgement) {
    static const char *const sentences[][2] = {
        {"allocator", "The cause is time inside malloc and free."},
        {"kernel", "The cause is page faults and mapping calls."},
        {"placement", "The cause is where the blocks were placed."},
        {"elsewhere", "The allocator is not the cause."}};
    const struct result *result = judgement->result;
    bool alone = index_count(&result->variants) == 1 && !result->failures.count;
    char *ceiling = alone ? ceiling_conclusion(judgement) : NULL;
    if (ceiling) return ceiling;
    const char *cause = common_cause(judgement);
    struct buffer text = {0};
    buffer_puts(&text, judgement->conclusion);
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (text_equal(cause, sentences[i][0])) buffer_printf(&text, " %s", sentences[i][1]);
    put_memory_cause(&text, judgement);
    return buffer_take(&text);
}

char *instrument_text(const entry_list *entries) {
    double timing = 0, census = 0;
    bool perf = false, timer = false;
    const char *refusal = "";
    vector_each(entry, entries) {
        const struct instrument *instrument = &(*entry)->instrument;
        timing = fmax(timing, instrument->timing_cost);
        census = fmax(census, instrument->census_cost);
        if (instrument->perf_error) refusal = instrument->perf_error;
        perf |= text_equal(or_empty(instrument->sampler), "perf_event_open");
        timer |= text_equal(or_empty(instrument->sampler), "timer") || *refusal;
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

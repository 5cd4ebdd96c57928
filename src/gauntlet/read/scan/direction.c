#include "read/scan/direction.h"

#include "base/text.h"
#include "read/scan/csv.h"

static const char
    statistics[] = "value result measurement mean median avg average min max minimum maximum",
    costs[] = "time latency elapsed duration runtime delay wall walltime cputime rtt memory mem "
              "rss maxrss footprint cycles instructions",
    // More of these is worse, even as a rate.
    faults[] = "error errors failure failures miss misses fault faults drop drops loss retries "
               "timeouts stalls",
    // These describe the work, not how well it was done: allocations a second rise with speed.
    overheads[] = "alloc allocs allocations mallocs gc churn",
    lesser_costs[] = "user sys system cpu real cost overhead size pause jitter wallclock switches",
    rates[] = "throughput bandwidth speed speedup score ops iops qps rps tps eps fps bps kbps "
              "mbps gbps pps mpps kops mops flops mflops gflops tflops mips",
    counted[] = "op ops req reqs request requests item items row rows record records msg msgs "
                "message messages tx txn txns transactions query queries frame frames calls iter "
                "iters iterations events tokens packets tok elem elements hit hits",
    // They turn a cost into something that may be a gain, as in "free memory".
    reversals[] = "free available saved idle remaining processed";

// A name in lower case, cut at its punctuation and capitals. A slash becomes the word "per".
static string_list words_of(const char *name) {
    struct buffer spelled = {0}, key = {0};
    for (const char *at = name; *at; at++)
        buffer_append(&spelled, *at == '/' ? " per " : at, *at == '/' ? strlen(" per ") : 1);
    string_list words = {0};
    for (const char *at = csv_column_key(&key, buffer_text(&spelled)); *at; at += *at == '_') {
        vector_push(&words, xstrndup(at, strcspn(at, "_")));
        at += strcspn(at, "_");
    }
    buffer_free(&spelled);
    buffer_free(&key);
    return words;
}

static bool has_any(const string_list *words, const char *list) {
    vector_each(word, words)
        if (word_among(*word, list)) return true;
    return false;
}

static bool is_percentile(const char *word) {
    return *word == 'p' && is_whole_number(word + 1);
}

// What the figure is divided by: "s" in "ops/s", "op" in "ns_per_op"; "" if nothing.
static const char *divisor_of(const string_list *words) {
    for (size_t i = words->count; i-- > 1;)
        if (text_equal(words->items[i - 1], "per")) return words->items[i];
    return "";
}

static bool is_time_unit(const char *word) {
    return text_equal(unit_named(word).name, "s");
}

static enum leaning leaning_of_words(const string_list *words) {
    const char *divisor = divisor_of(words);
    if (has_any(words, reversals) && !is_time_unit(divisor)) return LEANS_UNKNOWN;
    if (has_any(words, faults)) return LEANS_LOWER;
    if (is_time_unit(divisor))
        return has_any(words, overheads) || has_any(words, costs) ? LEANS_UNKNOWN : LEANS_HIGHER;
    if (has_any(words, "rate"))
        return words->count == 1 || has_any(words, counted) ? LEANS_HIGHER : LEANS_UNKNOWN;
    // A word before "per" says more than the one after it: "ops per cycle", "cycles per op".
    string_list head = *words;
    for (size_t i = words->count; i-- > 0;)
        if (text_equal(words->items[i], "per")) head.count = i;
    bool is_cost = has_any(&head, costs) || has_any(&head, overheads), all_statistics = !*divisor;
    if (has_any(&head, rates)) return is_cost ? LEANS_UNKNOWN : LEANS_HIGHER;
    if (word_among(divisor, "cycle cycles watt")) return LEANS_HIGHER;
    vector_each(word, &head) {
        is_cost |= !word_among(*word, "min") && unit_is_known(*word);
        all_statistics &= word_among(*word, statistics) || is_percentile(*word) ||
                          (is_whole_number(*word) && head.count > 1);
    }
    if (is_cost || has_any(&head, lesser_costs) || word_among(divisor, counted)) return LEANS_LOWER;
    return all_statistics ? LEANS_UNNAMED : LEANS_UNKNOWN;
}

enum leaning leaning_of(const char *name, const char *unit) {
    // A time is a cost, whatever it is called.
    if (is_time_unit(unit)) return LEANS_LOWER;
    string_list in_unit = words_of(unit);
    // A unit with a divisor decides, as in JMH's "Score" in "us/op". Only a rate's name still
    // counts.
    bool decides = *divisor_of(&in_unit) && !is_time_unit(divisor_of(&in_unit));
    char *both = xformat("%s %s", decides ? "" : name, unit);
    string_list words = words_of(both);
    enum leaning leaning = leaning_of_words(&words);
    string_list_free(&in_unit);
    string_list_free(&words);
    free(both);
    return leaning;
}

bool names_measurement(const char *name) {
    string_list words = words_of(name);
    size_t last = words.count;
    while (last &&
           (word_among(words.items[last - 1], statistics) || is_percentile(words.items[last - 1])))
        last--;
    const char *noun = last ? words.items[last - 1] : "";
    bool measures = (words.count && !last) || *divisor_of(&words) || word_among(noun, costs) ||
                    word_among(noun, rates) || word_among(noun, "rate") ||
                    has_any(&words, "throughput bandwidth");
    measures &= !has_any(&words, "start end finish date local utc limit target");
    string_list_free(&words);
    return measures;
}

bool is_counted_per_second(const char *word) {
    bool is_plural = text_ends_with(word, "s") && word_among(word, counted);
    return is_plural || word_among(word, "op req msg tx txn elem tok it") ||
           word_among(word, rates) || text_equal(unit_named(word).name, "B");
}

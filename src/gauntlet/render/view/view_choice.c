// Which metrics and comparisons are shown, and which come first.
#include "base/text.h"
#include "model/metric.h"
#include "render/view/view.h"

#include <math.h>

size_t memory_metric(const struct judgement *judgement) {
    // With a server, the variant applies to it, and "peak-rss" is only its client's.
    static const char *const preferred[] = {"server-peak-rss", "peak-rss"};
    const struct result *result = judgement->result;
    size_t found = NOT_FOUND;
    for (size_t i = 0; i < COUNT_OF(preferred) && found == NOT_FOUND; i++)
        found = index_find(&result->metrics, preferred[i]);
    for (size_t i = 0; i < result->series.count && found == NOT_FOUND; i++) {
        const struct series *series = result->series.items[i];
        if (text_equal(series->unit, "B") && series->better == LOWER_IS_BETTER)
            found = series->metric_id;
    }
    bool is_main =
        found != NOT_FOUND && index_key(&result->metrics, found) == judgement->main_metric;
    return is_main ? NOT_FOUND : found;
}

id_list chosen_metrics(const struct judgement *judgement, enum metric_choice choice) {
    const struct result *result = judgement->result;
    size_t count = index_count(&result->metrics), memory = memory_metric(judgement);
    bool *essential = xcalloc(count, sizeof *essential);
    vector_each(series, &result->series)
        essential[judgement->leading_metric[(*series)->benchmark_id]] = true;
    bool server = index_find(&result->metrics, "server-peak-rss") != NOT_FOUND;
    // Where memory is the main metric, time is what it costs.
    bool wants_time = judgement->main_metric && metric_is_peak_memory(judgement->main_metric);
    id_list metrics = {0};
    if (count) vector_push(&metrics, index_find(&result->metrics, judgement->main_metric));
    for (size_t id = 0; id < count; id++) {
        const char *metric = index_key(&result->metrics, id);
        bool wanted = choice == METRICS_ALL || essential[id] || id == memory ||
                      (wants_time && text_equal(metric, "wall"));
        vector_each(gate, &judgement->gates) wanted |= text_equal(gate->metric, metric);
        bool detail = metric_is_detail(metric) || (server && text_equal(metric, "peak-rss"));
        if (metric != judgement->main_metric && (wanted || (choice == METRICS_USUAL && !detail)))
            vector_push(&metrics, id);
    }
    free(essential);
    return metrics;
}

static int by_interest(const void *a, const void *b) {
    const struct comparison *both[] = {*(comparison_ref *)a, *(comparison_ref *)b};
    int ranks[2];
    double sizes[2];
    for (int i = 0; i < 2; i++) {
        ranks[i] = 4 * both[i]->is_control + 2 * (both[i]->verdict == VERDICT_WORSE) +
                   (both[i]->verdict == VERDICT_BETTER);
        sizes[i] = both[i]->ratio.value < 1 ? 1 / both[i]->ratio.value : both[i]->ratio.value;
        if (isnan(sizes[i])) sizes[i] = 1;
    }
    if (ranks[0] != ranks[1]) return ranks[1] - ranks[0];
    if (sizes[0] != sizes[1]) return sizes[0] > sizes[1] ? -1 : 1;
    return (both[0] > both[1]) - (both[0] < both[1]);
}

void sort_by_interest(comparison_ref *comparisons, size_t count) {
    if (count) qsort(comparisons, count, sizeof(comparison_ref), by_interest);
}

void lead_by_interest(comparison_ref *comparisons, size_t count, size_t leading) {
    sort_by_interest(comparisons, leading);
    for (size_t i = leading; i < count; i++) {
        if (by_interest(&comparisons[i], &comparisons[leading - 1]) > 0) continue;
        comparison_ref displaced = comparisons[leading - 1];
        comparisons[leading - 1] = comparisons[i];
        comparisons[i] = displaced;
        for (comparison_ref *at = &comparisons[leading - 1];
             at > comparisons && by_interest(at, at - 1) < 0; at--) {
            displaced = at[-1];
            at[-1] = *at;
            *at = displaced;
        }
    }
}

comparison_list comparisons_on(const struct judgement *judgement, size_t metric) {
    const struct comparison *all = judgement->comparisons.items;
    size_t first = 0;
    for (size_t end = judgement->comparisons.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (all[middle].variant->metric_id < metric)
            first = middle + 1;
        else
            end = middle;
    }
    comparison_list list = {0};
    for (; first < judgement->comparisons.count && all[first].variant->metric_id == metric; first++)
        vector_push(&list, &all[first]);
    return list;
}

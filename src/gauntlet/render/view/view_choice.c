// Which metrics and comparisons are shown, and which come first.
#include "base/text.h"
#include "model/metric.h"
#include "render/view/view.h"

#include <math.h>

id_list shown_metrics(const struct judgement *judgement, bool all_metrics) {
    const struct result *result = judgement->result;
    size_t count = index_count(&result->metrics);
    bool *wanted = xcalloc(count, sizeof *wanted);
    vector_each(series, &result->series)
        wanted[judgement->leading_metric[(*series)->benchmark_id]] = true;
    bool server = index_find(&result->metrics, "server-peak-rss") != NOT_FOUND;
    id_list metrics = {0};
    if (count) vector_push(&metrics, index_find(&result->metrics, judgement->main_metric));
    for (size_t id = 0; id < count; id++) {
        const char *metric = index_key(&result->metrics, id);
        vector_each(gate, &judgement->gates) wanted[id] |= text_equal(gate->metric, metric);
        // With a server, the variant applies to it, and "peak-rss" is only its client's.
        bool detail = metric_is_detail(metric) || (server && text_equal(metric, "peak-rss"));
        if (metric != judgement->main_metric && (all_metrics || wanted[id] || !detail))
            vector_push(&metrics, id);
    }
    free(wanted);
    return metrics;
}

static int by_interest(const void *a, const void *b) {
    const struct comparison *both[] = {*(comparison_ref *)a, *(comparison_ref *)b};
    int ranks[2];
    double sizes[2];
    for (int i = 0; i < 2; i++) {
        bool clear = both[i]->verdict == VERDICT_BETTER || both[i]->verdict == VERDICT_WORSE;
        ranks[i] = 2 * both[i]->is_control + clear;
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

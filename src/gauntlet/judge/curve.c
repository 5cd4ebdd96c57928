#include "judge/curve.h"

#include "base/text.h"

#include <math.h>

struct limited {
    size_t base; // the number of the benchmark with no limit
    const char *name, *label;
    uint64_t limit;
};
typedef VECTOR(struct limited) limited_list;

static int by_base_and_falling_limit(const void *a, const void *b) {
    const struct limited *one = a, *other = b;
    if (one->base != other->base) return one->base < other->base ? -1 : 1;
    return (one->limit < other->limit) - (one->limit > other->limit);
}

static limited_list limited_benchmarks(const struct result *result) {
    limited_list list = {0};
    struct index seen = {0}; // pooled files each list the same limits
    vector_each(each, &result->memory_limits) {
        if (!each->benchmark || !each->unlimited || !each->label) continue;
        size_t base = index_find(&result->benchmarks, each->unlimited), known = index_count(&seen);
        if (base != NOT_FOUND && index_find(&result->benchmarks, each->benchmark) != NOT_FOUND &&
            each->bytes > 0 && each->bytes < 0x1p64 && index_add(&seen, each->benchmark) == known)
            vector_push(
                &list, (struct limited){base, each->benchmark, each->label, (uint64_t)each->bytes});
    }
    index_free(&seen);
    if (list.count) qsort(list.items, list.count, sizeof *list.items, by_base_and_falling_limit);
    return list;
}

static struct curve_point point_of(const struct result *result, const struct series *unlimited,
                                   const struct limited *limited) {
    struct curve_point point = {.label = limited->label, .limit = limited->limit, .slowdown = NAN};
    bool failed = false;
    vector_each(failure, &result->failures) {
        if (!text_equal(failure->benchmark, limited->name) ||
            !text_equal(failure->variant, unlimited->variant))
            continue;
        failed = true;
        point.out_of_memory |= failure->reason == FAILURE_OOM;
    }
    const struct series *series =
        result_find(result, limited->name, unlimited->variant, unlimited->metric);
    if (failed || !series) return point;
    double ratio = series_median(series) / series_median(unlimited);
    point.slowdown = series->better == HIGHER_IS_BETTER ? 1 / ratio : ratio;
    return point;
}

static struct curve curve_of(const struct result *result, const struct series *unlimited,
                             const struct limited *first, const struct limited *end) {
    struct curve curve = {.unlimited = unlimited};
    for (const struct limited *limited = first; limited < end; limited++)
        vector_push(&curve.points, point_of(result, unlimited, limited));
    vector_each(point, &curve.points) {
        if (!(point->slowdown <= 1 + CURVE_TOLERANCE)) break;
        curve.smallest = point;
    }
    return curve;
}

curve_list curves_of(const struct judgement *judgement) {
    const struct result *result = judgement->result;
    curve_list curves = {0};
    limited_list limited = limited_benchmarks(result);
    for (size_t first = 0, end = 0; first < limited.count; first = end) {
        size_t base = limited.items[first].base;
        while (end < limited.count && limited.items[end].base == base) end++;
        for (size_t variant = 0; variant < index_count(&result->variants); variant++) {
            const struct series *unlimited =
                result_find_ids(result, base, variant, judgement->leading_metric[base]);
            if (unlimited)
                vector_push(&curves, curve_of(result, unlimited, limited.items + first,
                                              limited.items + end));
        }
    }
    vector_free(&limited);
    return curves;
}

void curve_list_free(curve_list *curves) {
    vector_each(curve, curves) vector_free(&curve->points);
    vector_free(curves);
}

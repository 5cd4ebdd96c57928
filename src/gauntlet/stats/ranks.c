// Both statistics are doubled throughout, so that tied ranks stay whole numbers.
#include "stats/ranks.h"

#include "base/alloc.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    EXACT_PAIRS = 64,
    EXACT_PRODUCT = 2500,     // of the two sides' counts
    EXACT_TIED_PRODUCT = 900, // smaller, because no table serves twice
};

double normal_critical(double alpha) {
    // The tail's logarithm is concave, so Newton's steps fall straight from a bound above.
    double z = sqrt(-2 * log(alpha)), step = 1;
    while (step > 1e-9) {
        double tail = erfc(z * M_SQRT1_2), density = M_2_SQRTPI * M_SQRT1_2 * exp(-z * z / 2);
        step = log(alpha / tail) * tail / density;
        z -= step;
    }
    return z;
}

// With a correction for continuity.
static double normal_p(double distance, double variance) {
    return variance > 0 ? erfc(fmax(fabs(distance) - 0.5, 0) / sqrt(2 * variance)) : 1;
}

static uint64_t normal_depth(double mean, double variance, double alpha) {
    return (uint64_t)fmax(floor(mean + 0.5 - normal_critical(alpha) * sqrt(variance)), 1);
}

// A tail is a new array of P(statistic <= s), for s from 0 to `most`.
static double *accumulate(double *ways, size_t most, double all_ways) {
    double sum = 0;
    for (size_t s = 0; s <= most; s++) ways[s] = (sum += ways[s]) / all_ways;
    return ways;
}

static double *signed_tail(const size_t *ranks, size_t count, size_t most) {
    double *ways = xcalloc(most + 1, sizeof *ways);
    ways[0] = 1;
    for (size_t i = 0, reach = 0; i < count; i++) {
        reach = reach + ranks[i] < most ? reach + ranks[i] : most;
        for (size_t s = reach; s >= ranks[i]; s--) ways[s] += ways[s - ranks[i]];
    }
    return accumulate(ways, most, ldexp(1, (int)count));
}

static double choose(size_t all, size_t some) {
    double ways = 1;
    if (some > all - some) some = all - some;
    for (size_t i = 1; i <= some && isfinite(ways); i++)
        ways = ways * (double)(all - some + i) / (double)i;
    return ways;
}

// The score is twice the number of pairs in which a value of side A beats one of side B, a tie
// being half a win. ways[a * width + s] counts the deals in which side A took `a` values and scored
// s.
struct deals {
    double *ways;
    size_t width;
};

static void add_scaled(double *restrict to, const double *restrict from, size_t count, double by) {
#pragma GCC unroll 4 // most of the time of a table with ties is spent here
    for (size_t i = 0; i < count; i++) to[i] += by * from[i];
}

// Deals the lowest `size` values, leaving out deals that are sure to end above `most`. `groups` has
// the size of each group of equal values, from the lowest up.
static struct deals deal(const size_t *groups, size_t size, size_t a_count, size_t b_count,
                         size_t most) {
    size_t width = (most < size * size / 2 ? most : size * size / 2) + 1;
    double *ways = xcalloc((a_count + 1) * width, sizeof *ways);
    ways[0] = 1;
    for (size_t seen = 0; seen < size; seen += *groups++) {
        size_t fewest = seen > b_count ? seen - b_count : 0;
        for (size_t a = (seen < a_count ? seen : a_count) + 1; a-- > fewest;) {
            const double *from = ways + a * width;
            size_t b = seen - a;
            double choices = 1;
            for (size_t taken = 1; taken <= *groups && a + taken <= a_count; taken++) {
                choices = choices * (double)(*groups - taken + 1) / (double)taken;
                size_t b_after = b + *groups - taken, gain = taken * (b + b_after);
                // Each value that side A has yet to take will beat all of B's so far.
                size_t certain = gain + 2 * b_after * (a_count - a - taken);
                if (certain > most || b_after > b_count) continue;
                double *to = ways + (a + taken) * width + gain;
                size_t last = 2 * a * b < most - certain ? 2 * a * b : most - certain;
                add_scaled(to, from, last + 1, choices);
            }
        }
    }
    return (struct deals){ways, width};
}

static double *rank_sum_tail(const size_t *groups, size_t a_count, size_t b_count, size_t most) {
    struct deals deals = deal(groups, a_count + b_count, a_count, b_count, most);
    double *tail = xcalloc(most + 1, sizeof *tail);
    for (size_t s = 0; s <= most; s++) tail[s] = deals.ways[a_count * deals.width + s];
    free(deals.ways);
    return accumulate(tail, most, choose(a_count + b_count, a_count));
}

// The ways to take a score from each row with a sum of at most `most`.
static double ways_within(const double *x, size_t x_width, const double *y, size_t y_width,
                          size_t most) {
    double ways = 0, y_ways = 0;
    for (size_t i = x_width <= most ? x_width : most + 1, j = 0; i-- > 0;) {
        for (; j < y_width && i + j <= most; j++) y_ways += y[j];
        ways += x[i] * y_ways;
    }
    return ways;
}

// P(score <= most). The cost of dealing grows with the fourth power of the size, so the halves are
// dealt apart: the upper one from the top down, which swaps the sides' parts. Reverses `groups`.
static double tied_tail_at(size_t *groups, size_t group_count, size_t a_count, size_t b_count,
                           size_t most) {
    size_t all = a_count + b_count, size = 0;
    for (size_t i = 0; i < group_count && 2 * size + groups[i] < all; i++) size += groups[i];
    struct deals lower = deal(groups, size, a_count, b_count, most);
    for (size_t i = 0, j = group_count; i < j--; i++) {
        size_t first = groups[i];
        groups[i] = groups[j];
        groups[j] = first;
    }
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the sides are swapped on purpose.
    struct deals upper = deal(groups, all - size, b_count, a_count, most);
    double ways = 0;
    for (size_t a = size > b_count ? size - b_count : 0; a <= a_count && a <= size; a++) {
        size_t b = size - a, across = 2 * b * (a_count - a);
        if (across > most) continue;
        size_t reach = 2 * a * b < lower.width ? 2 * a * b + 1 : lower.width;
        ways += ways_within(lower.ways + a * lower.width, reach,
                            upper.ways + (b_count - b) * upper.width, upper.width, most - across);
    }
    free(lower.ways);
    free(upper.ways);
    return ways / choose(all, a_count);
}

// The lower half of a distribution without ties; `b_count` is 0 for the signed-rank one. A report's
// series mostly have the same few sizes, so recent tables are kept.
static const double *untied_tail(size_t a_count, size_t b_count) {
    static struct {
        size_t a_count, b_count;
        double *tail;
    } kept[251];
    __auto_type slot = &kept[(a_count * 53 + b_count) % COUNT_OF(kept)];
    if (slot->tail && slot->a_count == a_count && slot->b_count == b_count) return slot->tail;
    size_t *sizes = xcalloc(a_count + b_count, sizeof *sizes);
    for (size_t i = 0; i < a_count + b_count; i++) sizes[i] = b_count ? 1 : 2 * (i + 1);
    free(slot->tail);
    slot->a_count = a_count;
    slot->b_count = b_count;
    slot->tail = b_count ? rank_sum_tail(sizes, a_count, b_count, a_count * b_count)
                         : signed_tail(sizes, a_count, a_count * (a_count + 1) / 2);
    free(sizes);
    return slot->tail;
}

static uint64_t exact_depth(const double *tail, size_t most, double alpha) {
    uint64_t depth = 0;
    while (2 * depth <= most && 2 * tail[2 * depth] <= alpha * (1 + 1e-12)) depth++;
    return depth;
}

static double two_sided(double *tail, size_t statistic) {
    double p = fmin(2 * tail[statistic], 1);
    free(tail);
    return p;
}

double signed_rank_least_p(size_t count) {
    return fmin(exp2(1 - (double)count), 1);
}

double rank_sum_least_p(size_t x_count, size_t y_count) {
    return fmin(2 / choose(x_count + y_count, x_count), 1);
}

uint64_t signed_rank_depth(size_t count, double alpha) {
    if (signed_rank_least_p(count) > alpha) return 0;
    if (count <= EXACT_PAIRS)
        return exact_depth(untied_tail(count, 0), count * (count + 1) / 2, alpha);
    double n = (double)count;
    return normal_depth(n * (n + 1) / 4, n * (n + 1) * (2 * n + 1) / 24, alpha);
}

static const double *untied_rank_sum_tail(size_t x_count, size_t y_count) {
    return x_count < y_count ? untied_tail(x_count, y_count) : untied_tail(y_count, x_count);
}

uint64_t rank_sum_depth(size_t x_count, size_t y_count, double alpha) {
    if (rank_sum_least_p(x_count, y_count) > alpha) return 0;
    if (x_count * y_count <= EXACT_PRODUCT)
        return exact_depth(untied_rank_sum_tail(x_count, y_count), x_count * y_count, alpha);
    double m = (double)x_count, n = (double)y_count;
    return normal_depth(m * n / 2, m * n * (m + n + 1) / 12, alpha);
}

double signed_rank_p(const double *differences, size_t count) {
    size_t down = 0, up = 0;
    while (down < count && differences[down] < 0) down++;
    for (up = down; up < count && differences[up] == 0;) up++;

    // Walks outward from zero, a group of equal sizes at a time.
    size_t ranks[EXACT_PAIRS], signs = 0;
    double positive = 0, negative = 0, variance = 0;
    while (down > 0 || up < count) {
        size_t seen = up - down, ups = 0, downs = 0;
        double size = fmin(down > 0 ? -differences[down - 1] : INFINITY,
                           up < count ? differences[up] : INFINITY);
        for (; down > 0 && -differences[down - 1] == size; down--) downs++;
        for (; up < count && differences[up] == size; up++) ups++;
        size_t rank = 2 * seen + ups + downs + 1;
        positive += (double)ups * (double)rank;
        negative += (double)downs * (double)rank;
        variance += (double)(ups + downs) * (double)rank * (double)rank / 16;
        for (size_t i = 0; i < ups + downs; i++, signs++)
            if (signs < EXACT_PAIRS) ranks[signs] = rank;
    }
    if (count > EXACT_PAIRS)
        return fmax(normal_p((positive - negative) / 4, variance), signed_rank_least_p(signs));
    size_t statistic = (size_t)fmin(positive, negative);
    return two_sided(signed_tail(ranks, signs, statistic), statistic);
}

double rank_sum_p(const double *x, size_t x_count, const double *y, size_t y_count) {
    size_t product = x_count * y_count, group_count = 0, groups[EXACT_TIED_PRODUCT + 1];
    uint64_t y_score = 0;
    double tie_term = 0, all = (double)(x_count + y_count);
    for (size_t i = 0, j = 0; i < x_count || j < y_count; group_count++) {
        double value = fmin(i < x_count ? x[i] : INFINITY, j < y_count ? y[j] : INFINITY);
        size_t x_before = i, y_before = j;
        while (i < x_count && x[i] == value) i++;
        while (j < y_count && y[j] == value) j++;
        size_t size = i - x_before + j - y_before;
        y_score += (j - y_before) * (x_before + i);
        tie_term += (double)size * ((double)size * (double)size - 1);
        if (group_count < COUNT_OF(groups)) groups[group_count] = size;
    }
    bool y_lower = y_score <= product;
    size_t statistic = y_lower ? y_score : 2 * product - y_score;
    if (tie_term == 0 && product <= EXACT_PRODUCT)
        return fmin(2 * untied_rank_sum_tail(x_count, y_count)[statistic], 1);
    if (product <= EXACT_TIED_PRODUCT) {
        size_t lower = y_lower ? y_count : x_count, higher = x_count + y_count - lower;
        return fmin(2 * tied_tail_at(groups, group_count, lower, higher, statistic), 1);
    }
    double variance = (double)product / 12 * (all + 1 - tie_term / (all * (all - 1)));
    return fmax(normal_p((double)(product - statistic) / 2, variance),
                rank_sum_least_p(x_count, y_count));
}

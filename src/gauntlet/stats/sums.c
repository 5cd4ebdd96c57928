// The sums form a table that rises along each row and down each column. The candidates are a range
// in each row. A sample of them gives two pivots that very likely enclose the answer, as in Floyd
// and Rivest's selection, and one walk down the table cuts all the ranges at a pivot.
#include "stats/sums.h"

#include "base/alloc.h"
#include "base/random.h"
#include "base/sort.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

// A place in each row, and how many sums lie to the left of those places.
struct edge {
    uint32_t *columns;
    uint64_t before;
};

struct search {
    const struct sums *sums;
    uint64_t rank;
    struct edge left, right; // left.before <= rank < right.before
    struct edge trial;
};

uint64_t sums_count(const struct sums *sums) {
    uint64_t rows = sums->row_count;
    return sums->triangular ? rows * (rows + 1) / 2 : rows * sums->column_count;
}

// Puts the trial edge after all sums below `bound`, and keeps it as the left or the right edge.
// Returns whether the answer is below the bound.
static bool cut(struct search *search, double bound) {
    const struct sums *sums = search->sums;
    struct edge trial = {search->trial.columns, 0};
    size_t column = sums->column_count;
    for (size_t row = 0; row < sums->row_count; row++) {
        while (column > 0 && sums->rows[row] + sums->columns[column - 1] >= bound) column--;
        size_t first = sums->triangular ? row : 0;
        trial.columns[row] = (uint32_t)(column > first ? column : first);
        trial.before += trial.columns[row] - first;
    }
    bool below = search->rank < trial.before;
    struct edge *kept = below ? &search->right : &search->left;
    if (below ? trial.before < kept->before : trial.before > kept->before) {
        search->trial = *kept;
        *kept = trial;
    }
    return below;
}

// Takes one candidate from each of `count` runs of `stretch` candidates.
static void draw(const struct search *search, double *drawn, size_t count, uint64_t stretch,
                 struct random *random) {
    uint64_t passed = 0;
    const uint32_t *left = search->left.columns, *right = search->right.columns;
    for (size_t i = 0, row = 0; i < count; i++) {
        uint64_t place = i * stretch + (stretch > 1 ? random_below(random, stretch) : 0);
        for (; place >= passed + (right[row] - left[row]); row++) passed += right[row] - left[row];
        drawn[i] = search->sums->rows[row] + search->sums->columns[left[row] + (place - passed)];
    }
}

static double narrow(struct search *search, double *drawn, size_t sample_size, size_t room) {
    struct random random = {search->rank};
    for (;;) {
        assert(search->left.before <= search->rank && search->rank < search->right.before);
        uint64_t candidates = search->right.before - search->left.before;
        uint64_t rank = search->rank - search->left.before;
        if (candidates <= room) {
            draw(search, drawn, candidates, 1, &random);
            return select_double(drawn, candidates, rank);
        }
        draw(search, drawn, sample_size, candidates / sample_size, &random);
        double size = (double)sample_size, centre = (double)rank / (double)candidates * size;
        double low = select_double(drawn, sample_size, (size_t)fmax(centre - sqrt(size), 0));
        double high =
            select_double(drawn, sample_size, (size_t)fmin(centre + sqrt(size), size - 1));
        // Each pivot is either ruled out, with all that tie with it, or is the answer.
        if (cut(search, nextafter(low, INFINITY))) {
            if (!cut(search, low)) return low;
        } else if (!cut(search, high) && cut(search, nextafter(high, INFINITY))) {
            return high;
        }
    }
}

double sums_select(const struct sums *sums, uint64_t rank) {
    enum { SMALLEST_SAMPLE = 64, LARGEST_SAMPLE = 1 << 16 };
    if (sums_count(sums) == 1) return sums->rows[0] + sums->columns[0];
    size_t rows = sums->row_count, sample_size = (rows + sums->column_count) / 4;
    if (sample_size < SMALLEST_SAMPLE) sample_size = SMALLEST_SAMPLE;
    if (sample_size > LARGEST_SAMPLE) sample_size = LARGEST_SAMPLE;
    size_t room = 4 * sample_size;

    uint32_t *edges = xreallocarray(NULL, 3 * rows, sizeof *edges);
    double *drawn = xreallocarray(NULL, room, sizeof *drawn);
    struct search search = {
        sums, rank, {edges, 0}, {edges + rows, sums_count(sums)}, {edges + 2 * rows, 0}};
    for (size_t row = 0; row < rows; row++) {
        search.left.columns[row] = (uint32_t)(sums->triangular ? row : 0);
        search.right.columns[row] = (uint32_t)sums->column_count;
    }
    double found = narrow(&search, drawn, sample_size, room);
    free(drawn);
    free(edges);
    return found;
}

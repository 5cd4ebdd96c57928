#include "stats/overlap.h"

#include "stats/student.h"

#include <math.h>

// A value's placement is the share of its own differences that lie below the point.
struct placements {
    double mean, variance_of_mean;
};

static struct placements place(const double *own, size_t own_count, const double *other,
                               size_t other_count, double point) {
    double mean = 0, squares = 0;
    size_t below = other_count, within = other_count;
    for (size_t i = 0; i < own_count; i++) {
        while (below > 0 && own[i] + other[below - 1] >= point) below--;
        while (within > 0 && own[i] + other[within - 1] > point) within--;
        double placement = (double)(below + within) / (2 * (double)other_count);
        double step = placement - mean;
        mean += step / (double)(i + 1);
        squares += step * (placement - mean);
    }
    return (struct placements){mean, squares / (double)(own_count - 1) / (double)own_count};
}

struct overlap overlap_at(const struct sums *differences, double point) {
    size_t rows = differences->row_count, columns = differences->column_count;
    struct placements by_row = place(differences->rows, rows, differences->columns, columns, point);
    struct placements by_column =
        place(differences->columns, columns, differences->rows, rows, point);
    double a = by_row.variance_of_mean, b = by_column.variance_of_mean;
    return (struct overlap){
        .share = by_row.mean,
        .variance = a + b,
        .freedom = (a + b) * (a + b) / (a * a / (double)(rows - 1) + b * b / (double)(columns - 1)),
    };
}

double overlap_p(struct overlap overlap) {
    if (overlap.variance <= 0) return 0;
    return student_p((overlap.share - 0.5) / sqrt(overlap.variance), overlap.freedom);
}

#include "stats/student.h"

#include "stats/ranks.h"

#include <math.h>

static double away_from_zero(double value) {
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

// The regularised incomplete beta function, by its continued fraction and Lentz's method. That
// converges quickly for x below (a + 1) / (a + b + 2).
static double incomplete_beta(double x, double a, double b) {
    enum { MOST_TERMS = 10000 };
    double fraction = 1, upper = 1, lower = 0;
    for (int term = 1; term < MOST_TERMS; term++) {
        double m = floor(term / 2.0);
        double part = term % 2 ? -(a + m) * (a + b + m) * x : m * (b - m) * x;
        part /= (a + term - 1) * (a + term);
        lower = 1 / away_from_zero(1 + part * lower);
        upper = away_from_zero(1 + part / upper);
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-14) break;
    }
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) / (a * fraction);
}

double student_p(double t, double freedom) {
    double a = freedom / 2, b = 0.5, x = freedom / (freedom + t * t);
    return x < (a + 1) / (a + b + 2) ? incomplete_beta(x, a, b) : 1 - incomplete_beta(1 - x, b, a);
}

double student_critical(double alpha, double freedom) {
    // Against log t, the tail's logarithm is concave, so Newton's steps converge from anywhere.
    double scale = exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(freedom * M_PI);
    double t = normal_critical(alpha), step = 1;
    while (fabs(step) > 1e-7) {
        double tail = student_p(t, freedom);
        double density = 2 * scale * pow(1 + t * t / freedom, -(freedom + 1) / 2);
        step = log(tail / alpha) * tail / (density * t);
        t *= exp(step);
    }
    return t;
}

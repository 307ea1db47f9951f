#include "support/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TERMS = 1000, MOST_STEPS = 100 };

/* Taken about the first value, so that equal values give exactly that one. */
double statistics_mean(const double *values, size_t count)
{
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (long double)values[i] - values[0];
    return count > 0 ? (double)(values[0] + sum / count) : NAN;
}

double statistics_variance(const double *values, size_t count)
{
    long double mean = statistics_mean(values, count), sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return count > 1 ? (double)(sum / (count - 1)) : NAN;
}

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void statistics_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
}

double statistics_median(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    statistics_sort(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* 1 + d1/(1 + d2/(1 + ...)), by Lentz's method. The regularised incomplete beta function is
 * x^a (1-x)^b / (a B(a, b)) over this. It converges quickly for x < (a + 1) / (a + b + 2). */
static double beta_fraction(double a, double b, double x)
{
    double value = 1, numerators = 1, denominators = 0;
    for (int n = 1; n <= MOST_TERMS; n++) {
        double m = floor(n / 2.0);
        double term = x * (n % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + n - 1) * (a + n));
        numerators = 1 + term / numerators;
        denominators = 1 / (1 + term * denominators);
        value *= numerators * denominators;
        if (n % 2 && fabs(numerators * denominators - 1) < 1e-15)
            break;
    }
    return value;
}

/* Logarithms, since both underflow far out. */
struct t_point {
    double log_tail;
    double log_density; /* by log t: that is, of t times the usual density */
};

/* The tail is half of the incomplete beta function of freedom / 2 and 1/2, at x. */
static struct t_point t_point_at(double t, double freedom)
{
    double a = freedom / 2, b = 0.5, ratio = t * t / freedom, x = 1 / (1 + ratio);
    double log_density =
        b * log(ratio) - (a + b) * log1p(ratio) + lgamma(a + b) - lgamma(a) - lgamma(b);
    double log_tail = x < (a + 1) / (a + b + 2)
                          ? log_density - log(freedom * beta_fraction(a, b, x))
                          : log(0.5 - exp(log_density) / beta_fraction(b, a, ratio * x));
    return (struct t_point){log_tail, log_density};
}

/* Newton's method. The tail's logarithm is concave in that of t, so any start converges; this one
 * is a bound on the normal distribution's quantile. */
double student_t_quantile(double tail, double freedom)
{
    if (!(tail > 0 && tail < 0.5 && freedom > 0))
        return NAN;
    double t = sqrt(-2 * log(2 * tail));
    for (int i = 0; i < MOST_STEPS; i++) {
        struct t_point point = t_point_at(t, freedom);
        double step = (point.log_tail - log(tail)) * exp(point.log_tail - point.log_density);
        t *= exp(step);
        if (fabs(step) < 1e-8)
            break;
    }
    return t;
}

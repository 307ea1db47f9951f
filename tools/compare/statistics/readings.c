#include "compare/statistics/readings.h"

#include "compare/gates.h"
#include "compare/statistics/significance.h"
#include "support/statistics.h"
#include "table/keys/test_key.h"

#include <math.h>

enum { LEAST_ROWS_FOR_SPREAD = 5 };
/* A row below this many tiny changes shows the clock's or the scheduler's steps, not the machine.
 */
static const double TELLING_SIZE = 5;

static bool are_above(const double *values, size_t count, double least)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] <= least)
            return false;
    return true;
}

/* For each row whose every repeat is above `least`: its repeats and their deviation, as shares of
 * their mean. Returns the number of such rows. */
static size_t gather_shares(const struct side *side, double least, double *shares, double *spreads)
{
    const struct table *table = side->table;
    size_t repeats = table->repeat_count, rows = 0;
    for (guint i = 0; i < table->rows->len; i++) {
        double *values = shares + rows * repeats;
        if (measure_repeats(side->measure, table, table->rows->pdata[i], values) < repeats ||
            !are_above(values, repeats, least))
            continue;
        struct series series = series_without_spikes(&(struct readings){values, .count = repeats});
        for (size_t j = 0; j < repeats; j++)
            values[j] /= series.mean;
        spreads[rows++] = sqrt(series.variance) / series.mean;
    }
    return rows;
}

/* The repeats move the typical row up and down by this much. A whole run may be as far off, since
 * whatever slows a machine down outlasts a repeat. */
static double drift_of(const double *shares, size_t rows, size_t repeats)
{
    double typical[repeats];
    g_autofree double *of_repeat = g_new(double, rows);
    for (size_t j = 0; j < repeats; j++) {
        for (size_t i = 0; i < rows; i++)
            of_repeat[i] = shares[i * repeats + j];
        typical[j] = statistics_median(of_repeat, rows);
    }
    return sqrt(series_without_spikes(&(struct readings){typical, .count = repeats}).variance);
}

struct side side_of(const struct table *table, const struct phase_work *phases,
                    const struct measure *measure)
{
    struct side side = {table, phases, .measure = measure};
    size_t repeats = table->repeat_count;
    if (repeats < 2 || !measure)
        return side;
    g_autofree double *shares = g_new(double, repeats * table->rows->len);
    g_autofree double *spreads = g_new(double, table->rows->len);
    size_t rows = gather_shares(&side, TELLING_SIZE * tiny_change(measure), shares, spreads);
    rows = rows ? rows : gather_shares(&side, 0, shares, spreads);
    side.drift = rows ? drift_of(shares, rows, repeats) : 0;
    side.typical_spread = rows >= LEAST_ROWS_FOR_SPREAD ? statistics_median(spreads, rows) : 0;
    return side;
}

double side_on_shared_heap(const struct side *side, const struct row *row)
{
    if (row && phase_work_exists(side->phases) && key_is_harness(side->table, row->key))
        return fmax(measure_value(side->measure, &row->sums), 0);
    return phase_work_value(side->phases, side->table, row, side->measure);
}

struct readings side_readings(const struct side *side, const struct row *row, double *values)
{
    const struct measure *measure = side->measure;
    size_t count = row ? side->table->repeat_count : 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = measure_in_repeat(measure, row, i);
        known += isnan(values[i]) ? 0 : 1;
    }
    double usual = row ? usual_deviation(measure, side->table, row) : 0;
    if (usual == 0)
        return (struct readings){values, count, .drift = side->drift,
                                 .typical_spread = side->typical_spread};
    if (known == 1)
        usual = hypot(usual, heap_deviation(measure, side_on_shared_heap(side, row)));
    return (struct readings){values, count, usual, .least_spike = heap_most_moved(measure)};
}

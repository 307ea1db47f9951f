#include "compare/causes/division.h"

#include <math.h>

static double counted(const struct division *division, const struct program_work *program, int side,
                      size_t repeat)
{
    const struct sums *repeats = program->repeats[side];
    return repeats ? fmax(measure_value(division->measures[side], &repeats[repeat]), 0) : 0;
}

/* What brings a repeat to its side's level. It takes out the machine's speed at the time. */
static double levelling(const struct division *division, int side, size_t repeat)
{
    if (isnan(division->levels[side]))
        return 1;
    double value = measure_in_repeat(division->measures[side], division->row->rows[side], repeat);
    return value > 0 ? division->levels[side] / value : 1;
}

/* The whole commands hold more than their programs' counts. */
static double counted_in_functions(const struct division *division, int side, size_t repeat)
{
    const struct row *row = division->row->rows[side];
    double sum = row ? fmax(measure_in_repeat(division->measures[side], row, repeat), 0) : 0;
    for (guint i = 0; i < division->row->programs->len; i++) {
        const struct program_work *program = division->row->programs->pdata[i];
        sum -= program->is_apart ? counted(division, program, side, repeat) : 0;
    }
    return fmax(sum, 0);
}

/* Nanoseconds for a unit of weight. */
static double time_rate(const struct division *division, const char *event)
{
    const struct breakdown *row = division->row;
    int side = row->total[IN_BASE].samples > 0 ? IN_BASE : IN_NEW;
    double time = 0;
    for (size_t i = 0; i < row->repeats[side]; i++)
        time += counted_in_functions(division, side, i);
    return event_is_clock(event) ? 1 : time / row->total[side].weight;
}

/* A time is taken at one rate on both sides, so that a rise which the samples did not see goes to
 * no function. Any other count is divided as the samples are; a repeat without any is left out. */
void division_choose_scales(struct division *division, const char *event)
{
    bool is_time = division->measures[IN_BASE]->unit == UNIT_NANOSECONDS;
    double of_time = time_rate(division, event);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct sampled *total = &division->row->total[side];
        division->scales[side] = g_new0(double, division->row->repeats[side]);
        for (size_t i = 0; total->samples > 0 && i < division->row->repeats[side]; i++) {
            double rate =
                is_time ? of_time : counted_in_functions(division, side, i) / total->weights[i];
            division->scales[side][i] = isfinite(rate) ? rate * levelling(division, side, i) : NAN;
        }
    }
}

struct series division_of_samples(const struct division *division, const struct sampled *sampled,
                                  int side)
{
    size_t count = division->row->repeats[side];
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = sampled->weights[i] * division->scales[side][i];
    return series_of(values, count);
}

void division_of_program(const struct division *division, const struct program_work *program,
                         struct series sides[SIDE_COUNT])
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        size_t count = division->row->repeats[side];
        g_autofree double *values = g_new(double, count);
        for (size_t i = 0; i < count; i++)
            values[i] = counted(division, program, side, i) * levelling(division, side, i);
        sides[side] = series_of(values, count);
    }
}

void division_clear(struct division *division)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        g_clear_pointer(&division->scales[side], g_free);
}

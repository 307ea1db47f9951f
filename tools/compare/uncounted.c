#include "compare/uncounted.h"

#include <math.h>

static const double LEAST_SHARE = 0.1;

static double share_in(const struct report *report)
{
    /* Without a gap, the work that is missing was excluded on purpose. */
    bool is_large =
        report->table->total.sums.incomplete && report->unattributed_share > LEAST_SHARE;
    return is_large ? report->unattributed_share : 0;
}

double uncounted_share(const struct report *base, const struct report *new)
{
    return fmax(share_in(base), share_in(new));
}

struct readings whole_command_readings(const struct side *side, double *values)
{
    const struct dataset *dataset = side->table->dataset;
    size_t count = side->table->repeat_count;
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    for (guint i = 0; i < dataset->runs->len; i++) {
        const struct run *run = run_at(dataset, i);
        size_t index = MAX(run->repeat, 1) - 1;
        if (index < count)
            values[index] = fmax(values[index], 0) + 1000 * (double)run->cpu_us;
    }
    return (struct readings){values, count, .drift = side->drift};
}

#include "render/perf_metric.h"

#include "analysis/measures.h"

#include <math.h>

#define CLOCKS                    \
    {                             \
        "task-clock", "cpu-clock" \
    }

/* Any other event is given as a rate. */
static const struct rule {
    const char *event;
    const char *divisors[2]; /* the first that the table has; none for the elapsed time */
    const char *unit;
    enum { QUOTIENT, SHORT_QUOTIENT, PERCENTAGE } kind;
} rules[] = {
    {"task-clock", {0}, "CPUs utilized", QUOTIENT},
    {"cpu-clock", {0}, "CPUs utilized", QUOTIENT},
    {"cycles", CLOCKS, "GHz", QUOTIENT},
    {"instructions", {"cycles"}, "insn per cycle", SHORT_QUOTIENT},
    {"stalled-cycles-frontend", {"cycles"}, "frontend cycles idle", PERCENTAGE},
    {"stalled-cycles-backend", {"cycles"}, "backend cycles idle", PERCENTAGE},
    {"branch-misses", {"branches"}, "of all branches", PERCENTAGE},
    {"cache-misses", {"cache-references"}, "of all cache refs", PERCENTAGE},
    {"L1-dcache-load-misses", {"L1-dcache-loads"}, "of all L1-dcache accesses", PERCENTAGE},
    {"L1-icache-load-misses", {"L1-icache-loads"}, "of all L1-icache accesses", PERCENTAGE},
    {"LLC-load-misses", {"LLC-loads"}, "of all LL-cache accesses", PERCENTAGE},
    {"dTLB-load-misses", {"dTLB-loads"}, "of all dTLB cache accesses", PERCENTAGE},
    {"iTLB-load-misses", {"iTLB-loads"}, "of all iTLB cache accesses", PERCENTAGE},
};

/* One for each event. */
struct perf_ratios {
    const struct rule *rule; /* NULL for a rate */
    int divisor;             /* the index of an event, or -1 */
};

/* As in perf, only events of the same privilege levels are divided. */
static const char *levels_of(const char *event)
{
    const char *colon = strrchr(event, ':');
    return colon && colon[1 + strspn(colon + 1, "ukh")] == '\0' ? colon : "";
}

static bool is_named(const char *event, const char *name, const char *levels)
{
    g_autofree char *whole = g_strconcat(name, levels, NULL);
    return event_names_agree(event, whole);
}

static int find_divisor(const struct table *table, const char *const *names, const char *levels)
{
    for (guint i = 0; i < table->events->len; i++)
        for (size_t j = 0; j < G_N_ELEMENTS(rules[0].divisors) && names[j]; j++)
            if (is_named(table->events->pdata[i], names[j], levels))
                return (int)i;
    return -1;
}

struct perf_ratios *perf_ratios_of(const struct table *table)
{
    struct perf_ratios *ratios = g_new0(struct perf_ratios, table->events->len);
    for (guint i = 0; i < table->events->len; i++) {
        const char *event = table->events->pdata[i];
        for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++)
            if (is_named(event, rule->event, levels_of(event)))
                ratios[i].rule = rule;
        ratios[i].divisor = find_divisor(
            table, ratios[i].rule ? ratios[i].rule->divisors : (const char *const[])CLOCKS,
            levels_of(event));
    }
    return ratios;
}

static struct perf_metric rate_of(double count, double clock_ns)
{
    static const char *const units[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    /* perf 6.12 prints a null pointer here. */
    if (clock_ns == 0)
        return (struct perf_metric){NAN, .unit = "(null)"};
    double rate = count * 1e9 / clock_ns;
    size_t thousands = 0;
    for (; rate > 1000 && thousands + 1 < G_N_ELEMENTS(units); thousands++)
        rate /= 1000;
    return (struct perf_metric){rate, units[thousands], 3, ""};
}

struct perf_metric perf_metric_of(const struct perf_ratios *ratios, size_t event,
                                  const struct sums *sums, double elapsed_ns)
{
    const struct rule *rule = ratios[event].rule;
    const struct cell *cell = &sums->cells[event];
    int other = ratios[event].divisor;
    /* Sums that lack different programs' parts give no true ratio. */
    double divisor = other >= 0 && sums->cells[other].missing == cell->missing
                         ? (double)sums->cells[other].value
                         : 0;
    if (!rule)
        return rate_of((double)cell->value, divisor);
    divisor = rule->divisors[0] ? divisor : elapsed_ns;
    double quotient = divisor > 0 ? (double)cell->value / divisor : NAN;
    if (rule->kind == PERCENTAGE)
        return (struct perf_metric){cell->value ? 100 * quotient : NAN, rule->unit, 2, "%"};
    return rule->kind == QUOTIENT ? (struct perf_metric){quotient, rule->unit, 3, ""}
                                  : (struct perf_metric){quotient, rule->unit, 2, " "};
}

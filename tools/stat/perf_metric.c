#include "stat/perf_metric.h"

#include "table/measures.h"

#include <math.h>

#define CLOCKS "task-clock", "cpu-clock"

/* Any other event is given as a rate. */
static const struct perf_rule {
    const char *event;
    const char *divisors[2]; /* the first that the table has; none for the elapsed time */
    const char *unit;
    enum { QUOTIENT, SHORT_QUOTIENT, PERCENTAGE } kind;
} rules[] = {
    {"task-clock", {0}, "CPUs utilized", QUOTIENT},
    {"cpu-clock", {0}, "CPUs utilized", QUOTIENT},
    {"cycles", {CLOCKS}, "GHz", QUOTIENT},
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

struct perf_ratio perf_ratio_of(const struct table *table, const char *event)
{
    static const char *const clocks[] = {CLOCKS};
    static const char *const stalls[][2] = {{"stalled-cycles-frontend"},
                                            {"stalled-cycles-backend"}};
    const char *levels = levels_of(event);
    struct perf_ratio ratio = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (is_named(event, rules[i].event, levels))
            ratio.rule = &rules[i];
    ratio.divisor = find_divisor(table, ratio.rule ? ratio.rule->divisors : clocks, levels);
    for (size_t i = 0; i < G_N_ELEMENTS(stalls); i++)
        ratio.stalls[i] =
            is_named(event, "instructions", levels) ? find_divisor(table, stalls[i], levels) : -1;
    return ratio;
}

/* 0 if there is none. Sums that lack different programs' parts give no true ratio. */
static double partner_of(const struct cell *count, const struct sums *sums, int partner)
{
    return partner >= 0 && sums->cells[partner].missing == count->missing
               ? (double)sums->cells[partner].value
               : 0;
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

struct perf_metric perf_metric_of(const struct perf_ratio *ratio, const struct cell *count,
                                  double scale, const struct sums *sums, double elapsed_ns)
{
    const struct perf_rule *rule = ratio->rule;
    double divisor = partner_of(count, sums, ratio->divisor);
    if (!rule)
        return rate_of((double)count->value * scale, divisor);
    divisor = rule->divisors[0] ? divisor : elapsed_ns;
    double quotient = divisor > 0 ? (double)count->value / divisor : NAN;
    if (rule->kind == SHORT_QUOTIENT)
        return (struct perf_metric){quotient, rule->unit, 2, " "};
    quotient = count->value || !rule->divisors[0] ? quotient : NAN;
    return rule->kind == QUOTIENT ? (struct perf_metric){quotient, rule->unit, 3, ""}
                                  : (struct perf_metric){100 * quotient, rule->unit, 2, "%"};
}

struct perf_metric perf_second_metric_of(const struct perf_ratio *ratio, const struct cell *count,
                                         const struct sums *sums)
{
    double stalled =
        fmax(partner_of(count, sums, ratio->stalls[0]), partner_of(count, sums, ratio->stalls[1]));
    return (struct perf_metric){stalled > 0 && count->value ? stalled / (double)count->value : NAN,
                                "stalled cycles per insn", 2, " "};
}

#include "compare/causes/evidence.h"

#include "compare/statistics/method.h"

#include <math.h>

static const double MOST_LOST_SHARE = 0.02;
/* A function that has all the samples still varies by a part of one. */
static const double LEAST_OTHERS_SHARE = 0.05, LEAST_SAMPLES_VARIANCE = 0.25;

void series_add_sampling_noise(struct series sides[SIDE_COUNT], double period, double share)
{
    struct series *base = &sides[IN_BASE], *new = &sides[IN_NEW];
    if (period == 0) {
        base->usual_deviation = new->usual_deviation = EXACT_DEVIATION;
        return;
    }
    double pooled = (base->mean * (double)base->count + new->mean *(double)new->count) /
                    (double)(base->count + new->count);
    double variance = pooled / period * fmax(1 - share, LEAST_OTHERS_SHARE);
    base->usual_deviation = new->usual_deviation =
        period *sqrt(fmax(variance, LEAST_SAMPLES_VARIANCE));
}

bool measure_covers(const struct measure *measure, bool in_kernel)
{
    if (measure->kind == OF_USAGE)
        return measure->index != (in_kernel ? USAGE_USER_US : USAGE_SYSTEM_US);
    return !g_str_has_suffix(measure->name, in_kernel ? ":u" : ":k");
}

static bool follows_cpu_work(const char *event)
{
    static const char *const names[] = {"cycles", "ref-cycles", "instructions", "branches", NULL};
    return event_is_clock(event) || event_is_any_of(event, names);
}

static bool is_fault(const char *event)
{
    return event_is_any_of(event, (const char *const[]){"page-faults", "minor-faults", NULL});
}

static bool samples_speak_for(const char *event, const struct measure *measure)
{
    g_autofree char *bare = g_strndup(event, strcspn(event, ":"));
    /* An exact count is not divided by estimates. */
    if (event_is_simulated(measure->name))
        return event_is_any_of(measure->name, (const char *const[]){bare, NULL});
    if (measure->unit == UNIT_NANOSECONDS || follows_cpu_work(measure->name))
        return follows_cpu_work(event);
    return is_fault(measure->name)
               ? is_fault(event)
               : event_is_any_of(measure->name, (const char *const[]){bare, NULL});
}

char *evidence_flaw(const struct breakdowns *all)
{
    const char *base = all->events[IN_BASE], *new = all->events[IN_NEW];
    if (!base || !new)
        return NULL;
    if (!event_names_agree(base, new))
        return g_strdup_printf("no functions are named, since BASE sampled %s and NEW %s; give "
                               "both the same run --sample=EVENT",
                               base, new);
    return all->lost_share > MOST_LOST_SHARE
               ? g_strdup_printf("no functions are named, since %.0f%% of one side's samples "
                                 "were lost; lower sample_rate",
                                 100 * all->lost_share)
               : NULL;
}

char *evidence_lacking(const struct breakdowns *all, const struct measure *measure)
{
    const char *base = all->events[IN_BASE], *new = all->events[IN_NEW];
    if (base && new && (!event_names_agree(base, new) || samples_speak_for(new, measure)))
        return evidence_flaw(all);
    const char *event =
        samples_speak_for(event_is_simulated(measure->name) ? "instructions" : "cycles", measure)
            ? ""
        : is_fault(measure->name) ? "page-faults"
                                  : measure->name;
    if (method_choose(all->tables[IN_BASE]->dataset, all->tables[IN_NEW]->dataset) == METHOD_PAIRED)
        return g_strdup_printf(
            "to see which functions gained%s%s, run versus with PRETALLY_SAMPLE=%s",
            event[0] ? " " : "", event, event[0] ? event : "on");
    return g_strdup_printf("to see which functions gained%s%s, record both sides with "
                           "run --sample%s%s",
                           event[0] ? " " : "", event, event[0] ? "=" : "", event);
}

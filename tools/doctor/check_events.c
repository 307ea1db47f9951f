#include "doctor/diagnosis.h"

#include "core/events/events.h"
#include "machine/probe.h"
#include "support/messages.h"
#include "table/expression.h"
#include "table/measures.h"

#include <errno.h>

static const char *remedy_for(const struct probe *probe)
{
    switch (probe->problem) {
    case EVENT_FINE:
        break;
    case EVENT_NO_TRACEFS:
        return "sudo mount -t tracefs tracefs /sys/kernel/tracing";
    case EVENT_TRACEFS_FORBIDDEN:
        return "sudo mount -o remount,gid=$(id -g),mode=750 /sys/kernel/tracing";
    default:
        return "choose from `pretally list --available`";
    }
    switch (probe->error) {
    case -EACCES:
        return "sudo sysctl kernel.perf_event_paranoid=1";
    case -EPERM:
    case -ENOSYS:
        return "the remedy for the permission, above";
    case COUNTER_KERNEL_ONLY:
        return "leave out the modifier u";
    case -EMFILE:
        return "raise `ulimit -n`";
    case -ENOSPC:
        return "count fewer breakpoints at once";
    default:
        return "choose from `pretally list --available`";
    }
}

/* The names of the events that did as this one did; NULL unless it is the first of them. */
static char *name_alike(const GArray *probes, const struct probe *probe)
{
    char *names = NULL;
    for (guint i = 0; i < probes->len; i++) {
        const struct probe *other = &g_array_index(probes, struct probe, i);
        if (g_strcmp0(other->outcome.reason, probe->outcome.reason) != 0)
            continue;
        if (other < probe)
            return NULL;
        g_autofree char *name = g_strconcat(other->name, other->user_only ? ":u" : NULL, NULL);
        option_append(&names, name);
    }
    return names;
}

static void check_probes(GArray *findings, const GArray *probes, enum severity if_missing)
{
    bool take_turns = false;
    for (guint i = 0; i < probes->len; i++) {
        const struct probe *probe = &g_array_index(probes, struct probe, i);
        g_autofree char *names = name_alike(probes, probe);
        take_turns |= probe->takes_turns;
        if (probe->one_core_type && !probe->error)
            findings_add(findings, FINDING_LIMIT, "events",
                         "keep the program on those cores, with taskset",
                         "%s covers only one type of core", probe->name);
        if (names && !probe->error)
            findings_add(findings, FINDING_OK, "events", NULL, "counted: %s", names);
        else if (names && probe->problem != EVENT_MISTYPED)
            findings_add(findings, if_missing, "events", remedy_for(probe), "%s (%s): %s",
                         record_status_names[probe->outcome.status], probe->outcome.reason, names);
    }
    if (take_turns)
        findings_add(findings, FINDING_LIMIT, "events", "count fewer hardware events in one run",
                     "there are more than the PMU has registers, so counts will be scaled, and "
                     "short programs will miss some");
}

static void check_metric(GArray *findings, struct span name, struct span formula,
                         const GArray *measures)
{
    g_autofree char *text = g_strndup(formula.start, formula.length);
    struct expression expression;
    if (!expression_parse(&expression, text, NULL))
        return;
    for (guint i = 0; i < expression.names->len; i++) {
        const char *input = expression.names->pdata[i];
        if (!measures_find(measures, input))
            findings_add(findings, FINDING_LIMIT, "metrics",
                         "check its spelling, or add it to the events",
                         "%.*s needs %s, which is not among the events", (int)name.length,
                         name.start, input);
    }
    expression_clear(&expression);
}

static void check_metrics(GArray *findings, const char *definitions, const GArray *probes)
{
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    for (guint i = 0; i < probes->len; i++)
        g_ptr_array_add(events, (gpointer)g_array_index(probes, struct probe, i).name);
    g_autoptr(GArray) measures =
        measures_of(&(struct table){.grouping = &(struct grouping){0}, .events = events});
    struct span name, formula;
    for (struct span rest = span_of(definitions); settings_table_next(&rest, &name, &formula);)
        check_metric(findings, name, formula, measures);
}

static GArray *resolve_and_probe(GArray *findings, struct setup *setup, enum setting setting)
{
    const struct settings *settings = &setup->settings;
    struct event_sources sources = {&setup->arena, settings_get(settings, SETTING_PRESETS), "/sys"};
    TEXT_ON_STACK(why, 1024);
    if (!events_resolve(&setup->plan, settings_get(settings, setting), &sources, &why))
        findings_add(findings, FINDING_PROBLEM, setting_definitions[setting].key,
                     "`pretally list` shows the events", "%s", why.data);
    return probe_plan(&setup->plan, NULL);
}

void diagnose_events(GArray *findings, struct setup *setup)
{
    const struct settings *settings = &setup->settings;
    g_autoptr(GArray) probes = resolve_and_probe(findings, setup, SETTING_EVENTS);
    /* The default list is whatever of it the machine has. */
    check_probes(findings, probes,
                 settings->values[SETTING_EVENTS] ? FINDING_PROBLEM : FINDING_LIMIT);
    diagnose_silent_events(findings, &setup->plan);
    check_metrics(findings, settings_get(settings, SETTING_METRICS), probes);
    if (g_strv_contains((const char *[]){"on", "off", NULL},
                        settings_get(settings, SETTING_SAMPLE)))
        return;
    g_autoptr(GArray) sampled = resolve_and_probe(findings, setup, SETTING_SAMPLE);
    const struct probe *probe = (const struct probe *)sampled->data;
    if (sampled->len > 0 && probe->error && probe->problem != EVENT_MISTYPED)
        findings_add(findings, FINDING_PROBLEM, "sample", remedy_for(probe), "%s (%s): %s",
                     record_status_names[probe->outcome.status], probe->outcome.reason,
                     probe->name);
}

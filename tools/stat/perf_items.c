#include "stat/perf_items.h"

#include "core/events/event_generic.h"

#include <linux/perf_event.h>

/* Records do not say which PMU any other event belongs to. */
static const char *pmu_by_name(const char *event)
{
    struct span name = event_without_modifiers(span_of(event), &(uint16_t){0});
    struct event_code code = {0};
    return event_generic_encode(name, &code) && code.type == PERF_TYPE_SOFTWARE ? "software" : NULL;
}

static void add_item(GArray *items, const struct table *table, struct perf_item item)
{
    if (!item.title)
        item.title = item.measure ? item.measure->name : item.name;
    if (item.measure && item.measure->kind == OF_EVENT && item.measure->unit == UNIT_NANOSECONDS) {
        item.unit = "msec";
        item.scale = 1e-6;
    }
    item.ratio = perf_ratio_of(table, item.measure ? item.measure->name : item.name);
    if (!item.is_hidden)
        g_array_append_val(items, item);
}

/* Unlike measures_find(), it takes no alias, and no label such as "wall_ns" for another measure. */
static const struct measure *find_measure(const struct report *report, const struct perf_item *item)
{
    g_autofree char *user_only = g_strconcat(item->name, ":u", NULL);
    const char *const names[] = {item->is_copy ? NULL : item->title, item->name, user_only};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        for (guint j = 0; j < report->measures->len; j++) {
            const struct measure *measure = &g_array_index(report->measures, struct measure, j);
            if ((measure->kind == OF_EVENT) != item->is_time &&
                g_strcmp0(measure->name, names[i]) == 0)
                return measure;
        }
    }
    return NULL;
}

GArray *perf_items_resolve(const struct report *report, const GArray *wanted)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(struct perf_item));
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; wanted && i < wanted->len; i++) {
        struct perf_item item = g_array_index(wanted, struct perf_item, i);
        item.measure = find_measure(report, &item);
        g_hash_table_add(taken, (gpointer)item.name);
        g_hash_table_add(taken, (gpointer)(item.measure ? item.measure->name : item.name));
        add_item(items, report->table, item);
    }
    bool names_pmus = grouping_has(report->table->grouping, "cpu");
    for (guint i = 0; i < report->measures->len; i++) {
        const struct measure *event = &g_array_index(report->measures, struct measure, i);
        if (event->kind == OF_EVENT && !g_hash_table_contains(taken, event->name))
            add_item(items, report->table,
                     (struct perf_item){event->name,
                                        .pmu = names_pmus ? pmu_by_name(event->name) : NULL,
                                        .unit = "", .scale = 1, .measure = event});
    }
    return items;
}

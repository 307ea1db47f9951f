#include "launch/pmu_cpus.h"

#include "core/files.h"

GHashTable *pmu_cpus_read(const char *sysfs)
{
    GHashTable *pmus = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree char *folder = g_strconcat(sysfs, "/bus/event_source/devices/", NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        TEXT_ON_STACK(content, 4096);
        uint64_t type;
        if (file_read_at(&content, folder, name, "/type") == 0 &&
            span_number(span_of(content.data), 10, &type) &&
            file_read_at(&content, folder, name, "/cpumask") == 0)
            g_hash_table_insert(pmus, GSIZE_TO_POINTER(type), g_strdup(content.data));
    }
    return pmus;
}

static bool lists(const char *list, int cpu)
{
    struct span rest = span_of(list);
    for (uint64_t first, last; range_list_next(&rest, &first, &last);)
        if (first <= (uint64_t)cpu && (uint64_t)cpu <= last)
            return true;
    return false;
}

struct event_plan *pmu_cpus_narrow(GHashTable *pmus, const struct event_plan *plan, int cpu)
{
    struct event_plan *narrow = g_new0(struct event_plan, 1);
    for (const struct event_code *code = plan->codes; code < plan->codes + plan->count; code++) {
        const char *list = g_hash_table_lookup(pmus, GSIZE_TO_POINTER(code->type));
        if (list && !lists(list, cpu))
            continue;
        narrow->codes[narrow->count] = *code;
        /* A CPU is of one type, so any time that its counter did not run is multiplexing. */
        narrow->codes[narrow->count++].flags &= (uint16_t)~EVENT_ONE_CORE_TYPE;
    }
    return narrow;
}

#include "machine/pmus.h"

#include "core/base/files.h"
#include "core/events/event_sysfs.h"

static void free_pmu(gpointer data)
{
    struct pmu *pmu = data;
    g_free(pmu->name);
    g_free(pmu->folder);
    g_free(pmu->cpumask);
    g_free(pmu);
}

GHashTable *pmus_read(const char *sysfs)
{
    GHashTable *pmus = g_hash_table_new_full(NULL, NULL, NULL, free_pmu);
    g_autofree char *devices = g_strconcat(sysfs, PMU_FOLDER, NULL);
    g_autoptr(GDir) entries = g_dir_open(devices, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *folder = g_strconcat(devices, name, NULL);
        uint64_t type;
        if (sysfs_read_number(folder, "/type", &type) != 0)
            continue;
        TEXT_ON_STACK(cpumask, 4096);
        bool is_shared = file_read_at(&cpumask, folder, "/cpumask") == 0;
        struct pmu *pmu = g_new(struct pmu, 1);
        *pmu = (struct pmu){g_strdup(name), g_steal_pointer(&folder),
                            is_shared ? g_strdup(cpumask.data) : NULL};
        g_hash_table_insert(pmus, GSIZE_TO_POINTER(type), pmu);
    }
    return pmus;
}

const struct pmu *pmus_find(GHashTable *pmus, const struct event_code *code)
{
    return g_hash_table_lookup(pmus, GSIZE_TO_POINTER(code->type));
}

bool pmu_is_read_on(const struct pmu *pmu, int cpu)
{
    if (!pmu || !pmu->cpumask)
        return true;
    struct span rest = span_of(pmu->cpumask);
    for (uint64_t first, last; range_list_next(&rest, &first, &last);)
        if (first <= (uint64_t)cpu && (uint64_t)cpu <= last)
            return true;
    return false;
}

struct event_plan *pmus_narrow_plan(GHashTable *pmus, const struct event_plan *plan, int cpu)
{
    struct event_plan *narrow = g_new0(struct event_plan, 1);
    for (const struct event_code *code = plan->codes; code < plan->codes + plan->count; code++) {
        if (!pmu_is_read_on(pmus_find(pmus, code), cpu))
            continue;
        narrow->codes[narrow->count] = *code;
        /* A CPU is of one type, so any time that its counter did not run is multiplexing. */
        narrow->codes[narrow->count++].flags &= (uint16_t)~EVENT_ONE_CORE_TYPE;
    }
    return narrow;
}

char *pmu_read_unit(const struct pmu *pmu, const char *event, double *scale)
{
    TEXT_ON_STACK(unit, 32);
    *scale = 1;
    /* Any of the event's terms may be the PMU's name for it. */
    g_auto(GStrv) words = g_strsplit_set(event, "/,:{}", -1);
    for (char **word = words; pmu && *word; word++) {
        TEXT_ON_STACK(content, 128);
        if (file_read_at(&content, pmu->folder, "/events/", g_strstrip(*word), ".scale") == 0)
            *scale = g_ascii_strtod(content.data, NULL);
        if (file_read_at(&content, pmu->folder, "/events/", *word, ".unit") == 0)
            text_add(&unit, content.data);
    }
    return g_utf8_make_valid(unit.data, -1);
}

#include "machine/catalogue.h"

#include "core/base/files.h"
#include "core/config/settings.h"
#include "core/events/event_generic.h"
#include "core/events/event_native.h"
#include "core/events/event_sysfs.h"
#include "core/events/event_tracepoint.h"
#include "core/events/presets.h"

#include <linux/perf_event.h>

static const char *const software_descriptions[] = {
    [PERF_COUNT_SW_CPU_CLOCK] = "Nanoseconds on a CPU, by that CPU's timer",
    [PERF_COUNT_SW_TASK_CLOCK] = "Nanoseconds on a CPU",
    [PERF_COUNT_SW_PAGE_FAULTS] = "Page faults of every kind",
    [PERF_COUNT_SW_CONTEXT_SWITCHES] = "Times that a thread left its CPU",
    [PERF_COUNT_SW_CPU_MIGRATIONS] = "Times that a thread moved to another CPU",
    [PERF_COUNT_SW_PAGE_FAULTS_MIN] = "Page faults that needed no disk",
    [PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "Page faults that waited for a disk",
    [PERF_COUNT_SW_ALIGNMENT_FAULTS] = "Unaligned accesses that the kernel fixed up",
    [PERF_COUNT_SW_EMULATION_FAULTS] = "Instructions that the kernel emulated",
    [PERF_COUNT_SW_CGROUP_SWITCHES] = "Context switches to a task of another cgroup",
};

static const char *const hardware_descriptions[] = {
    [PERF_COUNT_HW_CPU_CYCLES] = "Core cycles, at whatever frequency the core ran",
    [PERF_COUNT_HW_INSTRUCTIONS] = "Instructions retired",
    [PERF_COUNT_HW_CACHE_REFERENCES] = "Cache accesses; which level depends on the CPU",
    [PERF_COUNT_HW_CACHE_MISSES] = "Misses at the level of cache-references",
    [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "Branches retired",
    [PERF_COUNT_HW_BRANCH_MISSES] = "Mispredicted branches",
    [PERF_COUNT_HW_BUS_CYCLES] = "Cycles of the bus clock",
    [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "Cycles spent waiting for instructions",
    [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "Cycles spent waiting for data or execution units",
    [PERF_COUNT_HW_REF_CPU_CYCLES] = "Cycles at a fixed frequency",
};

static char *describe_cache_event(uint64_t config)
{
    static const char *const caches[] = {"the level 1 data cache", "the level 1 instruction cache",
                                         "the last-level cache",   "the data TLB",
                                         "the instruction TLB",    "the branch predictor",
                                         "the local NUMA node"};
    static const char *const operations[] = {"Loads", "Stores", "Prefetches"};
    return g_strdup_printf("%s that %s %s", operations[config >> 8 & 0xFF],
                           config >> 16 ? "missed" : "went to", caches[config & 0xFF]);
}

static void clear_entry(gpointer data)
{
    struct catalogue_entry *entry = data;
    g_free(entry->name);
    g_free(entry->alias);
    g_free(entry->description);
}

static void add(GArray *entries, struct catalogue_entry entry)
{
    g_array_append_val(entries, entry);
}

/* A later definition takes the place of an earlier one. */
static void add_presets(GArray *entries, const char *table)
{
    struct span key, members;
    for (struct span rest = span_of(table); settings_table_next(&rest, &key, &members);) {
        char *name = g_strndup(key.start, key.length);
        for (guint i = entries->len; i-- > 0;)
            if (!g_ascii_strcasecmp(g_array_index(entries, struct catalogue_entry, i).name, name))
                g_array_remove_index(entries, i);
        add(entries, (struct catalogue_entry){EVENTS_PRESET, name, NULL,
                                              g_strndup(members.start, members.length)});
    }
}

static void add_generic(const char *names, void *entries)
{
    g_auto(GStrv) spellings = g_strsplit(names, "|", 2);
    struct event_code code = {0};
    event_generic_encode(span_of(spellings[0]), &code);
    struct catalogue_entry entry = {EVENTS_CACHE, g_strdup(spellings[0]), g_strdup(spellings[1]),
                                    NULL};
    if (code.type == PERF_TYPE_HW_CACHE) {
        entry.description = describe_cache_event(code.config[0]);
    } else if (code.type == PERF_TYPE_HARDWARE) {
        entry.kind = EVENTS_HARDWARE;
        entry.description = g_strdup(hardware_descriptions[code.config[0]]);
    } else {
        entry.kind = EVENTS_SOFTWARE;
        entry.description = g_strdup(software_descriptions[code.config[0]]);
    }
    add(entries, entry);
}

static void add_alias(const char *pmu, const char *alias, void *entries)
{
    TEXT_ON_STACK(terms, 256);
    file_read_at(&terms, "/sys" PMU_FOLDER, pmu, "/events/", alias);
    add(entries, (struct catalogue_entry){EVENTS_PMU, g_strdup_printf("%s/%s/", pmu, alias), NULL,
                                          g_strconcat("The kernel's name for ", terms.data, NULL)});
}

struct native_walk {
    GArray *entries;
    GHashTable *first_pmus; /* by event: a bare name means that of the first PMU that has it */
};

static void add_native(const struct native_event *event, void *context)
{
    struct native_walk *walk = context;
    if (!g_hash_table_contains(walk->first_pmus, event->name))
        g_hash_table_insert(walk->first_pmus, (gpointer)event->name, (gpointer)event->pmu);
    bool is_first = g_hash_table_lookup(walk->first_pmus, event->name) == event->pmu;
    char *name = g_strconcat(is_first ? "" : event->pmu, is_first ? "" : "::", event->name,
                             event->mask ? ":" : NULL, event->mask, NULL);
    char *description = g_strdup(event->description ? event->description : "");
    add(walk->entries,
        (struct catalogue_entry){EVENTS_NATIVE, name, NULL,
                                 g_strstrip(g_strdelimit(description, "\t\n", ' '))});
}

static void add_tracepoint(const char *name, void *entries)
{
    add(entries, (struct catalogue_entry){EVENTS_TRACEPOINT, g_strdup(name), NULL, g_strdup("")});
}

/* Folders have no order; the other kinds come in a useful one, and the sort is stable. */
static int compare_entries(gconstpointer a, gconstpointer b)
{
    const struct catalogue_entry *left = a, *right = b;
    if (left->kind != right->kind)
        return (int)left->kind - (int)right->kind;
    bool from_folder = left->kind == EVENTS_PMU || left->kind == EVENTS_TRACEPOINT;
    return from_folder ? strcmp(left->name, right->name) : 0;
}

GArray *catalogue_build(const char *presets, bool with_tracepoints)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct catalogue_entry));
    g_array_set_clear_func(entries, clear_entry);
    g_autofree char *memory = g_malloc(SETTINGS_ARENA_SIZE);
    add_presets(entries,
                events_builtin_presets(&(struct arena){memory, memory + SETTINGS_ARENA_SIZE}));
    add_presets(entries, presets);
    event_generic_each(add_generic, entries);
    event_alias_each("/sys", add_alias, entries);
    g_autoptr(GHashTable) first_pmus = g_hash_table_new(g_str_hash, g_str_equal);
    event_native_each(add_native, &(struct native_walk){entries, first_pmus});
    if (with_tracepoints)
        event_tracepoint_each("/sys", span_of("*:*"), add_tracepoint, entries);
    g_array_sort(entries, compare_entries);
    return entries;
}

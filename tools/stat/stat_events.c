#include "stat/stat_events.h"

#include "core/counters/counters.h"
#include "core/events/event_generic.h"
#include "core/events/event_sysfs.h"
#include "core/events/event_topdown.h"
#include "core/events/events.h"
#include "machine/pmus.h"
#include "stat/stat_plan.h"

#include <linux/perf_event.h>

/* Events that perf works out by itself. */
static const struct perf_item times[] = {
    {"wall_ns", "duration_time", .unit = "ns", .scale = 1, .is_time = true},
    {"user_ns", "user_time", .unit = "ns", .scale = 1, .is_time = true},
    {"system_ns", "system_time", .unit = "ns", .scale = 1, .is_time = true},
};

/* There are no records without an event, even if only times are asked for. It is not opened. */
static const struct perf_item filler = {"page-faults", .is_hidden = true};

/* What each -d adds. */
static const char *const details[] = {
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    "L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
    "L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

struct item_maker {
    const struct stat_flags *flags;
    GArray *items;
    GHashTable *pmus;
    const char *presets;
    bool names_pmus;
    bool is_user_only;
    GHashTable *counters; /* how many each name has had so far */
};

static char *perfs_own_events(const struct stat_flags *flags)
{
    GString *list = g_string_new(stat_flags_are_system_wide(flags) ? "cpu-clock" : "task-clock");
    g_string_append(list, ",context-switches,cpu-migrations,page-faults,cycles");
    const char *const stalls[] = {"stalled-cycles-frontend", "stalled-cycles-backend"};
    for (size_t i = 0; i < G_N_ELEMENTS(stalls); i++) {
        g_autofree char *path = g_strconcat("/sys" PMU_FOLDER "cpu/events/", stalls[i], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            g_string_append_printf(list, ",%s", stalls[i]);
    }
    return g_string_free(g_string_append(list, ",instructions,branches,branch-misses"), FALSE);
}

static const struct perf_item *find_time(struct span name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        if (span_is_caseless(name, times[i].title))
            return &times[i];
    return NULL;
}

/* NULL if the list has nothing but times. */
static char *without_times(const char *list)
{
    char *counted = NULL;
    bool has_time = false;
    for (struct span rest = span_of(list); rest.length > 0;) {
        struct span word = events_take_item(&rest);
        g_autofree char *name = g_strndup(word.start, word.length);
        has_time |= find_time(word) != NULL;
        if (name[0] && !find_time(word))
            option_append(&counted, name);
    }
    return counted || has_time ? counted : g_strdup(list);
}

/* What perf adds to an event's name with -A, or NULL. Where it finds no core PMU, it says "cpu". */
static const char *pmu_name_of(const struct event_code *code, const struct pmu *pmu)
{
    if (code->type == PERF_TYPE_TRACEPOINT || code->type == PERF_TYPE_BREAKPOINT)
        return NULL;
    if (pmu || (code->type != PERF_TYPE_HW_CACHE && code->type != PERF_TYPE_RAW))
        return pmu ? pmu->name : NULL;
    struct core_pmus cores;
    event_find_core_pmus(&cores, "/sys");
    if (cores.count == 1 && code->type == PERF_TYPE_HW_CACHE)
        return g_intern_string(cores.pmus[0].name);
    return cores.count == 0 ? "cpu" : NULL;
}

static bool may_count_only_user_space(void)
{
    static const struct event_plan plan = {1, .codes = {{"cpu-clock", .type = PERF_TYPE_SOFTWARE}}};
    struct counter_set set;
    struct counter counter;
    counters_open(&set, &counter, &plan, &(struct counter_target){.scope = SCOPE_THREAD});
    bool is_user_only = counter.user_only;
    counters_close(&set);
    return is_user_only;
}

/* perf marks every name so, even that of an event which then turns out not to be supported. */
static const char *user_only_title(const char *name)
{
    uint16_t flags = 0;
    bool has_modifiers = event_without_modifiers(span_of(name), &flags).length < strlen(name);
    g_autofree char *title =
        g_strconcat(name, has_modifiers || strchr(name, '/') ? "u" : ":u", NULL);
    return g_intern_string(title);
}

/* An event that comes again in a group has a counter of its own there. NULL for the leader that
 * top-down events are given, once it has its line. */
static const char *take_counter(const struct item_maker *maker, const struct event_code *code,
                                bool is_in_braces)
{
    const char *name = g_intern_string(code->name);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(maker->counters, name)) + 1;
    if (number > 1 && !is_in_braces)
        return code->group && event_topdown_is_leader(code) ? NULL : name;
    g_hash_table_insert(maker->counters, (gpointer)name, GUINT_TO_POINTER(number));
    g_autofree char *copy = g_strdup_printf("%s" EVENT_COPY_MARK "%u", name, number);
    return number > 1 ? g_intern_string(copy) : name;
}

static void add_item(const struct item_maker *maker, const struct event_code *code,
                     const char *spelling, const char *counter)
{
    const struct pmu *pmu = code->problem == EVENT_FINE ? pmus_find(maker->pmus, code) : NULL;
    struct perf_item item = {g_intern_string(code->name), .is_shared = pmu && pmu->cpumask};
    g_autofree char *unit = pmu_read_unit(pmu, spelling, &item.scale);
    item.unit = g_intern_string(unit);
    if (maker->is_user_only && !(code->flags & EVENT_LEVELS_CHOSEN))
        item.title = user_only_title(code->name);
    bool names_its_pmu = strchr(spelling, '/') != NULL;
    if (maker->flags->cpu_type && code->pmu && !names_its_pmu) {
        g_autofree char *title = g_strdup_printf("%s/%s/", code->pmu, perf_item_title(&item));
        item.title = g_intern_string(title);
    } else if (maker->names_pmus && !names_its_pmu)
        item.pmu = g_intern_string(pmu_name_of(code, pmu));
    item.is_copy = counter != item.name;
    if (item.is_copy)
        item.title = perf_item_title(&item);
    item.name = counter;
    g_array_append_val(maker->items, item);
}

/* Each word is resolved by itself, since a plan has no place for a time or a repeated event. */
static void add_items(const struct item_maker *maker, const char *word)
{
    g_autofree char *memory = g_malloc(SETTINGS_ARENA_SIZE);
    g_autofree struct event_plan *plan = g_new(struct event_plan, 1);
    struct arena arena = {memory, memory + SETTINGS_ARENA_SIZE};
    TEXT_ON_STACK(unheard, 1);
    events_resolve(plan, word, &(struct event_sources){&arena, maker->presets, "/sys"}, &unheard);
    stat_plan_adjust(plan, maker->flags);
    for (size_t i = 0; i < plan->count; i++) {
        const struct event_code *code = &plan->codes[i];
        if (i > 0 && code->name == code[-1].name)
            continue;
        const char *counter = take_counter(maker, code, strchr(word, '{'));
        /* A name= term hides the others from the code's name. */
        const char *spelling = plan->count == 1 && strchr(word, '/') ? word : code->name;
        if (counter)
            add_item(maker, code, spelling, counter);
    }
}

static GArray *items_of(const char *list, const struct stat_flags *flags, const struct setup *setup,
                        bool names_pmus)
{
    g_autoptr(GHashTable) pmus = pmus_read("/sys");
    g_autoptr(GHashTable) counters = g_hash_table_new(NULL, NULL);
    struct item_maker maker = {flags,      g_array_new(FALSE, FALSE, sizeof(struct perf_item)),
                               pmus,       settings_get(&setup->settings, SETTING_PRESETS),
                               names_pmus, may_count_only_user_space(),
                               counters};
    for (struct span rest = span_of(list); rest.length > 0;) {
        struct span word = events_take_item(&rest);
        g_autofree char *name = g_strndup(word.start, word.length);
        if (find_time(word))
            g_array_append_vals(maker.items, find_time(word), 1);
        else
            add_items(&maker, name);
    }
    return maker.items;
}

static bool all_counters_are_shared(const GArray *items)
{
    for (guint i = 0; i < items->len; i++) {
        const struct perf_item *item = &g_array_index(items, struct perf_item, i);
        if (!item->is_shared && !item->is_time)
            return false;
    }
    return true;
}

bool stat_events_count_any(const struct stat_flags *flags)
{
    const GArray *items = flags->style.items;
    return !g_array_index(items, struct perf_item, items->len - 1).is_hidden;
}

struct setup *stat_events_set_up_again(const struct stat_flags *flags,
                                       const struct setup_flags *settings)
{
    struct setup *setup = setup_for_run(settings);
    stat_plan_adjust(&setup->plan, flags);
    /* The shim would work out other codes from the names. */
    setup->handoff.plan = event_plan_encode(&setup->plan, &setup->arena);
    return setup;
}

/* As in perf, -n drops what would be counted unasked, and keeps what -e names. */
static char *whole_list(const struct stat_flags *flags, const char *chosen)
{
    if (flags->is_null)
        return g_strdup(flags->setup.values[SETTING_EVENTS]);
    char *list = chosen ? g_strdup(chosen) : perfs_own_events(flags);
    for (size_t i = 0; i < MIN(flags->detail, G_N_ELEMENTS(details)); i++)
        option_append(&list, details[i]);
    return list;
}

struct setup *stat_events_set_up(struct stat_flags *flags)
{
    char **events = &flags->setup.values[SETTING_EVENTS];
    const char *chosen =
        *events ? *events : setup_load(&flags->setup, NULL)->settings.values[SETTING_EVENTS];
    g_autofree char *list = whole_list(flags, chosen);
    bool names_pmus = chosen && strcmp(flags->key, "cpu") == 0;
    char *counted = list ? without_times(list) : NULL;
    g_free(*events);
    *events = counted ? counted : g_strdup(filler.name);
    struct setup *setup = stat_events_set_up_again(flags, &flags->setup);
    GArray *items = items_of(list ? list : "", flags, setup, names_pmus);
    if (!counted) {
        g_array_append_val(items, filler);
        setup->plan.codes[0].problem = EVENT_NOT_IMPLEMENTED;
    }
    flags->style.items = items;
    if (all_counters_are_shared(items) && !flags->cpu_list && !flags->task_list &&
        strcmp(flags->key, "thread") != 0)
        flags->all_cpus = true;
    return setup;
}

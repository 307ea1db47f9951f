#include "core/events/event_hybrid.h"

#include "core/base/files.h"
#include "core/base/sys.h"

#include <linux/perf_event.h>

/* Below this, an Arm event's number means the same on every core. */
enum { ARM_COMMON_EVENTS = 0x40 };

/* Before Linux 6.6, Arm's driver takes no generic event for a chosen PMU. These are the events
 * that it would map them to. */
static const char arm_aliases[][20] = {
    [PERF_COUNT_HW_CPU_CYCLES] = "cpu_cycles",
    [PERF_COUNT_HW_INSTRUCTIONS] = "inst_retired",
    [PERF_COUNT_HW_CACHE_REFERENCES] = "l1d_cache",
    [PERF_COUNT_HW_CACHE_MISSES] = "l1d_cache_refill",
    [PERF_COUNT_HW_BRANCH_MISSES] = "br_mis_pred",
    [PERF_COUNT_HW_BUS_CYCLES] = "bus_cycles",
    [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stall_frontend",
    [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stall_backend",
};

static bool is_generic(const struct event_code *code)
{
    return code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE;
}

/* Leaves the code alone where the PMU has no such alias. */
static bool use_alias(struct event_code *code, const char *sysfs, const struct core_pmu *core,
                      struct span alias)
{
    TEXT_ON_STACK(name, 64);
    TEXT_ON_STACK(unheard, 2);
    text_add_span(&name, alias);
    struct event_code found = {.name = code->name, .flags = code->flags, .group = code->group};
    if (file_read_at(&unheard, sysfs, PMU_FOLDER, core->name, "/events/", name.data) != 0 ||
        event_pmu_encode(sysfs, span_of(core->name), alias, &found, &unheard) != EVENT_FINE)
        return false;
    *code = found;
    return true;
}

/* libpfm4 gives Arm's events as raw codes; on Intel, that type is the P cores' own. */
static bool is_arm_common(const struct event_meaning *meaning, const struct core_pmus *cores)
{
    const struct event_code *code = &meaning->code;
    for (size_t i = 0; i < cores->count; i++)
        if (cores->pmus[i].type == PERF_TYPE_RAW)
            return false;
    return !meaning->is_raw && code->type == PERF_TYPE_RAW && code->config[0] < ARM_COMMON_EVENTS;
}

struct code_search {
    const char *folder;
    uint64_t wanted;
    bool found;
};

static void match_code(const char *alias, void *context)
{
    struct code_search *search = context;
    TEXT_ON_STACK(content, 32);
    if (search->found || file_read_at(&content, search->folder, alias) != 0)
        return;
    struct span terms = span_of(content.data);
    uint64_t number;
    search->found =
        span_skip(&terms, "event=") && span_number(terms, 0, &number) && number == search->wanted;
}

/* An Arm core's driver names the common events that it has. The others open too, and read 0. */
static bool implements(const char *sysfs, const struct core_pmu *core, uint64_t common_event)
{
    TEXT_ON_STACK(folder, SYSFS_PATH_SIZE);
    text_add_all(&folder, sysfs, PMU_FOLDER, core->name, "/events/");
    struct code_search search = {folder.data, common_event, false};
    return folder_each(folder.data, match_code, &search) != 0 || search.found;
}

/* False if the event does not exist on this type of core. */
static bool bind_to_core(struct event_code *code, const struct event_meaning *meaning,
                         const struct core_pmu *core, const struct event_lookup *lookup)
{
    const char *sysfs = lookup->sources->sysfs;
    if (meaning->pmu.length > 0 && !span_is(meaning->pmu, core->name))
        return false;
    if (meaning->alias.length > 0)
        return use_alias(code, sysfs, core, meaning->alias);
    if (is_generic(code)) {
        bool may_have_alias =
            code->type == PERF_TYPE_HARDWARE && code->config[0] < COUNT_OF(arm_aliases);
        if (!may_have_alias || !use_alias(code, sysfs, core, span_of(arm_aliases[code->config[0]])))
            code->config[0] |= (uint64_t)core->type << PERF_PMU_TYPE_SHIFT;
    } else if (is_arm_common(meaning, &lookup->cores)) {
        code->type = core->type;
        return implements(sysfs, core, code->config[0]);
    } else if (meaning->is_raw) {
        code->type = core->type;
    }
    return is_generic(code) || code->type == core->type;
}

static size_t count_core_types(struct event_lookup *lookup, const struct event_code *code)
{
    if (code->problem != EVENT_FINE ||
        !(is_generic(code) || code->type == PERF_TYPE_RAW || code->type >= PERF_TYPE_MAX))
        return 0;
    if (!lookup->cores_known)
        event_find_core_pmus(&lookup->cores, lookup->sources->sysfs);
    lookup->cores_known = lookup->used = true;
    return lookup->cores.count;
}

void event_plan_add(struct event_plan *plan, const struct event_meaning *meaning,
                    struct event_lookup *lookup)
{
    size_t first = plan->count;
    size_t core_types = count_core_types(lookup, &meaning->code);
    for (size_t i = 0; core_types > 1 && i < core_types; i++) {
        const struct core_pmu *core = &lookup->cores.pmus[i];
        struct event_code part = meaning->code;
        if (!bind_to_core(&part, meaning, core, lookup))
            continue;
        part.pmu = arena_copy(lookup->sources->arena, span_of(core->name));
        plan->codes[plan->count++] = part;
    }
    for (size_t i = first; plan->count - first < core_types && i < plan->count; i++)
        plan->codes[i].flags |= EVENT_ONE_CORE_TYPE;
    if (plan->count > first)
        return;
    struct event_code *only = &plan->codes[plan->count++];
    *only = meaning->code;
    if (core_types > 0 && is_arm_common(meaning, &lookup->cores) &&
        !implements(lookup->sources->sysfs, lookup->cores.pmus, only->config[0]))
        only->problem = EVENT_NOT_IMPLEMENTED;
}

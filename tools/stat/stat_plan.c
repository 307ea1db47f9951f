#include "stat/stat_plan.h"

#include "core/events/event_sysfs.h"
#include "support/messages.h"

/* Intel's are cpu_core and cpu_atom, and perf takes them without the prefix. */
static const char *type_of(const char *pmu)
{
    return g_str_has_prefix(pmu, "cpu_") ? pmu + strlen("cpu_") : pmu;
}

const char *stat_plan_core_pmu(const char *cpu_type, const char *sysfs)
{
    if (!cpu_type)
        return NULL;
    struct core_pmus cores;
    event_find_core_pmus(&cores, sysfs);
    g_autofree char *types = NULL;
    for (size_t i = 0; i < cores.count; i++) {
        const char *pmu = cores.pmus[i].name;
        if (strcmp(cpu_type, pmu) == 0 || strcmp(cpu_type, type_of(pmu)) == 0)
            return g_intern_string(pmu);
        option_append(&types, type_of(pmu));
    }
    /* x86's only core PMU does not list its CPUs. */
    g_autofree char *only = g_strconcat(sysfs, PMU_FOLDER "cpu", NULL);
    if (strcmp(cpu_type, "cpu") == 0 && g_file_test(only, G_FILE_TEST_IS_DIR))
        return g_intern_string("cpu");
    if (cores.count > 1)
        fail("--cputype: this CPU has no cores of type '%s'; choose one of %s", cpu_type, types);
    fail("--cputype: this CPU has no cores of type '%s'\n"
         "its cores are all alike, so they are counted without the flag; -C chooses among them",
         cpu_type);
}

static bool has_part_on(const struct event_plan *plan, const char *name, const char *core_pmu)
{
    for (const struct event_code *code = plan->codes; code < plan->codes + plan->count; code++)
        if (code->name == name && g_strcmp0(code->pmu, core_pmu) == 0)
            return true;
    return false;
}

/* As in perf, an event that names another PMU stays as it is. */
void stat_plan_keep_core_type(struct event_plan *plan, const char *core_pmu)
{
    g_autofree struct event_plan *whole = g_memdup2(plan, sizeof *plan);
    plan->count = 0;
    for (size_t i = 0; i < whole->count; i++) {
        struct event_code code = whole->codes[i];
        if (g_strcmp0(code.pmu, core_pmu) == 0)
            code.flags |= EVENT_ONE_CORE_TYPE;
        else if (has_part_on(whole, code.name, core_pmu))
            continue;
        plan->codes[plan->count++] = code;
    }
}

/* As perf 6.12 does, for each hardware event whose name does not choose, and does not say :k. */
static void leave_out_guests(struct event_plan *plan)
{
    for (struct event_code *code = plan->codes; code < plan->codes + plan->count; code++)
        if (event_takes_register(code) &&
            !(code->flags & (EVENT_GUESTS_CHOSEN | EVENT_NO_HOST | EVENT_NO_USER)))
            code->flags |= EVENT_NO_GUEST;
}

void stat_plan_adjust(struct event_plan *plan, const struct stat_flags *flags)
{
    leave_out_guests(plan);
    if (flags->cpu_type)
        stat_plan_keep_core_type(plan, stat_plan_core_pmu(flags->cpu_type, "/sys"));
    if (!flags->all_user && !flags->all_kernel)
        return;
    for (struct event_code *code = plan->codes; code < plan->codes + plan->count; code++) {
        code->flags &= (uint16_t) ~(EVENT_NO_USER | EVENT_NO_KERNEL);
        code->flags |= EVENT_LEVELS_CHOSEN | (flags->all_user ? EVENT_NO_KERNEL : EVENT_NO_USER);
    }
}

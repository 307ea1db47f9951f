/* What `run` and `env` add when sampling is on. */
#include "collect/outside/tree_sampler.h"
#include "collect/run_hook.h"
#include "collect/setup.h"
#include "core/events/sample_event.h"
#include "profile/profile.h"
#include "support/messages.h"
#include "symbols/sample_lines.h"

#define INTEL_COLLECTOR "libpretally-intel.so"

static void check_event(const struct setup *setup)
{
    if (!sampling_is_on(&setup->settings))
        return;
    g_autofree char *memory = g_malloc(SETTINGS_ARENA_SIZE);
    g_autofree struct event_plan *plan = g_new(struct event_plan, 1);
    struct settings settings = setup->settings;
    settings.arena = &(struct arena){memory, memory + SETTINGS_ARENA_SIZE};
    TEXT_ON_STACK(why, 1024);
    if (!sample_event_resolve(plan, &settings, &why))
        fail("%s\n`pretally list` shows the events", why.data);
}

static void add_unless_given(const struct setup *setup, GPtrArray *variables, const char *name,
                             const char *value)
{
    if (value && !g_environ_getenv(setup->environment, name))
        g_ptr_array_add(variables, g_strconcat(name, "=", value, NULL));
}

static void add_variables(const struct setup *setup, GPtrArray *variables)
{
    if (!sampling_is_on(&setup->settings))
        return;
    g_autofree char *collector =
        setup_find_file("lib/pretally/" INTEL_COLLECTOR, "jit/" INTEL_COLLECTOR);
    add_unless_given(setup, variables, "INTEL_JIT_PROFILER64", collector);
    add_unless_given(setup, variables, "INTEL_JIT_BACKWARD_COMPATIBILITY", "1");
}

static struct watcher *new_watcher(const struct setup *setup)
{
    return sampling_is_on(&setup->settings) ? tree_sampler_new(setup) : NULL;
}

/* The summary speaks of samples only if it is grouped by them. */
static void warn_if_unsampled(const struct dataset *dataset)
{
    struct sampling best = sampling_at_best(dataset);
    static bool is_said;
    if (best.why && !is_said)
        notice("no samples on %s: %s\n" SAMPLING_REMEDY, best.event, best.why);
    is_said |= best.why != NULL;
}

static void add_names(const struct setup *setup, char *const *command, FILE *output)
{
    (void)command;
    const char *const paths[] = {settings_get(&setup->settings, SETTING_DIR), NULL};
    g_autoptr(Dataset) dataset =
        sampling_is_on(&setup->settings) ? names_read(paths, setup->handoff.run) : NULL;
    if (!dataset)
        return;
    warn_if_unsampled(dataset);
    names_store(dataset, output);
}

static const struct run_hook sampling_hook = {.check = check_event,
                                              .add_variables = add_variables,
                                              .new_watcher = new_watcher,
                                              .add_lines = add_names};
REGISTER(run_hook, sampling_hook);

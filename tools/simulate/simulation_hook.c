/* What --simulate changes in a run. */
#include "collect/run_hook.h"
#include "core/base/files.h"
#include "core/events/sample_event.h"
#include "simulate/events.h"
#include "simulate/simulation_watcher.h"
#include "simulate/transcript.h"
#include "simulate/valgrind.h"
#include "support/messages.h"

static void refuse_impossible(const struct settings *settings)
{
    if (strcmp(settings_get(settings, SETTING_SPLIT), "none") != 0)
        fail("--simulate cannot keep counts apart for each CPU or thread\nleave out --split");
    if (settings_number(settings, SETTING_INTERVAL))
        fail("--simulate has no intervals, since its times are not the program's\nleave out -I");
}

/* Unlike real samples, these cost little, so they are on unless they were turned off. */
static void choose_division(struct setup *setup)
{
    const struct settings *settings = &setup->settings;
    struct simulation *simulation = &setup->simulation;
    const char *asked = settings->values[SETTING_SAMPLE] ? sample_event_chosen(settings) : "on";
    simulation->divided = SIMULATED_EVENT_COUNT;
    if (strcmp(asked, "off") == 0)
        return;
    uint64_t events =
        simulated_events_choose(strcmp(asked, "on") ? asked : "instructions", settings);
    if (events & (events - 1))
        fail("cannot sample on '%s': it is several events; name one", asked);
    setup->handoff.simulated |= events;
    simulation->divided = (enum simulated_event)g_bit_nth_lsf(events, -1);
    simulation->has_stacks = settings_on(settings, SETTING_STACKS);
}

static void adapt(struct setup *setup)
{
    struct settings *settings = &setup->settings;
    const char *events = settings->values[SETTING_EVENTS];
    if (!setup->simulation.is_on) {
        if (events && strstr(events, SIMULATED_SUFFIX))
            fail("events that end in " SIMULATED_SUFFIX " are simulated\nuse run --simulate");
        return;
    }
    refuse_impossible(settings);
    setup->handoff.simulated =
        1U << SIMULATED_INSTRUCTIONS | (events ? simulated_events_choose(events, settings) : 0);
    choose_division(setup);
    setup->simulation.version = valgrind_require()->version;
    settings->values[SETTING_EVENTS] = settings->values[SETTING_SAMPLE] = NULL;
    settings->values[SETTING_STACKS] = NULL;
    /* Valgrind follows a child whose environment was cleared, so the shim has to as well. */
    settings->values[SETTING_FOLLOW] = "on";
}

static void add_variables(const struct setup *setup, GPtrArray *variables)
{
    static const char *const seeds[] = {"PYTHONHASHSEED", "PERL_HASH_SEED"};
    if (!setup->simulation.is_on)
        return;
    /* The signals with which Go preempts its code make Callgrind abort. The last value holds. */
    const char *given = g_environ_getenv(setup->environment, "GODEBUG");
    g_ptr_array_add(variables,
                    g_strconcat("GODEBUG=asyncpreemptoff=1", given ? "," : NULL, given, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++)
        if (!g_environ_getenv(setup->environment, seeds[i]))
            g_ptr_array_add(variables, g_strconcat(seeds[i], "=0", NULL));
}

static struct watcher *new_watcher(const struct setup *setup)
{
    return setup->simulation.is_on ? simulation_watcher_new(setup) : NULL;
}

static char **wrap_command(const struct setup *setup, const char *path, char *const *command)
{
    if (!setup->simulation.is_on ||
        !settings_admit(&setup->settings, path_base_name(path), setup->environment))
        return NULL;
    TEXT_ON_STACK(launcher, 2 * SETTING_LONGEST_VALUE);
    simulation_add_workspace(&launcher, &setup->handoff, &setup->settings);
    text_add(&launcher, SIMULATION_LAUNCHER);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const char *head[] = {launcher.data, SIMULATION_FIRST_OPTION, "--", path};
    for (size_t i = 0; i < G_N_ELEMENTS(head); i++)
        g_strv_builder_add(words, head[i]);
    for (char *const *argument = command + 1; *argument; argument++)
        g_strv_builder_add(words, *argument);
    return g_strv_builder_end(words);
}

static const struct run_hook simulation_hook = {.adapt = adapt,
                                                .add_variables = add_variables,
                                                .new_watcher = new_watcher,
                                                .wrap_command = wrap_command};
REGISTER(run_hook, simulation_hook);

#include "core/events/sample_event.h"

#include "core/events/events.h"

#include <string.h>

const char *sample_event_chosen(const struct settings *settings)
{
    const char *name = settings_get(settings, SETTING_SAMPLE);
    return strcmp(name, "off") == 0 && settings_on(settings, SETTING_STACKS) ? "on" : name;
}

bool sampling_is_on(const struct settings *settings)
{
    return strcmp(sample_event_chosen(settings), "off") != 0;
}

bool sample_event_resolve(struct event_plan *plan, const struct settings *settings,
                          struct text *why)
{
    const char *name = sample_event_chosen(settings);
    bool is_default = strcmp(name, "on") == 0;
    struct event_sources sources = {settings->arena, settings_get(settings, SETTING_PRESETS),
                                    "/sys"};
    size_t length = why->length;
    text_add(why, "cannot sample on ");
    if (!events_resolve(plan, is_default ? "cycles,cpu-clock" : name, &sources, why))
        return false;
    if (!is_default && plan->codes[plan->count - 1].name != plan->codes[0].name) {
        text_add_all(why, "'", name, "': it is several events; name one, such as ",
                     plan->codes[0].name);
        return false;
    }
    text_truncate(why, length);
    return true;
}

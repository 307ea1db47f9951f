#include "compare/request.h"

#include "compare/causes/causes.h"
#include "compare/causes/contents.h"
#include "core/events/events.h"
#include "support/messages.h"

enum { KEYS, EVENTS, THRESHOLD, FORMAT, TOP, ALL, CONFIG };
G_STATIC_ASSERT(CONFIG < (int)COMPARE_FIRST_FREE_TAG);

const struct option_spec compare_options[] = {
    {"by", 0, "KEY,...", "match rows by these keys: test if BASE has tests, or else exe", KEYS},
    {"events", 'e', "EVENTS",
     "judge these events or usage fields; by default the steadiest\n"
     "that both sides have, the times, and those with a threshold",
     EVENTS},
    {"threshold", 0, "N%",
     "the rise that is allowed (2%, and more for the default times);\n"
     "EVENT=N% sets it for one event",
     THRESHOLD},
    {"format", 0, "FORMAT", "text (the default), json, markdown, html", FORMAT},
    {"top", 0, "N", "show only the N worst changes", TOP},
    {"all", 0, NULL, "in text, also list the rows that did not change", ALL},
    {"config", 'c', "FILE", "take [thresholds] from this config", CONFIG},
    {0},
};

void compare_request_clear(struct compare_request *request)
{
    g_free(request->keys);
    g_free(request->events);
    if (request->thresholds)
        g_string_free(request->thresholds, TRUE);
}

static void add_thresholds(GString *lines, const char *list)
{
    struct span rest = span_of(list);
    do {
        struct span item = events_take_item(&rest);
        g_autofree char *text = g_strndup(item.start, item.length);
        char *equals = strrchr(text, '=');
        g_autoptr(GError) error = NULL;
        if (equals)
            *equals = '\0';
        /* "2,5%" is one number, written with a decimal comma. */
        const char *amount = equals ? equals + 1 : strchr(list, '=') ? text : list;
        if (!threshold_parse(amount, &(double){0}, &error))
            fail("--threshold: %s", error->message);
        g_string_append_printf(lines, "%s=%s\n", equals ? g_strstrip(text) : "default", amount);
    } while (rest.length > 0);
}

void compare_take_option(const struct option_spec *option, const char *value, void *request)
{
    struct compare_request *asked = request;
    switch (option->tag) {
    case KEYS:
    case EVENTS:
        option_append(option->tag == KEYS ? &asked->keys : &asked->events, value);
        break;
    case THRESHOLD:
        asked->thresholds = asked->thresholds ? asked->thresholds : g_string_new(NULL);
        add_thresholds(asked->thresholds, value);
        break;
    case FORMAT:
        asked->format = value;
        break;
    case TOP:
        asked->top = option_number(option, value, 1, UINT32_MAX);
        break;
    case ALL:
        asked->lists_all = true;
        break;
    default:
        asked->config = value;
    }
}

static struct gate_choices gate_choices_of(const struct compare_request *request)
{
    return (struct gate_choices){request->events,
                                 request->thresholds ? request->thresholds->str : NULL,
                                 request->config_thresholds};
}

gboolean compare_request_check(struct compare_request *request, const struct settings *settings,
                               GError **error)
{
    request->config_thresholds = settings_get(settings, SETTING_THRESHOLDS);
    struct gate_choices choices = gate_choices_of(request);
    return sides_check_keys(request->keys, error) && gates_check_choices(&choices, error);
}

struct comparison *compare_paths(const struct compare_request *request, const char *base,
                                 const char *new, GError **error)
{
    g_autoptr(Sides) sides =
        sides_read(base, new, request->keys, request->skips_causes ? 0 : NEEDS_SAMPLES, error);
    if (!sides)
        return NULL;
    struct comparison_choices choices = {
        gate_choices_of(request),
        request->top,
        request->lists_all,
        sides->base.phases,
        sides->new.phases,
        sides->base.had_early_thread && !sides->new.had_early_thread,
        sides->base.idle_runner ? sides->base.idle_runner : sides->new.idle_runner};
    g_autoptr(Comparison) comparison =
        comparison_build(sides->base.report, sides->new.report, &choices, error);
    if (!comparison)
        return NULL;
    if (!request->skips_causes &&
        (!causes_find(comparison, sides, error) ||
         (request->wants_contents && !contents_find(comparison, sides, error))))
        return NULL;
    comparison->own_sides = g_steal_pointer(&sides);
    return g_steal_pointer(&comparison);
}

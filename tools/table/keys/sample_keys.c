/* The keys `symbol`, `line` and `module`, which only samples have. */
#include "profile/place_names.h"
#include "support/messages.h"
#include "table/keys.h"
#include "table/sample_reader.h"

static gboolean require_samples(struct key_use *use, GError **error)
{
    g_autofree char *option = g_strconcat("--by ", use->key->name, NULL);
    return samples_require(use->dataset, option, error);
}

static void set_values(const struct key_use *use, const struct code_place *place, const char *name,
                       struct key_value *values)
{
    values[0] = value_of_text(place_name(place, name, use->dataset->pool));
    values[1] = value_of_text(place->module);
    values[2] = value_of_text(place->event);
}

static void find_symbol(const struct key_use *use, const struct slice *slice,
                        struct key_value *values)
{
    set_values(use, slice->place, slice->place->symbol, values);
}

static gboolean check_line_argument(const char *argument, GError **error)
{
    return g_ascii_strcasecmp(argument, "outer") == 0 ||
           refuse(error, "the key 'line' takes only the value 'outer', and not '%s'", argument);
}

static gboolean require_lines(struct key_use *use, GError **error)
{
    const char *event = use->argument ? sampling_at_best(use->dataset).event : NULL;
    if (event && event_is_simulated(event))
        return refuse(error, NO_OUTER_LINES);
    return require_samples(use, error);
}

static void find_line(const struct key_use *use, const struct slice *slice,
                      struct key_value *values)
{
    g_autofree char *line =
        use->argument ? place_outer_line(slice->place) : place_line(slice->place);
    set_values(use, slice->place, line, values);
}

#define SAMPLE_KEY(name, ...)                                                        \
    static const struct key name##_key = {#name,                                     \
                                          {{#name, .null_text = "(unknown)"},        \
                                           {"module", FIELD_IF_VARIED, "(unknown)"}, \
                                           {"event", .shown = FIELD_IF_VARIED}},     \
                                          .needs = NEEDS_SAMPLES,                    \
                                          .find = find_##name,                       \
                                          __VA_ARGS__};                              \
    REGISTER(key, name##_key)

SAMPLE_KEY(symbol, .prepare = require_samples);
SAMPLE_KEY(line, .prepare = require_lines, .takes_argument = true,
           .check_argument = check_line_argument);

static void find_module(const struct key_use *use, const struct slice *slice,
                        struct key_value *values)
{
    const struct code_place *place = slice->place;
    values[0] = value_of_text(place_name(place, place->module, use->dataset->pool));
    values[1] = value_of_text(place->event);
}

static const struct key module_key = {
    "module",
    {{"module", .null_text = "(unknown)"}, {"event", .shown = FIELD_IF_VARIED}},
    .needs = NEEDS_SAMPLES,
    .prepare = require_samples,
    .find = find_module};
REGISTER(key, module_key);

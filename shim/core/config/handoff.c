#include "core/config/handoff.h"

#include "core/base/sys.h"

#include <string.h>

/* "v1;run=1f;dir=/out;@dir=9c": numbers are hex, "@" marks the hash of a variable already
 * applied, and "~3b" is an escaped byte. No shell or Dockerfile treats "~" in quotes specially. */
#define VERSION_FIELD "v1"
#define LEFT_OUT_FIELD "left_out"

static const struct {
    char name[16];
    size_t offset;
} numbers[] = {
    {"run", offsetof(struct handoff, run)},
    {"repeat", offsetof(struct handoff, repeat)},
    {"epoch", offsetof(struct handoff, epoch_us)},
    {"id", offsetof(struct handoff, id)},
    {"parent", offsetof(struct handoff, parent)},
    {"pid", offsetof(struct handoff, pid)},
    {"next", offsetof(struct handoff, next_program)},
    {"outside", offsetof(struct handoff, counted_outside)},
    {"inode", offsetof(struct handoff, inode)},
    {"machine", offsetof(struct handoff, machine)},
    {"topology", offsetof(struct handoff, topology)},
    {"sandboxed", offsetof(struct handoff, sandboxed)},
    {"sampler", offsetof(struct handoff, sampler)},
    {"paced", offsetof(struct handoff, paced)},
    {"simulated", offsetof(struct handoff, simulated)},
};

static void put_number(struct text *text, const char *prefix, const char *name, uint64_t number)
{
    if (number == 0)
        return;
    text_add_all(text, ";", prefix, name, "=");
    text_add_hex(text, number, 1);
}

static void put_string(struct text *text, const char *name, const char *value)
{
    if (!value)
        return;
    text_add_all(text, ";", name, "=");
    while (*value) {
        size_t plain = 0;
        while (value[plain] >= ' ' && value[plain] < '~' && value[plain] != ';')
            plain++;
        text_add_bytes(text, value, plain);
        value += plain;
        if (*value) {
            text_add_char(text, '~');
            text_add_hex(text, (unsigned char)*value++, 2);
        }
    }
}

void handoff_encode(struct text *text, const struct handoff *handoff,
                    const struct settings *settings)
{
    text_add(text, VERSION_FIELD);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_number(text, "", numbers[i].name,
                   *(const uint64_t *)((const char *)handoff + numbers[i].offset));
    put_string(text, "cpu", handoff->cpu_model);
    put_string(text, "record", handoff->record);
    put_string(text, "plan", handoff->plan);
    put_number(text, "@", "config", settings->seen_config);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (setting_definitions[i].tool_only)
            continue;
        put_string(text, setting_definitions[i].key, settings->values[i]);
        put_number(text, "@", setting_definitions[i].key, settings->seen[i]);
    }
    put_string(text, LEFT_OUT_FIELD, handoff->left_out);
}

char *handoff_optional_end(char *value)
{
    for (; (value = strchr(value, ';')); value++)
        if (span_skip(&(struct span){value, strlen(value)}, ";" LEFT_OUT_FIELD "="))
            return value;
    return NULL;
}

static const char *unescape(struct arena *arena, struct span value)
{
    struct text text = arena_text(arena);
    while (value.length > 0) {
        text_add_span(&text, span_take(&value, '~'));
        uint64_t byte;
        if (value.length >= 2 && span_number((struct span){value.start, 2}, 16, &byte)) {
            text_add_char(&text, (char)byte);
            value = span_from(value, 2);
        }
    }
    return arena_keep(arena, &text);
}

static uint64_t *number_named(struct span name, struct handoff *handoff, struct settings *settings)
{
    if (span_skip(&name, "@")) {
        for (size_t i = 0; i < SETTING_COUNT; i++)
            if (span_is(name, setting_definitions[i].key))
                return &settings->seen[i];
        return span_is(name, "config") ? &settings->seen_config : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (span_is(name, numbers[i].name))
            return (uint64_t *)((char *)handoff + numbers[i].offset);
    return NULL;
}

static const char **string_named(struct span name, struct handoff *handoff,
                                 struct settings *settings)
{
    if (span_is(name, "cpu"))
        return &handoff->cpu_model;
    if (span_is(name, "record"))
        return &handoff->record;
    if (span_is(name, "plan"))
        return &handoff->plan;
    if (span_is(name, LEFT_OUT_FIELD))
        return &handoff->left_out;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (span_is(name, setting_definitions[i].key))
            return &settings->values[i];
    return NULL;
}

static void decode_field(struct span name, struct span value, struct handoff *handoff,
                         struct settings *settings)
{
    struct arena *arena = settings->arena;
    uint64_t *number = number_named(name, handoff, settings);
    const char **string = number ? NULL : string_named(name, handoff, settings);
    if (number)
        span_number(value, 16, number);
    if (string)
        *string = unescape(arena, value);
}

bool handoff_decode(const char *value, struct handoff *handoff, struct settings *settings)
{
    struct span rest = span_of(value);
    if (!span_is(span_take(&rest, ';'), VERSION_FIELD))
        return false;
    while (rest.length > 0) {
        struct span field = span_take(&rest, ';');
        struct span name = span_take(&field, '=');
        decode_field(name, field, handoff, settings);
    }
    settings->inherited = true;
    return true;
}

uint64_t handoff_run_of(const char *value)
{
    struct span rest = span_of(value);
    uint64_t run = 0;
    if (span_skip(&rest, VERSION_FIELD ";run="))
        span_number(span_take(&rest, ';'), 16, &run);
    return run;
}

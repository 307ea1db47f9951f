#include "records/scanning/line_fields.h"

#include "support/json_stream.h"

#include <string.h>

enum place {
    IN_LINE,
    IN_ARGUMENTS,
    IN_VARIABLES,
    IN_USAGE,
    IN_EVENTS,
    IN_COUNTS,
    IN_ITEM,
    IN_LEFT_OUT,
    IN_LEFT_OUT_PROGRAM,
    IN_LEFT_OUT_ARGUMENTS,
    IN_LEFT_OUT_VARIABLES,
    IN_OTHER,
    IN_SAMPLES /* and one more for each of their arrays */
};
enum shape { NUMBER, ID, STRING, FLAG, OBJECT, ARRAY };

struct field {
    char key[sizeof record_usage_names[0]];
    enum shape shape;
    size_t target; /* an offset, or for an object or array the place inside it */
};

/* An element of "events" or "counts". */
struct item {
    const char *event, *status, *why;
    uint64_t value, enabled_ns, running_ns;
    bool one_core_type;
};

struct field_walk {
    struct json_stream *json;
    struct pool *pool;
    unsigned wanted;
    int depth;
    int values; /* at the top of this line */
    enum place places[LINE_DEEPEST_NESTING + 1];
    const struct field *field; /* of the last key; NULL to skip its value */
    struct field usage_keys[USAGE_FIELD_COUNT + 1];
    const struct field *guesses[IN_OTHER][256]; /* what a key that looked like this was before */
    const char *variable;
    struct item item;
    GArray *left_out_arguments, *left_out_variables;
};

#define LINE(member) offsetof(struct line_fields, member)
#define ITEM(member) offsetof(struct item, member)

static const struct field line_keys[] = {
    {"type", STRING, LINE(type)},
    {"id", ID, LINE(id)},
    {"program", NUMBER, LINE(program)},
    {"time_us", NUMBER, LINE(start.time_us)},
    {"usage", OBJECT, IN_USAGE},
    {"reason", STRING, LINE(reason)},
    {"counts", ARRAY, IN_COUNTS},
    {"status", NUMBER, LINE(code)},
    {"version", NUMBER, LINE(version)},
    {"parent", ID, LINE(parent)},
    {"run", ID, LINE(run)},
    {"repeat", NUMBER, LINE(repeat)},
    {"pid", NUMBER, LINE(pid)},
    {"ppid", NUMBER, LINE(ppid)},
    {"origin", STRING, LINE(traits.origin)},
    {"exe", STRING, LINE(start.exe)},
    {"path", STRING, LINE(traits.path)},
    {"cwd", STRING, LINE(start.cwd)},
    {"args", ARRAY, IN_ARGUMENTS},
    {"host", STRING, LINE(start.host)},
    {"cpu_model", STRING, LINE(traits.cpu_model)},
    {"vars", OBJECT, IN_VARIABLES},
    {"date_us", NUMBER, LINE(start.date_us)},
    {"events", ARRAY, IN_EVENTS},
    {"label", STRING, LINE(traits.label)},
    {"test", STRING, LINE(start.test)},
    {"test_variables", STRING, LINE(traits.test_variables)},
    {"split", STRING, LINE(traits.split)},
    {"problem", STRING, LINE(traits.problem)},
    {"interval_ms", NUMBER, LINE(interval_ms)},
    {"epoch_us", NUMBER, LINE(traits.epoch_us)},
    {"first_thread_only", FLAG, LINE(start.first_thread_only)},
    {"source_file", STRING, LINE(traits.source_file)},
    {"more_source_files", NUMBER, LINE(traits.more_source_files)},
    {"output_file", STRING, LINE(traits.output_file)},
    {"signal", NUMBER, LINE(code)},
    {"errno", NUMBER, LINE(code)},
    {"target", STRING, LINE(name)},
    {"excluded", FLAG, LINE(excluded)},
    {"elsewhere", FLAG, LINE(elsewhere)},
    {"born_us", NUMBER, LINE(born_us)},
    {"cpu", NUMBER, LINE(cpu)},
    {"tid", NUMBER, LINE(tid)},
    {"thread", STRING, LINE(name)},
    {"lost", NUMBER, LINE(lost)},
    {"throttled", NUMBER, LINE(throttled)},
    {"after_us", ARRAY, IN_SAMPLES + ARRAY_AFTER_US},
    {"addresses", ARRAY, IN_SAMPLES + ARRAY_ADDRESSES},
    {"tids", ARRAY, IN_SAMPLES + ARRAY_TIDS},
    {"periods", ARRAY, IN_SAMPLES + ARRAY_PERIODS},
    {"in_kernel", ARRAY, IN_SAMPLES + ARRAY_IN_KERNEL},
    {"stacks", ARRAY, IN_SAMPLES + ARRAY_STACKS},
    {"callers", ARRAY, IN_SAMPLES + ARRAY_CALLERS},
    {"first", NUMBER, LINE(first)},
    {"left_out", ARRAY, IN_LEFT_OUT},
    {.key = ""},
};

static const struct field left_out_keys[] = {
    {"exe", STRING, LINE(left_out.exe)},
    {"cwd", STRING, LINE(left_out.cwd)},
    {"args", ARRAY, IN_LEFT_OUT_ARGUMENTS},
    {"vars", OBJECT, IN_LEFT_OUT_VARIABLES},
    {.key = ""},
};

static const struct field item_keys[] = {
    {"event", STRING, ITEM(event)},
    {"value", NUMBER, ITEM(value)},
    {"enabled_ns", NUMBER, ITEM(enabled_ns)},
    {"running_ns", NUMBER, ITEM(running_ns)},
    {"status", STRING, ITEM(status)},
    {"why", STRING, ITEM(why)},
    {"one_core_type", FLAG, ITEM(one_core_type)},
    {.key = ""},
};

static enum place place_of(const struct field_reader *reader)
{
    return reader->walk->places[reader->walk->depth];
}

static bool key_is(const struct field *field, const unsigned char *key, size_t length)
{
    return field->key[length] == '\0' && memcmp(field->key, key, length) == 0;
}

static const struct field *find_field(struct field_walk *walk, enum place place,
                                      const unsigned char *key, size_t length)
{
    const struct field *field = place == IN_LINE               ? line_keys
                                : place == IN_ITEM             ? item_keys
                                : place == IN_USAGE            ? walk->usage_keys
                                : place == IN_LEFT_OUT_PROGRAM ? left_out_keys
                                                               : NULL;
    if (!field || length == 0 || length >= sizeof field->key || key[length - 1] == '\0')
        return NULL;
    const struct field **guess =
        &walk->guesses[place][(uint8_t)(key[0] * 5U + key[length / 2] * 3U + length * 37)];
    if (*guess && key_is(*guess, key, length))
        return *guess;
    for (; field->key[0]; field++)
        if (key_is(field, key, length))
            return *guess = field;
    return NULL;
}

static const char *keep_string(struct field_walk *walk, const unsigned char *text, size_t length,
                               bool interned)
{
    g_autofree char *mended = NULL;
    /* JSON can spell a NUL or half a surrogate pair; a C string in UTF-8 cannot. */
    if (!g_utf8_validate_len((const char *)text, length, NULL)) {
        mended = g_utf8_make_valid((const char *)text, (gssize)length);
        text = (const unsigned char *)mended;
        length = strlen(mended);
    }
    return interned ? pool_intern(walk->pool, text, length) : pool_copy(walk->pool, text, length);
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    struct field_reader *reader = context;
    struct field_walk *walk = reader->walk;
    enum place place = place_of(reader);
    walk->field = find_field(walk, place, key, length);
    if (place == IN_VARIABLES || place == IN_LEFT_OUT_VARIABLES)
        walk->variable = keep_string(walk, key, length, true);
    return 1;
}

/* The field that the value is for, if it has this shape. */
static const struct field *take_field(struct field_reader *reader, enum shape shape)
{
    const struct field *field = g_steal_pointer(&reader->walk->field);
    if (!field || field->shape == shape || (field->shape == ID && shape == STRING))
        return field;
    reader->fields.misshapen = true;
    return NULL;
}

static void *target_of(struct field_reader *reader, const struct field *field)
{
    return (place_of(reader) == IN_ITEM ? (char *)&reader->walk->item : (char *)&reader->fields) +
           field->target;
}

static int on_null(void *context)
{
    ((struct field_reader *)context)->walk->field = NULL;
    return 1;
}

static int on_boolean(void *context, int value)
{
    const struct field *field = take_field(context, FLAG);
    if (field)
        *(bool *)target_of(context, field) = value;
    return 1;
}

/* Most of a record is numbers, and span_number() takes several times as long. */
static bool read_count(const char *digits, size_t length, uint64_t *count)
{
    uint64_t number = 0;
    bool fits = length > 0 && length < sizeof "18446744073709551615" - 1;
    for (size_t i = 0; i < length; i++) {
        unsigned digit = (unsigned)digits[i] - '0';
        fits &= digit < 10;
        number = number * 10 + digit;
    }
    if (!fits || number > INT64_MAX)
        return false;
    *count = number;
    return true;
}

static int take_sample_element(struct field_reader *reader, const char *digits, size_t length)
{
    if (!(reader->walk->wanted & PARSE_SAMPLES))
        return 1;
    size_t array = place_of(reader) - IN_SAMPLES;
    uint64_t number = 0;
    reader->fields.misshapen |= array == ARRAY_ADDRESSES
                                    ? !span_number((struct span){digits, length}, 16, &number)
                                    : !read_count(digits, length, &number);
    g_array_append_val(reader->samples[array], number);
    return 1;
}

static int on_number(void *context, const char *digits, size_t length)
{
    struct field_reader *reader = context;
    if (place_of(reader) >= IN_SAMPLES)
        return take_sample_element(reader, digits, length);
    const struct field *field = take_field(reader, NUMBER);
    if (field && !read_count(digits, length, target_of(reader, field)))
        reader->fields.misshapen = true;
    return 1;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct field_reader *reader = context;
    struct field_walk *walk = reader->walk;
    if (place_of(reader) >= IN_SAMPLES)
        return take_sample_element(reader, (const char *)text, length);
    if (place_of(reader) == IN_ARGUMENTS && walk->wanted & PARSE_ARGUMENTS) {
        const char *argument = keep_string(walk, text, length, reader->fields.repeat > 0);
        g_array_append_val(reader->arguments, argument);
    } else if (place_of(reader) == IN_LEFT_OUT_ARGUMENTS && walk->wanted & PARSE_ARGUMENTS) {
        const char *argument = keep_string(walk, text, length, true);
        g_array_append_val(walk->left_out_arguments, argument);
    } else if (place_of(reader) == IN_VARIABLES || place_of(reader) == IN_LEFT_OUT_VARIABLES) {
        struct variable variable = {walk->variable, keep_string(walk, text, length, true)};
        g_array_append_val(place_of(reader) == IN_VARIABLES ? reader->variables
                                                            : walk->left_out_variables,
                           variable);
    }
    const struct field *field = take_field(reader, STRING);
    if (field && field->shape == ID)
        reader->fields.misshapen |=
            !span_number((struct span){(const char *)text, length}, 16, target_of(reader, field));
    else if (field)
        *(const char **)target_of(reader, field) = keep_string(walk, text, length, true);
    return 1;
}

static int enter(struct field_reader *reader, enum shape shape)
{
    struct field_walk *walk = reader->walk;
    enum place outer = place_of(reader);
    const struct field *field = take_field(reader, shape);
    enum place inner = field ? (enum place)field->target : IN_OTHER;
    if (walk->depth == 0) {
        inner = IN_LINE;
        walk->values++;
    } else if (shape == OBJECT && (outer == IN_EVENTS || outer == IN_COUNTS)) {
        inner = IN_ITEM;
        walk->item = (struct item){.value = RECORD_UNKNOWN};
    } else if (shape == OBJECT && outer == IN_LEFT_OUT) {
        inner = IN_LEFT_OUT_PROGRAM;
        reader->fields.left_out = (struct left_out){0};
        walk->left_out_arguments->len = walk->left_out_variables->len = 0;
    }
    if (walk->depth == LINE_DEEPEST_NESTING)
        return 0;
    walk->places[++walk->depth] = inner;
    reader->fields.has_arguments |= inner == IN_ARGUMENTS;
    reader->fields.has_variables |= inner == IN_VARIABLES;
    reader->fields.has_usage |= inner == IN_USAGE;
    return 1;
}

static void add_event(GArray *events, const struct item *item)
{
    struct event event = {item->event, item->why,
                          item->status ? STATUS_NOT_COUNTED : STATUS_COUNTED, item->one_core_type};
    for (int i = 0; item->status && i < STATUS_COUNT; i++)
        if (strcmp(item->status, record_status_names[i]) == 0)
            event.status = (enum count_status)i;
    g_array_append_val(events, event);
}

static uint64_t add_known(uint64_t left, uint64_t right)
{
    return left == RECORD_UNKNOWN || right == RECORD_UNKNOWN ? RECORD_UNKNOWN
                                                             : MIN(left + right, INT64_MAX);
}

static void add_count(GArray *counts, const struct item *item)
{
    struct count count = {item->event, item->value, item->enabled_ns, item->running_ns};
    struct count *last = counts->len ? &g_array_index(counts, struct count, counts->len - 1) : NULL;
    if (!last || last->event != count.event) {
        g_array_append_val(counts, count);
        return;
    }
    last->value = add_known(last->value, count.value);
    last->running_ns = add_known(last->running_ns, count.running_ns);
    last->enabled_ns = MIN(last->enabled_ns, count.enabled_ns);
}

static void add_left_out(struct field_reader *reader)
{
    const struct field_walk *walk = reader->walk;
    struct left_out program = reader->fields.left_out;
    if (!program.exe || !(walk->wanted & PARSE_ARGUMENTS))
        return;
    program.arguments = pool_intern_list(walk->pool, walk->left_out_arguments);
    program.variables = pool_intern_list(walk->pool, walk->left_out_variables);
    g_array_append_val(reader->left_out, program);
}

static int on_end(void *context)
{
    struct field_reader *reader = context;
    const struct item *item = &reader->walk->item;
    bool was_item = place_of(reader) == IN_ITEM;
    if (place_of(reader) == IN_LEFT_OUT_PROGRAM)
        add_left_out(reader);
    reader->walk->depth--;
    if (was_item && !item->event)
        reader->fields.misshapen = true;
    else if (was_item && place_of(reader) == IN_EVENTS)
        add_event(reader->events, item);
    else if (was_item)
        add_count(reader->counts, item);
    return 1;
}

static int on_object(void *context)
{
    return enter(context, OBJECT);
}

static int on_array(void *context)
{
    return enter(context, ARRAY);
}

/* One parser serves line after line, until one of them leaves it in the middle of a value. */
static void restart(struct field_reader *reader)
{
    static const struct json_handlers handlers = {.null = on_null,
                                                  .boolean = on_boolean,
                                                  .number = on_number,
                                                  .string = on_string,
                                                  .key = on_key,
                                                  .begin_object = on_object,
                                                  .end_object = on_end,
                                                  .begin_array = on_array,
                                                  .end_array = on_end};
    struct field_walk *walk = reader->walk;
    g_clear_pointer(&walk->json, json_stream_free);
    walk->json = json_stream_new(&handlers, reader);
    walk->depth = 0;
    walk->places[0] = IN_OTHER;
    walk->field = NULL;
}

void field_reader_init(struct field_reader *reader, struct pool *pool, unsigned wanted)
{
    reader->arguments = g_array_new(FALSE, FALSE, sizeof(const char *));
    reader->left_out = g_array_new(FALSE, FALSE, sizeof(struct left_out));
    reader->variables = g_array_new(FALSE, FALSE, sizeof(struct variable));
    reader->events = g_array_new(FALSE, FALSE, sizeof(struct event));
    reader->counts = g_array_new(FALSE, FALSE, sizeof(struct count));
    for (size_t i = 0; i < SAMPLE_ARRAY_COUNT; i++)
        reader->samples[i] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    reader->walk = g_new0(struct field_walk, 1);
    reader->walk->left_out_arguments = g_array_new(FALSE, FALSE, sizeof(const char *));
    reader->walk->left_out_variables = g_array_new(FALSE, FALSE, sizeof(struct variable));
    reader->walk->pool = pool;
    reader->walk->wanted = wanted;
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++) {
        struct field *field = &reader->walk->usage_keys[i];
        *field = (struct field){.shape = NUMBER, LINE(usage) + i * sizeof(uint64_t)};
        memcpy(field->key, record_usage_names[i], sizeof field->key);
    }
    restart(reader);
}

void field_reader_clear(struct field_reader *reader)
{
    g_array_unref(reader->arguments);
    g_array_unref(reader->left_out);
    g_array_unref(reader->variables);
    g_array_unref(reader->events);
    g_array_unref(reader->counts);
    for (size_t i = 0; i < SAMPLE_ARRAY_COUNT; i++)
        g_array_unref(reader->samples[i]);
    json_stream_free(reader->walk->json);
    g_array_unref(reader->walk->left_out_arguments);
    g_array_unref(reader->walk->left_out_variables);
    g_free(reader->walk);
}

const char *field_reader_read(struct field_reader *reader, struct span line)
{
    struct field_walk *walk = reader->walk;
    reader->fields =
        (struct line_fields){.cpu = RECORD_UNKNOWN, .tid = RECORD_UNKNOWN, .code = RECORD_UNKNOWN};
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        reader->fields.usage.fields[i] = RECORD_UNKNOWN;
    reader->arguments->len = reader->variables->len = reader->events->len = reader->counts->len = 0;
    reader->left_out->len = 0;
    for (size_t i = 0; i < SAMPLE_ARRAY_COUNT; i++)
        reader->samples[i]->len = 0;
    walk->values = 0;
    if (line.length == 0 || line.start[0] != '{')
        return "is not a JSON object";

    enum json_progress progress = json_stream_feed(walk->json, line.start, line.length);
    bool closed = walk->depth == 0;
    if (progress == JSON_VALID_SO_FAR && closed && walk->values == 1 &&
        line.start[line.length - 1] == '}' && json_stream_is_whole(walk->json))
        return NULL;
    restart(reader);
    if (progress == JSON_STOPPED)
        return "is nested more than 64 deep";
    return progress == JSON_VALID_SO_FAR && !closed ? "is cut short" : "is not valid JSON";
}

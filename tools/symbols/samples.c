#include "symbols/samples.h"

#include "core/record/sample_record.h"
#include "support/json_stream.h"

#include <string.h>

enum field {
    PROGRAM,
    CPU,
    TIME_US,
    LOST,
    THROTTLED,
    AFTER_US,
    ADDRESSES,
    TIDS,
    PERIODS,
    IN_KERNEL,
    FIELD_COUNT
};

/* Each field is a list of numbers; those before AFTER_US have one. */
struct samples_line {
    GArray *fields[FIELD_COUNT];
    enum field current;
    int depth;
    bool is_damaged;
};

static int enter_object(void *context)
{
    ((struct samples_line *)context)->depth++;
    return TRUE;
}

static int leave_object(void *context)
{
    ((struct samples_line *)context)->depth--;
    return TRUE;
}

static int take_key(void *context, const unsigned char *key, size_t length)
{
    static const char *const names[FIELD_COUNT] = {"program",   "cpu",      "time_us",   "lost",
                                                   "throttled", "after_us", "addresses", "tids",
                                                   "periods",   "in_kernel"};
    struct samples_line *line = context;
    line->current = line->depth == 1 ? 0 : FIELD_COUNT;
    while (line->current < FIELD_COUNT &&
           !span_is((struct span){(const char *)key, length}, names[line->current]))
        line->current++;
    return TRUE;
}

static int take_number(void *context, const char *digits, size_t length)
{
    struct samples_line *line = context;
    uint64_t number = 0;
    if (line->current == FIELD_COUNT)
        return TRUE;
    line->is_damaged |=
        !span_number((struct span){digits, length}, line->current == ADDRESSES ? 16 : 10, &number);
    g_array_append_val(line->fields[line->current], number);
    return TRUE;
}

static int take_string(void *context, const unsigned char *text, size_t length)
{
    return take_number(context, (const char *)text, length);
}

static void parse(struct samples_line *line, const char *text)
{
    static const struct json_handlers handlers = {.number = take_number,
                                                  .string = take_string,
                                                  .key = take_key,
                                                  .begin_object = enter_object,
                                                  .end_object = leave_object};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        g_array_set_size(line->fields[i], 0);
    line->current = FIELD_COUNT;
    line->depth = 0;
    line->is_damaged = false;
    struct json_stream *stream = json_stream_new(&handlers, line);
    enum json_progress progress = json_stream_feed(stream, text, strlen(text));
    json_stream_free(stream);
    for (enum field field = AFTER_US; field <= PERIODS; field++)
        line->is_damaged |= line->fields[field]->len != line->fields[ADDRESSES]->len;
    line->is_damaged |= progress != JSON_VALID_SO_FAR;
}

static uint64_t cell(const struct samples_line *line, enum field field, size_t index)
{
    const GArray *numbers = line->fields[field];
    return index < numbers->len ? g_array_index(numbers, uint64_t, index) : 0;
}

static void add_samples(GArray *samples, const struct samples_line *line)
{
    guint first = samples->len, count = line->fields[ADDRESSES]->len;
    struct sample sample = {cell(line, TIME_US, 0),
                            .cpu = (int16_t)MIN(cell(line, CPU, 0), INT16_MAX)};
    for (size_t i = 0; i < count; i++) {
        sample.time_us += cell(line, AFTER_US, i);
        sample.address = cell(line, ADDRESSES, i);
        sample.tid = (int)MIN(cell(line, TIDS, i), INT32_MAX);
        sample.weight = cell(line, PERIODS, i);
        g_array_append_val(samples, sample);
    }
    for (size_t i = 0; i < line->fields[IN_KERNEL]->len; i++)
        if (cell(line, IN_KERNEL, i) < count)
            g_array_index(samples, struct sample, first + cell(line, IN_KERNEL, i)).in_kernel =
                true;
}

static int compare_samples(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct sample *)left)->time_us, ((const struct sample *)right)->time_us);
}

GArray *samples_of(const struct dataset *dataset, const struct program *program,
                   struct sample_losses *losses)
{
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(struct sample));
    struct samples_line line;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        line.fields[i] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (struct line_walk walk = lines_of(dataset, program, LINE_SAMPLES); walk.next != walk.end;
         walk.next++) {
        parse(&line, walk.next->text);
        if (cell(&line, PROGRAM, 0) != program->number)
            continue;
        losses->lost += cell(&line, LOST, 0);
        losses->throttled += cell(&line, THROTTLED, 0);
        losses->unreadable += line.is_damaged;
        if (!line.is_damaged)
            add_samples(samples, &line);
    }
    for (size_t i = 0; i < FIELD_COUNT; i++)
        g_array_unref(line.fields[i]);
    g_array_sort(samples, compare_samples);
    return samples;
}

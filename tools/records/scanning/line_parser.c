#include "records/scanning/line_parser.h"

#include "core/record/sample_record.h"
#include "records/scanning/line_fields.h"

#include <string.h>
#include <xxhash.h>

/* Four times what the shim can write, since each line's events are matched with its start's. */
enum { MOST_EVENTS_IN_LINE = 1024 };

struct line_parser {
    struct field_reader reader;
    struct pool *pool;
    unsigned wanted;
};

struct line_parser *line_parser_new(struct pool *pool, unsigned wanted)
{
    struct line_parser *parser = g_new0(struct line_parser, 1);
    parser->pool = pool;
    parser->wanted = wanted;
    field_reader_init(&parser->reader, pool, wanted);
    return parser;
}

void line_parser_free(struct line_parser *parser)
{
    field_reader_clear(&parser->reader);
    g_free(parser);
}

static int small_number(uint64_t number)
{
    return number == RECORD_UNKNOWN ? -1 : (int)MIN(number, INT32_MAX);
}

/* Every repeat has the same, so those of a repeated run are kept once. */
static const char *const *keep_arguments(struct line_parser *parser)
{
    GArray *arguments = parser->reader.arguments;
    if (parser->reader.fields.repeat > 0)
        return pool_intern_list(parser->pool, arguments);
    return pool_copy(parser->pool, arguments->data, arguments->len * sizeof(const char *));
}

static struct program *make_program(struct line_parser *parser)
{
    const struct field_reader *reader = &parser->reader;
    const struct line_fields *fields = &reader->fields;
    struct program *program = pool_take(parser->pool, sizeof *program);
    *program = fields->start;
    program->id = fields->id;
    program->parent_id = fields->parent;
    program->run = fields->run;
    program->elsewhere = fields->elsewhere;
    program->unrecorded =
        fields->elsewhere || g_strcmp0(fields->traits.origin, ORIGIN_SAMPLED) == 0;
    program->number = (uint32_t)small_number(fields->program);
    program->pid = small_number(fields->pid);
    program->ppid = small_number(fields->ppid);
    struct traits traits = fields->traits;
    traits.repeat = (uint32_t)small_number(fields->repeat);
    traits.interval_ms = (uint32_t)small_number(fields->interval_ms);
    if (reader->left_out->len > 0)
        traits.left_out = pool_intern_list(parser->pool, reader->left_out);
    program->traits = pool_intern(parser->pool, &traits, sizeof traits);
    program->usage = usage_pack(parser->pool, &fields->usage);
    program->variables = pool_intern_list(parser->pool, reader->variables);
    program->events = pool_intern_list(parser->pool, reader->events);
    if (fields->has_arguments && parser->wanted & PARSE_ARGUMENTS)
        program->arguments = keep_arguments(parser);
    return program;
}

static struct reading *make_reading(struct line_parser *parser)
{
    const struct field_reader *reader = &parser->reader;
    const struct line_fields *fields = &reader->fields;
    struct reading *reading = pool_take(parser->pool, sizeof *reading);
    *reading = (struct reading){.id = fields->id,
                                .time_us = fields->start.time_us,
                                .name = fields->name,
                                .program = (uint32_t)small_number(fields->program),
                                .cpu = small_number(fields->cpu),
                                .tid = small_number(fields->tid),
                                .code = (int16_t)MIN(small_number(fields->code), INT16_MAX),
                                .target_excluded = fields->excluded,
                                .target_elsewhere = fields->elsewhere};
    while (reading->reason < REASON_COUNT &&
           strcmp(record_reason_names[reading->reason], fields->reason) != 0)
        reading->reason++;
    reading_set_counts(reading, parser->pool, (const struct count *)reader->counts->data,
                       reader->counts->len);
    if (fields->born_us || fields->start.test) {
        struct thread_details *thread = pool_take(parser->pool, sizeof *thread);
        *thread = (struct thread_details){fields->born_us, fields->start.test};
        reading->thread = thread;
    }
    if (fields->has_variables)
        reading->variables = pool_intern_list(parser->pool, reader->variables);
    if (fields->has_usage)
        reading->usage = usage_pack(parser->pool, &fields->usage);
    return reading;
}

static struct spawn *make_spawn(struct line_parser *parser)
{
    const struct line_fields *fields = &parser->reader.fields;
    struct spawn *spawn = pool_take(parser->pool, sizeof *spawn);
    *spawn = (struct spawn){fields->id,
                            fields->start.time_us,
                            fields->start.exe,
                            fields->start.test,
                            (uint32_t)small_number(fields->program),
                            small_number(fields->pid),
                            fields->elsewhere,
                            fields->code != RECORD_UNKNOWN};
    return spawn;
}

static struct batch batch_of(const struct line_fields *fields, struct span line)
{
    return (struct batch){fields->id, (uint32_t)small_number(fields->program),
                          .hash = XXH3_64bits(line.start, line.length)};
}

static struct packed_samples *make_sample_batch(struct line_parser *parser, struct span line)
{
    const struct line_fields *fields = &parser->reader.fields;
    struct packed_samples *batch = pool_take(parser->pool, sizeof *batch);
    *batch = (struct packed_samples){batch_of(fields, line), fields->start.time_us,
                                     .cpu = CLAMP(small_number(fields->cpu), 0, INT16_MAX)};
    struct sample_losses losses = {
        fields->lost, fields->throttled,
        fields->misshapen || !packed_samples_fill(batch, parser->reader.samples, parser->pool)};
    batch->losses = pool_intern(parser->pool, &losses, sizeof losses);
    return batch;
}

static struct batch *make_frame_batch(struct line_parser *parser, struct span line)
{
    const struct line_fields *fields = &parser->reader.fields;
    struct batch *batch = pool_take(parser->pool, sizeof *batch);
    *batch = batch_of(fields, line);
    if (!fields->misshapen)
        packed_frames_fill(batch, fields->first, parser->reader.samples, parser->pool);
    return batch;
}

static struct packed_names *make_name_batch(struct line_parser *parser, struct span line)
{
    struct packed_names *batch = pool_take(parser->pool, sizeof *batch);
    batch->batch = batch_of(&parser->reader.fields, line);
    packed_names_fill(batch, line, parser->pool);
    return batch;
}

static struct parsed_line with_batch(struct line_parser *parser, struct parsed_line raw,
                                     struct span line)
{
    if (strcmp(raw.type, LINE_SAMPLES) == 0)
        return (struct parsed_line){KIND_SAMPLES, raw.type, raw.id,
                                    make_sample_batch(parser, line)};
    if (strcmp(raw.type, LINE_FRAMES) == 0)
        return (struct parsed_line){KIND_FRAMES, raw.type, raw.id, make_frame_batch(parser, line)};
    if (strcmp(raw.type, LINE_NAMES) == 0)
        return (struct parsed_line){KIND_NAMES, raw.type, raw.id, make_name_batch(parser, line)};
    return raw;
}

static struct parsed_line bad(const char *problem)
{
    return (struct parsed_line){.kind = KIND_BAD, .type = problem};
}

struct parsed_line line_parse(struct line_parser *parser, struct span line)
{
    const struct line_fields *fields = &parser->reader.fields;
    const char *problem = field_reader_read(&parser->reader, line);
    if (problem || !fields->type)
        return bad(problem ? problem : "has no type");
    struct parsed_line parsed = {KIND_RAW, fields->type, fields->id, NULL};
    if (strcmp(fields->type, LINE_START) == 0)
        parsed.kind = KIND_START;
    else if (strcmp(fields->type, LINE_READING) == 0)
        parsed.kind = KIND_READING;
    else if (strcmp(fields->type, LINE_SPAWN) == 0)
        parsed.kind = KIND_SPAWN;
    bool has_our_version = parsed.kind == KIND_START || strcmp(fields->type, LINE_RUN) == 0 ||
                           strcmp(fields->type, LINE_MERGED) == 0;
    if (has_our_version && fields->version > RECORD_VERSION)
        return (struct parsed_line){KIND_NEWER, fields->type, fields->version, NULL};
    if (parsed.kind == KIND_RAW)
        return parser->wanted & PARSE_SAMPLES && parsed.id ? with_batch(parser, parsed, line)
                                                           : parsed;

    if (fields->misshapen)
        return bad("has a value of the wrong kind");
    if (!fields->id || !(parsed.kind == KIND_READING ? fields->reason : fields->start.exe))
        return bad("lacks a key that it needs");
    if (MAX(parser->reader.events->len, parser->reader.counts->len) > MOST_EVENTS_IN_LINE)
        return bad("has more than 1,024 events");
    if (parser->wanted & PARSE_OBJECTS)
        parsed.object = parsed.kind == KIND_START     ? (void *)make_program(parser)
                        : parsed.kind == KIND_READING ? (void *)make_reading(parser)
                                                      : (void *)make_spawn(parser);
    return parsed;
}

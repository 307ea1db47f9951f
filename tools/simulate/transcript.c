#include "simulate/transcript.h"

#include "core/base/files.h"
#include "core/base/json_text.h"
#include "core/record/record_lines.h"
#include "records/json_values.h"
#include "simulate/events.h"
#include "simulate/line_weights.h"
#include "simulate/workspace.h"

#include <inttypes.h>

/* How Callgrind words the causes of a dump. */
#define TRIGGER_OF_SHIM "Client Request: "
#define TRIGGER_OF_END "Program termination"
#define TRIGGER_OF_EXEC "--dump-before=execve"

struct transcript {
    struct transcription *shared;
    uint64_t launch;
    pid_t pid;
    enum {
        WRITER_UNKNOWN,
        WRITER_SHIM,     /* it wrote the start line, and gives each reading as a dump's title */
        WRITER_LAUNCHER, /* it described the start, and there is only a last reading */
        WRITER_NONE,     /* the counts are not the program's own, or some are lost */
    } writer;
    struct line_owner owner;
    uint64_t time_us;                /* of the start, or of the latest reading */
    uint64_t costs[COST_KIND_COUNT]; /* since the start */
    bool is_about_to_exec;           /* the latest dump came just before an execve() */
    json_t *reading;                 /* that the current dump completes, or NULL */
    const char *object;              /* of the latest cost */
    bool object_is_ours;
    struct pool *pool;
    struct line_weights *weights; /* NULL if nothing is divided */
};

struct transcript *transcript_new(struct transcription *shared, uint64_t launch, pid_t pid)
{
    struct transcript *transcript = g_new(struct transcript, 1);
    *transcript = (struct transcript){shared, launch, pid, .pool = pool_new(NULL)};
    return transcript;
}

static void write_line(struct transcript *transcript, json_t *line)
{
    json_object_set_new(line, "id", json_sprintf("%016" PRIx64, transcript->owner.id));
    json_object_set_new(line, "program", json_integer((json_int_t)transcript->owner.program));
    g_autofree char *text = json_dumps(line, JSON_COMPACT);
    text_add_all(record_output_lines(&transcript->shared->output), text, "\n");
}

/* NULL unless the trigger is `prefix` and a line of that type. */
static json_t *line_in(const char *trigger, const char *prefix, const char *type)
{
    json_t *line =
        g_str_has_prefix(trigger, prefix) ? json_loads(trigger + strlen(prefix), 0, NULL) : NULL;
    if (g_strcmp0(json_string_value(json_object_get(line, "type")), type) == 0)
        return line;
    json_decref(line);
    return NULL;
}

static void take_start(struct transcript *transcript, const json_t *start)
{
    struct transcription *shared = transcript->shared;
    transcript->owner = (struct line_owner){hex_in(json_object_get(start, "id")),
                                            number_in(json_object_get(start, "program"))};
    transcript->time_us = number_in(json_object_get(start, "time_us"));
    memset(transcript->costs, 0, sizeof transcript->costs);
    shared->programs++;
    g_clear_pointer(&transcript->weights, line_weights_free);
    if (shared->divided < SIMULATED_EVENT_COUNT)
        transcript->weights =
            line_weights_new(shared, transcript->owner, transcript->pid, transcript->pool);
}

static void make_start_of_fork(json_t *start, const struct transcript *transcript)
{
    json_object_set(start, "parent", json_object_get(start, "id"));
    json_object_set(start, "ppid", json_object_get(start, "pid"));
    g_autoptr(json_t) changes =
        json_pack("{s:o, s:i, s:i, s:s}", "id",
                  json_sprintf("%016" PRIx64, launch_fork_id(transcript->launch, transcript->pid)),
                  "program", 0, "pid", transcript->pid, "origin", "fork");
    json_object_update(start, changes);
}

/* For a first dump that no shim asked for. Where there is a shim, that is a vfork's child, which
 * has a copy of its parent's counts. So has any fork whose parent made no dump before it. */
static void start_without_shim(struct transcript *transcript, bool is_first)
{
    g_auto(GStrv) note = workspace_read_launch(transcript->shared->workspace, transcript->launch);
    g_autoptr(json_t) start = note ? line_in(note[LAUNCHED_START], "", LINE_START) : NULL;
    transcript->writer = WRITER_NONE;
    if (!start)
        return;
    bool is_fork = number_in(json_object_get(start, "pid")) != (uint64_t)transcript->pid;
    if (is_fork)
        make_start_of_fork(start, transcript);
    take_start(transcript, start);
    write_line(transcript, start);
    if (!(is_fork && is_first))
        transcript->writer = WRITER_LAUNCHER;
}

static json_t *reading_without_shim(struct transcript *transcript, const char *trigger)
{
    bool has_all_work = transcript->is_about_to_exec;
    transcript->is_about_to_exec = g_str_has_prefix(trigger, TRIGGER_OF_EXEC);
    if (strcmp(trigger, TRIGGER_OF_END) == 0)
        return json_pack("{s:s, s:s, s:I}", "type", LINE_READING, "reason",
                         record_reason_names[REASON_EXIT], "time_us",
                         (json_int_t)g_get_monotonic_time());
    return has_all_work ? line_in(trigger, TRIGGER_OF_LAUNCHER, LINE_READING) : NULL;
}

static bool begin_dump(const char *trigger, bool is_first, void *context)
{
    struct transcript *transcript = context;
    g_autoptr(json_t) start = line_in(trigger, TRIGGER_OF_SHIM, LINE_START);
    if (start) {
        take_start(transcript, start);
        transcript->writer = WRITER_SHIM;
        return false;
    }
    if (transcript->writer == WRITER_UNKNOWN)
        start_without_shim(transcript, is_first);
    if (transcript->writer == WRITER_LAUNCHER)
        transcript->reading = reading_without_shim(transcript, trigger);
    else if (transcript->writer == WRITER_SHIM)
        transcript->reading = line_in(trigger, TRIGGER_OF_SHIM, LINE_READING);
    /* What follows the shim's last reading is in no count. */
    return transcript->writer == WRITER_LAUNCHER ||
           (transcript->writer == WRITER_SHIM && strcmp(trigger, TRIGGER_OF_END) != 0);
}

static void add_cost(const struct line_cost *cost, void *context)
{
    struct transcript *transcript = context;
    if (cost->object != transcript->object)
        transcript->object_is_ours = object_is_ours(transcript->object = cost->object);
    if (transcript->object_is_ours)
        return;
    for (size_t i = 0; i < COST_KIND_COUNT; i++)
        transcript->costs[i] += cost->costs[i];
    if (transcript->weights)
        line_weights_add(transcript->weights, cost);
}

static void add_call(const struct call_cost *call, void *context)
{
    const struct transcript *transcript = context;
    if (transcript->weights)
        line_weights_add_call(transcript->weights, call);
}

/* A count is scaled by these two times, so they only have to be equal, and not 0. */
static json_t *counts_of(const struct transcript *transcript)
{
    json_t *counts = json_array();
    for (enum simulated_event event = 0; event < SIMULATED_EVENT_COUNT; event++)
        if (transcript->shared->events >> event & 1)
            json_array_append_new(
                counts,
                json_pack("{s:s, s:I, s:i, s:i}", "event", simulated_event_names[event], "value",
                          (json_int_t)simulated_event_count(event, transcript->costs), "enabled_ns",
                          1, "running_ns", 1));
    return counts;
}

static void note_test(struct transcription *shared, const json_t *variables)
{
    shared->has_pytest |= json_object_get(variables, "PYTEST_CURRENT_TEST") != NULL;
    for (const char *const *name = record_test_variables; *name; name++) {
        const char *value = json_string_value(json_object_get(variables, *name));
        if (value) {
            g_free(shared->test);
            shared->test = g_strdup(value);
        }
    }
}

static void write_reading(struct transcript *transcript, json_t *reading)
{
    transcript->time_us =
        MAX(number_in(json_object_get(reading, "time_us")), transcript->time_us + 1);
    json_object_set_new(reading, "time_us", json_integer((json_int_t)transcript->time_us));
    json_object_set_new(reading, "counts", counts_of(transcript));
    json_object_del(reading, "usage");
    note_test(transcript->shared, json_object_get(reading, "vars"));
    write_line(transcript, reading);
}

static void write_damage(struct transcript *transcript, const char *path, const char *problem)
{
    struct text *line = record_output_lines(&transcript->shared->output);
    g_autofree char *name = g_strconcat("Callgrind's dump ", path_base_name(path), NULL);
    text_add(line, "{\"type\":\"" LINE_DAMAGE "\"");
    json_put_string(line, "file", name);
    json_put_string(line, "problem", problem);
    line_end(line);
}

void transcript_add(struct transcript *transcript, FILE *dump, const char *path)
{
    g_autoptr(GError) error = NULL;
    callgrind_file_read(dump, transcript->pool,
                        &(struct dump_visitor){begin_dump, add_cost, add_call, transcript}, &error);
    g_autoptr(json_t) reading = g_steal_pointer(&transcript->reading);
    if (error) {
        write_damage(transcript, path, error->message);
        transcript->writer = WRITER_NONE;
        g_clear_pointer(&transcript->weights, line_weights_free);
        return;
    }
    /* The time alone tells which reading a sample belongs to: the next one. */
    if (transcript->weights)
        line_weights_write(transcript->weights, transcript->time_us + 1);
    if (reading)
        write_reading(transcript, reading);
}

void transcript_free(struct transcript *transcript)
{
    /* One without the shim that was killed before any dump still needs its start, to be a gap. */
    if (transcript->writer == WRITER_UNKNOWN)
        start_without_shim(transcript, true);
    g_clear_pointer(&transcript->weights, line_weights_free);
    pool_free(transcript->pool);
    g_free(transcript);
}

/* Chrome's trace JSON. Each host is a process of the trace, and its threads are lanes: a track for
 * each process would make a build unreadable, and slices on one track must not overlap. */
#include "render/format.h"
#include "render/json.h"
#include "render/trace_lanes.h"
#include "render/words.h"

#include <math.h>

enum { LONGEST_COMMAND = 4096 };

/* The rate of an event on a host changes by `step` at this time. */
struct rate_change {
    int host, event;
    uint64_t time_us;
    double step;
};

struct tracer {
    FILE *output;
    const struct timeline *timeline;
    struct track *tracks; /* for each process */
    GArray *rate_changes;
    const struct key_use *test_key;
    size_t events_written;
    GArray *borders; /* of all tracks, one after another */
    /* While a lifespan's slices go by. */
    const struct lifespan *lifespan;
    const char *test;
    uint64_t test_begin_us;
};

static struct track *track_of(const struct tracer *tracer, const struct process *process)
{
    return &tracer->tracks[dataset_index_of(tracer->timeline->report->table->dataset, process)];
}

/* It takes the reference to `more`. */
static void write_event(struct tracer *tracer, const char *phase, const char *name,
                        const struct track *track, uint64_t time_us, json_t *more)
{
    json_t *event = json_pack("{s:s, s:s, s:i, s:i, s:I}", "ph", phase, "name", name, "pid",
                              track->host, "tid", track->lane, "ts", (json_int_t)time_us);
    json_object_update_new(event, more);
    fputs(tracer->events_written++ ? ",\n" : "\n", tracer->output);
    json_write_new(tracer->output, event);
}

static void write_name(struct tracer *tracer, const char *kind, const struct track *track,
                       const char *name)
{
    write_event(tracer, "M", kind, track, 0, json_pack("{s:{s:s}}", "args", "name", name));
}

static void find_hosts(struct tracer *tracer)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < tracer->timeline->count; i++) {
        const struct lifespan *lifespan = &tracer->timeline->lifespans[i];
        struct track *track = track_of(tracer, lifespan->program->process);
        track->end_us = lifespan->end_us;
        if (track->host)
            continue;
        const char *host = lifespan->program->host;
        track->begin_us = lifespan->begin_us;
        track->host = GPOINTER_TO_INT(g_hash_table_lookup(hosts, host));
        if (track->host)
            continue;
        track->host = (int)g_hash_table_size(hosts) + 1;
        g_hash_table_insert(hosts, (gpointer)host, GINT_TO_POINTER(track->host));
        write_name(tracer, "process_name", track, host ? host : "(unknown host)");
    }
}

static void name_lanes(struct tracer *tracer, guint process_count)
{
    for (const struct track *track = tracer->tracks; track < tracer->tracks + process_count;
         track++)
        if (track->opens_lane)
            write_name(tracer, "thread_name", track, track->is_waiting ? "waiting" : "lane");
}

static void write_slice(struct tracer *tracer, const char *category, const char *name,
                        uint64_t begin_us, uint64_t end_us, json_t *arguments)
{
    write_event(tracer, "X", name, track_of(tracer, tracer->lifespan->program->process), begin_us,
                json_pack("{s:s, s:I, s:o}", "cat", category, "dur",
                          (json_int_t)(end_us - begin_us), "args", arguments));
}

static void write_program(struct tracer *tracer, const struct lifespan *lifespan)
{
    const struct program *program = lifespan->program;
    const GArray *measures = tracer->timeline->report->measures;
    g_autofree char *command = words_for_command(program, LONGEST_COMMAND);
    g_autofree char *ending = words_for_ending(program);
    json_t *arguments = json_pack("{s:s*, s:s, s:i, s:s}", "exe", program->exe, "command", command,
                                  "pid", program->pid, "ending", ending);
    for (guint i = 0; i < measures->len; i++) {
        const struct measure *measure = &g_array_index(measures, struct measure, i);
        double value = measure_value(measure, &lifespan->row->sums);
        if (measure->kind != OF_PROCESSES && isfinite(value))
            json_object_set_new(arguments, measure->name, json_of_value(value, measure->unit));
    }
    const char *detail =
        lifespan->row->key[table_find_field(tracer->timeline->report->table, "detail")].text;
    g_autofree char *name = g_strjoin(" ", program->exe ? program->exe : "(unknown)", detail, NULL);
    write_slice(tracer, "program", name, lifespan->begin_us, lifespan->end_us, arguments);
}

/* An arrow from the parent, which must still be there to hold its end. A child inside its parent
 * needs none. */
static void write_parentage(struct tracer *tracer, const struct process *process)
{
    const struct track *own = track_of(tracer, process);
    const struct track *parent = process->parent ? track_of(tracer, process->parent) : NULL;
    if (!parent || own->begin_us < parent->begin_us || own->begin_us > parent->end_us ||
        (own->host == parent->host && own->lane == parent->lane))
        return;
    json_int_t id = own - tracer->tracks + 1;
    write_event(tracer, "s", "starts", parent, own->begin_us,
                json_pack("{s:s, s:I}", "cat", "child", "id", id));
    write_event(tracer, "f", "starts", own, own->begin_us,
                json_pack("{s:s, s:I, s:s}", "cat", "child", "id", id, "bp", "e"));
}

static const char *test_of(const struct tracer *tracer, const struct slice *slice)
{
    struct key_value test[KEY_MOST_FIELDS] = {0};
    tracer->test_key->key->find(tracer->test_key, slice, test);
    return test[0].kind == VALUE_TEXT ? test[0].text : NULL;
}

static void add_border(struct tracer *tracer, uint64_t time_us)
{
    g_array_append_val(tracer->borders, time_us);
    track_of(tracer, tracer->lifespan->program->process)->border_count++;
}

static void add_test_border(const struct slice *slice, void *context)
{
    struct tracer *tracer = context;
    const char *test = test_of(tracer, slice);
    if (test != tracer->test)
        add_border(tracer, lifespan_time_us(tracer->lifespan, slice->begin_us));
    tracer->test = test;
}

static void find_borders(struct tracer *tracer)
{
    const struct timeline *timeline = tracer->timeline;
    for (size_t i = 0; i < timeline->count; i++) {
        tracer->lifespan = &timeline->lifespans[i];
        add_border(tracer, tracer->lifespan->begin_us);
        slices_each(tracer->lifespan->program, SPLIT_NONE, add_test_border, tracer);
        add_border(tracer, tracer->lifespan->end_us);
        tracer->test = NULL;
    }
    const uint64_t *next = (const uint64_t *)tracer->borders->data;
    for (size_t i = 0; i < timeline->count; i++) {
        struct track *track = track_of(tracer, timeline->lifespans[i].program->process);
        if (track->borders)
            continue;
        track->borders = next;
        next += track->border_count;
    }
}

static void change_test(struct tracer *tracer, const char *test, uint64_t time_us)
{
    if (test == tracer->test)
        return;
    if (tracer->test)
        write_slice(tracer, "test", tracer->test, tracer->test_begin_us, time_us, json_object());
    tracer->test = test;
    tracer->test_begin_us = time_us;
}

static void take_slice(const struct slice *slice, void *context)
{
    struct tracer *tracer = context;
    const struct program *program = slice->program;
    uint64_t begin_us = lifespan_time_us(tracer->lifespan, slice->begin_us);
    uint64_t end_us = lifespan_time_us(tracer->lifespan, slice->end_us);
    change_test(tracer, test_of(tracer, slice), begin_us);
    for (size_t i = 0; program->traits->interval_ms && end_us > begin_us && program->events[i].name;
         i++) {
        if (!status_has_value(slice->amounts[i].status))
            continue;
        int host = track_of(tracer, program->process)->host;
        int event = table_find_event(tracer->timeline->report->table, program->events[i].name);
        double rate = (double)slice->amounts[i].value * 1e6 / (double)(end_us - begin_us);
        const struct rate_change changes[] = {{host, event, begin_us, rate},
                                              {host, event, end_us, -rate}};
        g_array_append_vals(tracer->rate_changes, changes, G_N_ELEMENTS(changes));
    }
}

static int compare_changes(gconstpointer a, gconstpointer b)
{
    const struct rate_change *left = a, *right = b;
    return left->host != right->host     ? COMPARE(left->host, right->host)
           : left->event != right->event ? COMPARE(left->event, right->event)
                                         : COMPARE(left->time_us, right->time_us);
}

static void write_rates(struct tracer *tracer)
{
    g_array_sort(tracer->rate_changes, compare_changes);
    const struct rate_change *changes = (const struct rate_change *)tracer->rate_changes->data;
    double rate = 0; /* each counter's steps add up to nothing */
    for (guint i = 0; i < tracer->rate_changes->len; i++) {
        rate += changes[i].step;
        if (i + 1 < tracer->rate_changes->len && compare_changes(&changes[i], &changes[i + 1]) == 0)
            continue;
        write_event(
            tracer, "C", tracer->timeline->report->table->events->pdata[changes[i].event],
            &(struct track){.host = changes[i].host}, changes[i].time_us,
            json_pack("{s:{s:o}}", "args", "per second", json_of_value(fmax(rate, 0), UNIT_COUNT)));
    }
}

static void write_events(struct tracer *tracer, guint process_count)
{
    find_hosts(tracer);
    find_borders(tracer);
    trace_lanes_choose(tracer->tracks, tracer->timeline);
    name_lanes(tracer, process_count);
    for (size_t i = 0; i < tracer->timeline->count; i++) {
        const struct lifespan *lifespan = tracer->lifespan = &tracer->timeline->lifespans[i];
        write_program(tracer, lifespan);
        if (lifespan->program == lifespan->program->process->programs[0])
            write_parentage(tracer, lifespan->program->process);
        slices_each(lifespan->program, SPLIT_NONE, take_slice, tracer);
        change_test(tracer, NULL, lifespan->end_us);
    }
    write_rates(tracer);
}

static gboolean write_trace(FILE *output, const struct report *report, GError **error)
{
    const struct dataset *dataset = report->table->dataset;
    struct grouping by_test;
    if (!grouping_parse(&by_test, "test", error) || !grouping_prepare(&by_test, dataset, error))
        return FALSE;
    g_autoptr(Timeline) timeline = timeline_build(report);
    g_autofree struct track *tracks = g_new0(struct track, dataset->processes->len);
    g_autoptr(GArray) rate_changes = g_array_new(FALSE, FALSE, sizeof(struct rate_change));
    g_autoptr(GArray) borders = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct tracer tracer = {
        output, timeline, tracks, rate_changes, .test_key = by_test.keys, .borders = borders};
    fputs("{\"displayTimeUnit\": \"ms\", \"traceEvents\": [", output);
    write_events(&tracer, dataset->processes->len);
    fputs("]}\n", output);
    grouping_release(&by_test);
    grouping_clear(&by_test);
    return TRUE;
}

static const struct format trace = {"trace", "total", .needs = NEEDS_ARGUMENTS,
                                    .write = write_trace};
REGISTER(format, trace);

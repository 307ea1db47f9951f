/* Chrome's trace JSON. Each host is a process of the trace, and its threads are lanes: a track for
 * each process would make a build unreadable, and slices on one track must not overlap. */
#include "render/format.h"
#include "render/json.h"
#include "render/words.h"
#include "table/timeline.h"

#include <math.h>

enum { LONGEST_COMMAND = 4096 };

struct track {
    int host, lane; /* from 1 */
    uint64_t begin_us, end_us;
};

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

static int compare_beginnings(gconstpointer a, gconstpointer b)
{
    const struct track *left = *(struct track *const *)a, *right = *(struct track *const *)b;
    return left->host != right->host ? COMPARE(left->host, right->host)
                                     : COMPARE(left->begin_us, right->begin_us);
}

static int compare_ends(gconstpointer a, gconstpointer b)
{
    const struct track *left = a, *right = b;
    return left->end_us != right->end_us ? COMPARE(left->end_us, right->end_us)
                                         : COMPARE(left->lane, right->lane);
}

static int compare_lanes(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct track *)left)->lane, ((const struct track *)right)->lane);
}

static struct track *first_of(GTree *tracks)
{
    GTreeNode *node = g_tree_node_first(tracks);
    return node ? g_tree_node_key(node) : NULL;
}

static void empty(GTree *tracks)
{
    for (struct track *track; (track = first_of(tracks));)
        g_tree_remove(tracks, track);
}

/* Each process takes the first lane of its host that is free. */
static void choose_lanes(struct tracer *tracer, guint count)
{
    g_autoptr(GPtrArray) tracks = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(tracks, &tracer->tracks[i]);
    g_ptr_array_sort(tracks, compare_beginnings);
    g_autoptr(GTree) running = g_tree_new(compare_ends);
    g_autoptr(GTree) ended = g_tree_new(compare_lanes);
    for (guint i = 0; i < count; i++) {
        struct track *track = tracks->pdata[i], *other;
        if (i > 0 && track->host != ((struct track *)tracks->pdata[i - 1])->host) {
            empty(running);
            empty(ended);
        }
        while ((other = first_of(running)) && other->end_us < track->begin_us) {
            g_tree_remove(running, other);
            g_tree_insert(ended, other, NULL);
        }
        other = first_of(ended);
        track->lane = other ? other->lane : g_tree_nnodes(running) + 1;
        g_tree_insert(running, track, NULL);
        if (other)
            g_tree_remove(ended, other);
        else
            write_name(tracer, "thread_name", track, "lane");
    }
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
    json_t *arguments =
        json_pack("{s:s, s:i, s:s}", "command", command, "pid", program->pid, "ending", ending);
    for (guint i = 0; i < measures->len; i++) {
        const struct measure *measure = &g_array_index(measures, struct measure, i);
        double value = measure_value(measure, &lifespan->row->sums);
        if (measure->kind != OF_PROCESSES && isfinite(value))
            json_object_set_new(arguments, measure->name, json_of_value(value, measure->unit));
    }
    write_slice(tracer, "program", program->exe ? program->exe : "(unknown)", lifespan->begin_us,
                lifespan->end_us, arguments);
}

/* An arrow from the parent, which must still be there to hold its end. */
static void write_parentage(struct tracer *tracer, const struct process *process)
{
    const struct track *own = track_of(tracer, process);
    const struct track *parent = process->parent ? track_of(tracer, process->parent) : NULL;
    if (!parent || own->begin_us < parent->begin_us || own->begin_us > parent->end_us)
        return;
    json_int_t id = own - tracer->tracks + 1;
    write_event(tracer, "s", "starts", parent, own->begin_us,
                json_pack("{s:s, s:I}", "cat", "child", "id", id));
    write_event(tracer, "f", "starts", own, own->begin_us,
                json_pack("{s:s, s:I, s:s}", "cat", "child", "id", id, "bp", "e"));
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
    struct key_value test[KEY_MOST_FIELDS] = {0};
    tracer->test_key->key->find(tracer->test_key, slice, test);
    change_test(tracer, test[0].kind == VALUE_TEXT ? test[0].text : NULL, begin_us);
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
    choose_lanes(tracer, process_count);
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
    struct tracer tracer = {output, timeline, tracks, rate_changes, .test_key = by_test.keys};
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

#include "compare/causes/breakdown.h"

#include "compare/causes/call_graph.h"
#include "profile/place_names.h"
#include "support/sorted.h"
#include "symbols/sample_lines.h"
#include "table/keys/test_key.h"
#include "table/repeats.h"
#include "table/sample_reader.h"

#include <math.h>

/* At the usual rate, a process that is shorter has few samples or none. */
static const double BRIEF_PROCESS_US = 5000;
static const double MOST_UNSAMPLED_SHARE = 0.1;

struct gathering {
    struct breakdowns *all;
    int side;
    bool is_sampled; /* the current program */
};

static bool is_in_whole(const struct breakdowns *all, const struct key_value *key)
{
    GHashTable *members = all->whole->members;
    return !members || g_hash_table_contains(members, table_find_row(all->tables[IN_BASE], key));
}

struct breakdown *breakdowns_find(const struct breakdowns *breakdowns, const struct key_value *key)
{
    if (breakdowns->whole)
        return !key || is_in_whole(breakdowns, key) ? breakdowns->rows->pdata[0] : NULL;
    const struct row *row = table_find_row(breakdowns->tables[IN_BASE], key);
    return g_hash_table_lookup(breakdowns->by_row,
                               row ? row : table_find_row(breakdowns->tables[IN_NEW], key));
}

static struct breakdown *breakdown_of(const struct gathering *gathering, const struct slice *slice)
{
    const struct table *table = gathering->all->tables[gathering->side];
    struct key_value key[table->field_count + 1];
    table_find_key(table, slice, key);
    return breakdowns_find(gathering->all, key);
}

static struct program_work *program_in(struct breakdown *row, const char *exe, struct pool *pool)
{
    for (guint i = 0; i < row->programs->len; i++)
        if (g_strcmp0(((const struct program_work *)row->programs->pdata[i])->exe, exe) == 0)
            return row->programs->pdata[i];
    struct program_work *program = pool_take(pool, sizeof *program);
    program->exe = exe;
    g_ptr_array_add(row->programs, program);
    return program;
}

static struct sums *new_sums_for_repeats(const struct table *table, struct pool *pool)
{
    struct sums *repeats = pool_take(pool, table->repeat_count * sizeof *repeats);
    for (size_t i = 0; i < table->repeat_count; i++)
        repeats[i].cells = pool_take(pool, table->events->len * sizeof(struct cell));
    return repeats;
}

static size_t repeat_of(const struct table *table, const struct program *program)
{
    return table->repeat_count > 1 ? repeats_index(program) : 0;
}

static double cpu_us_of(const struct usage *usage)
{
    bool is_known = usage && usage->fields[USAGE_USER_US] != RECORD_UNKNOWN &&
                    usage->fields[USAGE_SYSTEM_US] != RECORD_UNKNOWN;
    return is_known ? (double)(usage->fields[USAGE_USER_US] + usage->fields[USAGE_SYSTEM_US]) : 0;
}

static void take_counts(const struct slice *slice, void *context)
{
    const struct gathering *gathering = context;
    struct breakdown *row = breakdown_of(gathering, slice);
    if (!row)
        return;
    int side = gathering->side;
    const struct table *table = gathering->all->tables[side];
    struct program_work *work = program_in(row, slice->program->exe, gathering->all->pool);
    if (!work->repeats[side])
        work->repeats[side] = new_sums_for_repeats(table, gathering->all->pool);
    struct sums *sums = &work->repeats[side][repeat_of(table, slice->program)];
    const struct event *events = slice->program->events;
    guint index;
    for (size_t i = 0; events[i].name; i++)
        if (g_ptr_array_find(table->events, events[i].name, &index))
            cell_add(&sums->cells[index], &slice->amounts[i]);
    if (slice->usage)
        usage_add(&sums->usage, slice->usage);
    sums->wall_us += slice->end_us - slice->begin_us;
    if (work->last_seen[side] != slice->program)
        work->processes[side] += 1 / (double)table->repeat_count;
    work->last_seen[side] = slice->program;
    work->is_uncounted |= program_is_only_sampled(slice->program);
    work->cpu_us[side] += cpu_us_of(slice->usage) / (double)table->repeat_count;
    if (!gathering->is_sampled)
        work->unsampled_us[side] += cpu_us_of(slice->usage) / (double)table->repeat_count;
}

bool program_is_brief(const struct program_work *program)
{
    return program->cpu_us[IN_NEW] < BRIEF_PROCESS_US * program->processes[IN_NEW];
}

static int compare_new_time(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(struct program_work *const *)b)->cpu_us[IN_NEW],
                   (*(struct program_work *const *)a)->cpu_us[IN_NEW]);
}

/* Where programs are gone, as many of the new ones are taken for them under other names. */
static void mark_programs(struct breakdown *row, enum breakdown_purpose purpose)
{
    g_ptr_array_sort(row->programs, compare_new_time);
    int gone = 0;
    for (guint i = 0; i < row->programs->len; i++)
        gone += !((const struct program_work *)row->programs->pdata[i])->repeats[IN_NEW];
    for (guint i = 0; i < row->programs->len; i++) {
        struct program_work *work = row->programs->pdata[i];
        /* Without counts, only its functions can tell what a program took. */
        if (work->is_uncounted)
            work->is_added = false;
        else if (!work->repeats[IN_BASE])
            work->is_added = gone-- <= 0;
        else
            work->is_added =
                work->processes[IN_NEW] > work->processes[IN_BASE] + 0.5 && program_is_brief(work);
        work->is_apart = work->is_added && purpose == FOR_CAUSES;
        for (int side = 0; side < SIDE_COUNT; side++)
            work->is_apart |= work->unsampled_us[side] > MOST_UNSAMPLED_SHARE * work->cpu_us[side];
    }
}

static struct function_work *function_in(struct breakdown *row, const struct code_place *place,
                                         struct pool *pool)
{
    const char *name = place_name(place, place->symbol, pool);
    g_autofree char *identity =
        place->symbol ? g_strdup(name)
                      : g_strdup_printf("\n%d%s", !!name, place->module ? place->module : "");
    struct function_work *function = g_hash_table_lookup(row->known_functions, identity);
    if (function)
        return function;
    function = pool_take(pool, sizeof *function);
    *function =
        (struct function_work){name, .module = place->module, .in_kernel = place->in_kernel};
    for (int side = 0; side < SIDE_COUNT; side++)
        function->sides[side].weights = pool_take(pool, row->repeats[side] * sizeof(double));
    g_hash_table_insert(row->known_functions, g_steal_pointer(&identity), function);
    g_ptr_array_add(row->functions, function);
    return function;
}

static void add_samples(struct sampled *sampled, const struct sample_part *part, size_t repeat)
{
    double weight = (double)part->weight;
    sampled->weights[repeat] += weight;
    sampled->weight += weight;
    sampled->samples += (double)part->samples;
    sampled->squares += weight * weight / (double)part->samples;
}

static void take_samples(const struct sample_part *part, void *context)
{
    const struct gathering *gathering = context;
    struct breakdown *row = breakdown_of(gathering, &part->where);
    if (!row)
        return;
    struct pool *pool = gathering->all->pool;
    int side = gathering->side;
    struct spot wanted = {part->where.place, part->where.stack,
                          program_in(row, part->where.program->exe, pool), .side = side};
    struct spot *spot = g_hash_table_lookup(row->known_spots, &wanted);
    if (!spot) {
        spot = pool_copy(pool, &wanted, sizeof wanted);
        spot->function = spot->program->is_apart ? NULL : function_in(row, spot->place, pool);
        g_hash_table_add(row->known_spots, spot);
        g_ptr_array_add(row->spots, spot);
    }
    spot->weight += (double)part->weight;
    if (!spot->function)
        return;
    size_t repeat = repeat_of(gathering->all->tables[side], part->where.program);
    add_samples(&spot->function->sides[side], part, repeat);
    add_samples(&row->total[side], part, repeat);
}

/* One slice of the current program. */
struct period {
    uint64_t end_us;
    struct breakdown *row; /* NULL if it was not asked for */
};

struct call_gathering {
    const struct gathering *gathering;
    const struct program *program;
    GArray *periods;
    bool is_wanted;
};

static void take_period(const struct slice *slice, void *context)
{
    struct call_gathering *calls = context;
    struct period period = {slice->end_us, breakdown_of(calls->gathering, slice)};
    g_array_append_val(calls->periods, period);
    calls->is_wanted |= period.row != NULL;
}

static int compare_ends(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct period *)left)->end_us, ((const struct period *)right)->end_us);
}

/* Like a sample, it belongs to the next reading, or else to the last slice. */
static void take_call(const struct recorded_call *call, void *context)
{
    const struct call_gathering *calls = context;
    const struct period *periods = (const struct period *)calls->periods->data;
    size_t ended = count_up_to(&(struct period){.end_us = call->time_us - 1}, periods,
                               calls->periods->len - 1, sizeof *periods, compare_ends);
    struct breakdown *row = periods[ended].row;
    if (!row)
        return;
    int side = calls->gathering->side;
    double weight = (double)call->weight / (double)row->repeats[side];
    call_graph_add(row->calls, call,
                   program_in(row, calls->program->exe, calls->gathering->all->pool),
                   side == IN_NEW ? weight : -weight);
}

static void gather_calls(const struct gathering *gathering, const struct program *program)
{
    g_autoptr(GArray) periods = g_array_new(FALSE, FALSE, sizeof(struct period));
    struct call_gathering calls = {gathering, program, .periods = periods};
    slices_each(program, SPLIT_NONE, take_period, &calls);
    if (calls.is_wanted)
        calls_each(gathering->all->tables[gathering->side]->dataset, program, take_call, &calls);
}

/* Without a reader, it takes the counts. */
static void gather_side(struct breakdowns *all, int side, struct sample_reader *reader)
{
    const struct table *table = all->tables[side];
    for (guint i = 0; i < table->dataset->programs->len; i++) {
        const struct program *program = table->dataset->programs->pdata[i];
        if (repeats_leave_out(table, program->traits->repeat))
            continue;
        struct sampling sampling = sampling_of(table->dataset, program);
        struct gathering gathering = {
            all, side, !sampling.why && sampling.event && sampling.event == all->events[side]};
        if (!reader)
            slices_each(program, grouping_split(table->grouping), take_counts, &gathering);
        else if (gathering.is_sampled)
            sample_reader_each(reader, program, take_samples, &gathering);
        if (reader && gathering.is_sampled && all->purpose == FOR_CAUSES &&
            event_is_simulated(sampling.event))
            gather_calls(&gathering, program);
    }
}

static void gather_samples(struct breakdowns *all, int side)
{
    struct sample_reader *reader =
        sample_reader_new(all->tables[side]->dataset, all->purpose == FOR_CAUSES);
    gather_side(all, side, reader);
    double lost = (double)(reader->profile->losses.lost + reader->profile->losses.throttled);
    all->lost_share = fmax(all->lost_share, lost / (lost + (double)reader->samples));
    sample_reader_free(reader);
}

static guint hash_spot(gconstpointer key)
{
    const struct spot *spot = key;
    return g_direct_hash(spot->place) + 1000003 * g_direct_hash(spot->stack) +
           31 * g_direct_hash(spot->program);
}

static gboolean spots_equal(gconstpointer a, gconstpointer b)
{
    const struct spot *left = a, *right = b;
    return left->place == right->place && left->stack == right->stack &&
           left->program == right->program;
}

static void add_row(struct breakdowns *all, const struct key_value *key, const struct row *base,
                    const struct row *new)
{
    struct breakdown *row = pool_take(all->pool, sizeof *row);
    *row = (struct breakdown){key, .rows = {base, new}};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct table *table = all->tables[side];
        row->repeats[side] = table->repeat_count;
        row->total[side].weights = pool_take(all->pool, table->repeat_count * sizeof(double));
    }
    row->programs = g_ptr_array_new();
    row->functions = g_ptr_array_new();
    row->spots = g_ptr_array_new();
    row->calls = call_graph_new(all->pool);
    row->known_functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    row->known_spots = g_hash_table_new(hash_spot, spots_equal);
    g_ptr_array_add(all->rows, row);
    g_hash_table_insert(all->by_row, (gpointer)(base ? base : new), row);
}

static void clear_row(gpointer data)
{
    struct breakdown *row = data;
    g_ptr_array_unref(row->programs);
    g_ptr_array_unref(row->functions);
    g_ptr_array_unref(row->spots);
    call_graph_free(row->calls);
    g_hash_table_unref(row->known_functions);
    g_hash_table_unref(row->known_spots);
}

static void gather_counts(struct breakdowns *all, int side)
{
    struct sampling sampling = sampling_at_best(all->tables[side]->dataset);
    all->events[side] = sampling.why ? NULL : sampling.event;
    all->have_stacks[side] = samples_have_stacks(all->tables[side]->dataset);
    gather_side(all, side, NULL);
}

static gboolean visit_side(struct breakdowns *all, struct sides *sides, int side,
                           void (*gather)(struct breakdowns *all, int side), GError **error)
{
    struct side_records *records = side == IN_BASE ? &sides->base : &sides->new;
    if (!sides_open(sides, records, error))
        return FALSE;
    gather(all, side);
    grouping_release(&records->grouping);
    return TRUE;
}

static struct breakdowns *breakdowns_new(const struct sides *sides, enum breakdown_purpose purpose)
{
    struct breakdowns *all = g_new(struct breakdowns, 1);
    *all = (struct breakdowns){purpose, pool_new(NULL), g_ptr_array_new_with_free_func(clear_row),
                               g_hash_table_new(NULL, NULL),
                               .tables = {sides->base.report->table, sides->new.report->table}};
    return all;
}

static gboolean fill_rows(struct breakdowns *all, struct sides *sides, GError **error)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!visit_side(all, sides, side, gather_counts, error))
            return FALSE;
    for (guint i = 0; i < all->rows->len; i++)
        mark_programs(all->rows->pdata[i], all->purpose);
    for (int side = 0; side < SIDE_COUNT; side++)
        if (all->events[side] && !visit_side(all, sides, side, gather_samples, error))
            return FALSE;
    return TRUE;
}

struct breakdowns *breakdowns_gather(struct sides *sides, GPtrArray *keys,
                                     enum breakdown_purpose purpose, GError **error)
{
    g_autoptr(Breakdowns) all = breakdowns_new(sides, purpose);
    for (guint i = 0; i < keys->len; i++) {
        const struct key_value *key = keys->pdata[i];
        if (!breakdowns_find(all, key))
            add_row(all, key, table_find_row(all->tables[IN_BASE], key),
                    table_find_row(all->tables[IN_NEW], key));
    }
    return fill_rows(all, sides, error) ? g_steal_pointer(&all) : NULL;
}

struct breakdowns *breakdowns_gather_whole(struct sides *sides, const struct whole *whole,
                                           GError **error)
{
    g_autoptr(Breakdowns) all = breakdowns_new(sides, FOR_CAUSES);
    all->whole = whole;
    add_row(all, NULL, whole->base, whole->new);
    return fill_rows(all, sides, error) ? g_steal_pointer(&all) : NULL;
}

void breakdowns_free(struct breakdowns *breakdowns)
{
    g_ptr_array_unref(breakdowns->rows);
    g_hash_table_unref(breakdowns->by_row);
    pool_free(breakdowns->pool);
    g_free(breakdowns);
}

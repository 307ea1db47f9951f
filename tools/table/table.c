#include "table/table.h"

#include "table/lifetimes.h"
#include "table/repeats.h"
#include "table/sample_reader.h"
#include "table/wall_shares.h"

#include <string.h>
#include <xxhash.h>

/* A row's key, as the hash table sees it. */
struct row_identity {
    const struct key_value *values;
    size_t count;
    struct row *row;
};

struct builder {
    struct table *table;
    struct grouping *grouping;
    GHashTable *rows;
    GHashTable *event_places; /* for each list of events, where the table's events are in it */
    struct lifetimes lifetimes, total_lifetimes;
    const struct key_use *cutter;    /* NULL if every slice has one row */
    struct wall_shares *wall_shares; /* NULL unless they are wanted */
    const struct slice *uncut;       /* the current one */
    const int *places;               /* of the current program */
    uint32_t program_stamp, process_stamp, stack_stamp;
};

static guint hash_identity(gconstpointer key)
{
    const struct row_identity *identity = key;
    return (guint)XXH3_64bits(identity->values, identity->count * sizeof *identity->values);
}

static gboolean identities_equal(gconstpointer a, gconstpointer b)
{
    const struct row_identity *left = a, *right = b;
    for (size_t i = 0; i < left->count; i++)
        if (left->values[i].kind != right->values[i].kind ||
            left->values[i].number != right->values[i].number)
            return FALSE;
    return TRUE;
}

static void choose_fields(struct builder *builder)
{
    struct table *table = builder->table;
    for (size_t k = 0; k < builder->grouping->count; k++) {
        for (size_t f = 0; f < KEY_MOST_FIELDS; f++) {
            const struct key_field *field = &builder->grouping->keys[k].key->fields[f];
            size_t slot = 0;
            while (field->name && slot < table->field_count &&
                   strcmp(table->fields[slot].name, field->name) != 0)
                slot++;
            table->field_slots[k][f] = field->name ? (int)slot : -1;
            if (field->name && slot == table->field_count)
                table->fields[table->field_count++] = *field;
            else if (field->name)
                table->fields[slot].shown = MIN(table->fields[slot].shown, field->shown);
        }
    }
}

static int compare_events(gconstpointer a, gconstpointer b, gpointer positions)
{
    const char *left = *(const char *const *)a, *right = *(const char *const *)b;
    int order = COMPARE(GPOINTER_TO_SIZE(g_hash_table_lookup(positions, left)),
                        GPOINTER_TO_SIZE(g_hash_table_lookup(positions, right)));
    return order ? order : strcmp(left, right);
}

static void choose_events(struct builder *builder)
{
    struct table *table = builder->table;
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < table->dataset->programs->len; i++) {
        const struct event *events = ((struct program *)table->dataset->programs->pdata[i])->events;
        if (!g_hash_table_insert(builder->event_places, (gpointer)events, NULL))
            continue;
        for (size_t j = 0; events[j].name; j++) {
            size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(positions, events[j].name));
            if (!known)
                g_ptr_array_add(table->events, (gpointer)events[j].name);
            if (!known || j + 1 < known)
                g_hash_table_insert(positions, (gpointer)events[j].name, GSIZE_TO_POINTER(j + 1));
        }
    }
    g_ptr_array_sort_with_data(table->events, compare_events, positions);
}

static const int *places_in(struct builder *builder, const struct event *events)
{
    const struct table *table = builder->table;
    int *places = g_hash_table_lookup(builder->event_places, events);
    if (places)
        return places;
    places = pool_take(table->pool, table->events->len * sizeof *places);
    for (guint i = 0; i < table->events->len; i++) {
        places[i] = -1;
        for (int j = 0; events[j].name; j++)
            if (events[j].name == table->events->pdata[i])
                places[i] = j;
    }
    g_hash_table_insert(builder->event_places, (gpointer)events, places);
    return places;
}

static void init_row(struct table *table, struct row *row)
{
    size_t events = table->events->len;
    row->sums = sums_empty(pool_take(table->pool, events * sizeof(struct cell)), events);
    row->repeats = repeats_new(table);
}

void table_find_key(const struct table *table, const struct slice *slice, struct key_value *values)
{
    bool is_settled[GROUPING_MOST_KEYS * KEY_MOST_FIELDS] = {0};
    memset(values, 0, table->field_count * sizeof *values);
    for (size_t k = 0; k < table->grouping->count; k++) {
        const struct key_use *use = &table->grouping->keys[k];
        struct key_value found[KEY_MOST_FIELDS] = {0};
        use->key->find(use, slice, found);
        for (size_t f = 0; f < KEY_MOST_FIELDS; f++) {
            int slot = table->field_slots[k][f];
            /* Where keys share a field, the one that is named for it has the say, or the last. */
            if (slot >= 0 && found[f].kind != VALUE_NULL && (f == 0 || !is_settled[slot])) {
                is_settled[slot] = f == 0;
                values[slot].kind = found[f].kind;
                values[slot].number = found[f].number;
            }
        }
    }
}

static struct row *row_for(struct builder *builder, const struct slice *slice)
{
    struct table *table = builder->table;
    struct key_value values[table->field_count + 1];
    table_find_key(table, slice, values);
    struct row_identity wanted = {values, table->field_count, NULL};
    const struct row_identity *known = g_hash_table_lookup(builder->rows, &wanted);
    if (known)
        return known->row;
    wanted.row = pool_take(table->pool, sizeof *wanted.row);
    wanted.values = wanted.row->key =
        pool_copy(table->pool, values, table->field_count * sizeof *values);
    init_row(table, wanted.row);
    g_hash_table_add(builder->rows, pool_copy(table->pool, &wanted, sizeof wanted));
    g_ptr_array_add(table->rows, wanted.row);
    return wanted.row;
}

/* The row's sums, with the program's process counted in them. */
static struct sums *enter_row(const struct builder *builder, struct row *row,
                              const struct program *program)
{
    struct sums *sums = &row->sums;
    if (sums->last_process != builder->process_stamp) {
        sums->last_process = builder->process_stamp;
        sums->processes++;
        sums->incomplete += program->process->incomplete;
    }
    return sums;
}

static void add_slice(struct builder *builder, struct row *row, const struct slice *slice,
                      struct lifetimes *lifetimes)
{
    struct sums *sums = enter_row(builder, row, slice->program);
    for (guint i = 0; i < builder->table->events->len; i++) {
        struct cell *cell = &sums->cells[i];
        struct amount amount = builder->places[i] < 0
                                   ? (struct amount){.status = STATUS_NOT_COUNTED}
                                   : slice->amounts[builder->places[i]];
        cell_add(cell, &amount);
        if (!status_has_value(amount.status) && cell->last_missing != builder->program_stamp) {
            cell->last_missing = builder->program_stamp;
            cell->missing++;
        }
    }
    sums->lacks_unplaced |= slice->is_unplaced;
    if (slice->usage)
        usage_add(&sums->usage, slice->usage);
    if (!program_is_simulated(slice->program))
        lifetimes_add(lifetimes, slice, sums);
}

static void add_to_row(const struct slice *slice, void *context)
{
    struct builder *builder = context;
    struct row *row = row_for(builder, slice);
    add_slice(builder, row, slice, &builder->lifetimes);
    if (builder->wall_shares) {
        uint64_t share_ns = wall_shares_take_ns(builder->wall_shares, builder->uncut, slice);
        row->sums.weighted_wall_ns += share_ns;
        builder->table->total.sums.weighted_wall_ns += share_ns;
    }
    const struct slice_watcher *watcher = &builder->grouping->watcher;
    if (watcher->see)
        watcher->see(watcher->context, builder->table, row, slice);
}

static void take_slice(const struct slice *slice, void *context)
{
    struct builder *builder = context;
    if (repeats_leave_out(builder->table, slice->program->traits->repeat))
        return;
    builder->uncut = slice;
    if (builder->cutter)
        builder->cutter->key->cut(builder->cutter, slice, add_to_row, builder);
    else
        add_to_row(slice, builder);
    add_slice(builder, &builder->table->total, slice, &builder->total_lifetimes);
}

/* A function that is on the stack twice has the samples once. */
static void add_to_total(const struct builder *builder, struct sums *sums,
                         const struct sample_part *part)
{
    if (sums->last_stack == builder->stack_stamp)
        return;
    sums->last_stack = builder->stack_stamp;
    sums->total_samples += part->samples;
    sums->total_weight += part->weight;
}

static void add_to_callers(struct builder *builder, const struct sample_part *part)
{
    struct slice caller = part->where;
    for (const struct frame *frame = part->where.stack; frame; frame = frame->caller) {
        const struct code_place place = {frame->symbol, .module = frame->module,
                                         .event = part->where.place->event};
        caller.place = &place;
        if (frame_is_function(frame))
            add_to_total(builder, enter_row(builder, row_for(builder, &caller), caller.program),
                         part);
    }
}

static void take_samples(const struct sample_part *part, void *context)
{
    struct builder *builder = context;
    const struct program *program = part->where.program;
    if (repeats_leave_out(builder->table, program->traits->repeat))
        return;
    builder->stack_stamp++;
    struct row *rows[] = {row_for(builder, &part->where), &builder->table->total};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct sums *sums = enter_row(builder, rows[i], program);
        sums->samples += part->samples;
        sums->weight += part->weight;
        add_to_total(builder, sums, part);
    }
    if (builder->table->has_totals)
        add_to_callers(builder, part);
}

static int compare_repeats(gconstpointer left, gconstpointer right)
{
    return COMPARE(repeats_index(*(struct program *const *)left),
                   repeats_index(*(struct program *const *)right));
}

/* A new reference. The programs of a process stay together. */
static GPtrArray *programs_by_repeat(const struct table *table)
{
    if (table->repeat_count == 1)
        return g_ptr_array_ref(table->dataset->programs);
    GPtrArray *programs = g_ptr_array_copy(table->dataset->programs, NULL, NULL);
    g_ptr_array_sort(programs, compare_repeats);
    return programs;
}

static void close_repeat(struct builder *builder, size_t repeat)
{
    lifetimes_close(&builder->lifetimes);
    lifetimes_close(&builder->total_lifetimes);
    repeats_close(builder->table, repeat);
}

/* A caller has no line, and no stack of its own. */
static bool wants_totals(const struct grouping *grouping)
{
    return (grouping_has(grouping, "symbol") || grouping_has(grouping, "module")) &&
           !grouping_has(grouping, "line") && !grouping_has(grouping, "stack") &&
           !grouping->omits_callers;
}

/* One repeat after another, so that only one of them is not yet packed. */
static void take_programs(struct builder *builder)
{
    struct table *table = builder->table;
    const struct grouping *grouping = builder->grouping;
    for (size_t k = 0; k < grouping->count; k++)
        if (grouping->keys[k].key->cut)
            builder->cutter = &grouping->keys[k];
    bool has_counts = grouping_has_counts(grouping);
    if (has_counts)
        choose_events(builder);
    if (grouping->needs & NEEDS_SAMPLES)
        table->samples = sample_reader_new(table->dataset, grouping_has(grouping, "line"));
    table->has_totals = wants_totals(grouping) && samples_have_stacks(table->dataset);
    if (has_counts && grouping->has_weighted_wall)
        builder->wall_shares =
            wall_shares_new(table->dataset, table->repeat_count > 1 || table->drops_cut_repeat);
    init_row(table, &table->total);
    g_autoptr(GPtrArray) programs = programs_by_repeat(table);
    const struct process *process = NULL;
    size_t repeat = 0;
    for (guint i = 0; i < programs->len; i++) {
        const struct program *program = programs->pdata[i];
        while (repeat < MIN(repeats_index(program), table->repeat_count - 1))
            close_repeat(builder, repeat++);
        builder->program_stamp++;
        builder->process_stamp += program->process != process;
        process = program->process;
        table->is_simulated |= program_is_simulated(program);
        builder->places = places_in(builder, program->events);
        if (builder->wall_shares)
            wall_shares_enter(builder->wall_shares, program, grouping_split(grouping));
        if (has_counts)
            slices_each(program, grouping_split(grouping), take_slice, builder);
        if (table->samples)
            sample_reader_each(table->samples, program, take_samples, builder);
    }
    g_clear_pointer(&builder->wall_shares, wall_shares_free);
    close_repeat(builder, repeat);
}

int table_compare_keys(const struct table *table, const struct key_value *left,
                       const struct key_value *right)
{
    int order = 0;
    for (size_t i = 0; !order && i < table->field_count; i++) {
        if (left[i].kind != right[i].kind)
            order = COMPARE(right[i].kind, left[i].kind);
        else if (left[i].kind == VALUE_TEXT)
            order = strverscmp(left[i].text, right[i].text);
        else if (left[i].kind == VALUE_STACK)
            order = stack_compare(left[i].stack, right[i].stack);
        else
            order = COMPARE(left[i].number, right[i].number);
    }
    return order;
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer table)
{
    return table_compare_keys(table, (*(struct row *const *)left)->key,
                              (*(struct row *const *)right)->key);
}

static void fill(struct table *table, struct grouping *grouping)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(hash_identity, identities_equal);
    g_autoptr(GHashTable) event_places = g_hash_table_new(NULL, NULL);
    struct builder builder = {table, grouping, .rows = rows, .event_places = event_places};
    choose_fields(&builder);
    repeats_count(table);
    take_programs(&builder);
    repeats_average(table);
    g_ptr_array_sort_with_data(table->rows, compare_rows, table);
}

gboolean grouping_prepare(struct grouping *grouping, const struct dataset *dataset, GError **error)
{
    for (struct key_use *use = grouping->keys; use < grouping->keys + grouping->count; use++) {
        use->dataset = dataset;
        use->by_thread = grouping->split == SPLIT_THREAD;
        if (use->key->prepare && !use->key->prepare(use, error)) {
            grouping_release(grouping);
            return FALSE;
        }
    }
    return TRUE;
}

void grouping_release(struct grouping *grouping)
{
    for (struct key_use *use = grouping->keys; use < grouping->keys + grouping->count; use++)
        if (use->free_state)
            g_clear_pointer(&use->state, use->free_state);
}

struct table *table_build(const struct dataset *dataset, struct grouping *grouping, GError **error)
{
    if (!grouping_prepare(grouping, dataset, error))
        return NULL;
    struct table *table = g_new(struct table, 1);
    *table = (struct table){dataset, grouping, pool_new(NULL), .events = g_ptr_array_new(),
                            .rows = g_ptr_array_new()};
    fill(table, grouping);
    grouping_release(grouping);
    return table;
}

void table_free(struct table *table)
{
    g_ptr_array_unref(table->events);
    g_ptr_array_unref(table->rows);
    g_clear_pointer(&table->samples, sample_reader_free);
    pool_free(table->pool);
    g_free(table);
}

int table_find_field(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->field_count; i++)
        if (strcmp(table->fields[i].name, name) == 0)
            return (int)i;
    return -1;
}

int table_find_event(const struct table *table, const char *name)
{
    guint index;
    return g_ptr_array_find_with_equal_func(table->events, name, g_str_equal, &index) ? (int)index
                                                                                      : -1;
}

const struct row *table_find_row(const struct table *table, const struct key_value *key)
{
    for (guint first = 0, end = table->rows->len; first < end;) {
        guint middle = first + (end - first) / 2;
        const struct row *row = table->rows->pdata[middle];
        int order = table_compare_keys(table, key, row->key);
        if (order == 0)
            return row;
        first = order > 0 ? middle + 1 : first;
        end = order < 0 ? middle : end;
    }
    return NULL;
}

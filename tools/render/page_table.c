#include "render/page_table.h"

#include "records/runs.h"
#include "render/balance_grid.h"
#include "render/json.h"
#include "render/page.h"
#include "render/report_grid.h"
#include "render/words.h"
#include "table/keys/cpu_layout.h"
#include "table/notes/unknown_code.h"

#include <math.h>

enum { LONGEST_COMMAND = 300 };

static json_t *json_of_cell(const struct table *table, const struct measure *measure,
                            const struct row *row)
{
    const struct cell *cell = measure->kind == OF_EVENT ? &row->sums.cells[measure->index] : NULL;
    if (cell && !status_has_value(cell->status))
        return json_string(record_status_names[cell->status]);
    json_t *value = json_of_value(measure_value(measure, &row->sums), measure->unit);
    bool has_error = table->repeat_count > 1 && measure_shows_spread(measure);
    double error = has_error ? measure_spread(measure, table, row).mean_error : NAN;
    const char *marks = words_for_marks(measure, &row->sums);
    if (json_is_null(value) || (!marks[0] && isnan(error)))
        return value;
    return json_pack("[o, s, o]", value, marks, json_of_value(error, UNIT_FRACTION));
}

static const char *unknown_reason(const struct page_table *page, const struct row *row)
{
    const struct table *table = page->shown.report->table;
    int name = MAX(table_find_field(table, "symbol"), table_find_field(table, "line"));
    if (name < 0 || !row->key || row->key[name].kind != VALUE_NULL)
        return NULL;
    return g_hash_table_lookup(page->unknown_reasons,
                               row->key[table_find_field(table, "module")].text);
}

json_t *page_table_cells(const struct page_table *page, const struct row *row)
{
    const struct table *table = page->shown.report->table;
    json_t *cells = json_array();
    for (guint i = 0; i < page->fields->len; i++) {
        size_t field = g_array_index(page->fields, size_t, i);
        json_array_append_new(cells, row->key ? page_key(&table->fields[field], &row->key[field])
                                              : json_string(i ? "" : "total"));
    }
    for (guint i = 0; i < page->shown.measures->len; i++)
        json_array_append_new(cells, json_of_cell(table, page->shown.measures->pdata[i], row));
    const char *reason = unknown_reason(page, row);
    if (reason)
        json_array_append_new(cells, page_text(reason));
    return cells;
}

static json_t *json_of_nth_row(const void *context, size_t index)
{
    const struct page_table *page = context;
    return page_table_cells(page, page->timeline ? page->timeline->lifespans[index].row
                                                 : page->shown.report->table->rows->pdata[index]);
}

/* A weight that is no time is titled with its event. */
static void name_weight(json_t *column, const struct table *table, const struct measure *measure)
{
    g_autoptr(GHashTable) events = g_hash_table_new(g_str_hash, g_str_equal);
    int field = table_find_field(table, "event");
    const char *event = "events";
    guint clocks = 0;
    for (guint i = 0; field >= 0 && i < table->rows->len; i++) {
        const char *name = ((const struct row *)table->rows->pdata[i])->key[field].text;
        if (name && g_hash_table_add(events, (gpointer)name))
            clocks += event_is_clock(event = name);
    }
    guint count = g_hash_table_size(events);
    g_autofree char *title = g_strdup_printf("%s (%s)", measure->title,
                                             count <= 1 ? event
                                             : clocks   ? "events, or ns of a clock"
                                                        : "events");
    json_object_set_new(column, "title", page_text(title));
}

/* What a row's figure makes of its repeats. */
static const char *over_repeats(const struct measure *measure)
{
    if (measure->kind == OF_PROCESSES || measure->kind == OF_SAMPLES)
        return "sum";
    if (measure->kind == OF_USAGE && measure->unit == UNIT_BYTES)
        return "highest";
    return measure->kind == OF_METRIC ? "from means" : "mean";
}

/* Whether the figure of several rows together is the sum of theirs. */
static bool adds_up(const struct measure *measure)
{
    if (measure->kind == OF_SAMPLES)
        return measure->index == OWN_SAMPLES || measure->index == OWN_WEIGHT;
    return measure->kind != OF_PROCESSES && measure->kind != OF_WALL &&
           measure->kind != OF_METRIC && measure->unit != UNIT_BYTES;
}

static json_t *json_of_measure(const struct table *table, const struct measure *measure)
{
    json_t *column =
        json_pack("{s:o, s:s, s:b, s:b, s:s}", "title", page_text(measure->title), "unit",
                  page_unit(measure_shown_unit(measure)), "isEvent", measure->kind == OF_EVENT,
                  "adds", adds_up(measure), "overRepeats", over_repeats(measure));
    if (measure_is_weight(measure) && !measure->weighs_time)
        name_weight(column, table, measure);
    return column;
}

static json_t *json_of_column(const struct report *report, const struct measure *measure)
{
    json_t *column = json_of_measure(report->table, measure);
    json_object_set_new(column, "isCost", json_boolean(measure == report->cost));
    json_object_set_new(column, "isSorted", json_boolean(measure == report->sorted_by));
    for (guint i = 0; i < report->balances.of_measures->len; i++) {
        const struct balance *balance =
            &g_array_index(report->balances.of_measures, struct balance, i);
        if (balance->measure == measure)
            json_object_set_new(column, "balance",
                                json_pack("[o, o, o, f]", page_amount(balance->least),
                                          page_amount(balance->mean), page_amount(balance->most),
                                          balance->imbalance));
    }
    return column;
}

void page_table_init(struct page_table *page, const struct report *report, size_t first_field)
{
    const struct table *table = report->table;
    *page =
        (struct page_table){.fields = g_array_new(FALSE, FALSE, sizeof(size_t)),
                            .unknown_reasons = table->samples ? unknown_code_reasons(table) : NULL};
    report_grid_init(&page->shown, report);
    for (size_t i = first_field; i < table->field_count; i++)
        if (field_is_shown(table, i))
            g_array_append_val(page->fields, i);
}

void page_table_clear(struct page_table *page)
{
    report_grid_clear(&page->shown);
    g_array_unref(page->fields);
    g_clear_pointer(&page->unknown_reasons, g_hash_table_unref);
}

json_t *page_table_describe(const struct page_table *page)
{
    const struct report *report = page->shown.report;
    const struct table *table = report->table;
    json_t *fields = json_array(), *columns = json_array(), *legend = json_array();
    for (guint i = 0; i < page->fields->len; i++)
        json_array_append_new(
            fields, json_string(table->fields[g_array_index(page->fields, size_t, i)].name));
    for (guint i = 0; i < page->shown.measures->len; i++)
        json_array_append_new(columns, json_of_column(report, page->shown.measures->pdata[i]));
    for (guint i = 0; i < page->shown.legend->len; i++)
        json_array_append_new(legend, page_text(page->shown.legend->pdata[i]));
    if (report->row_count < table->rows->len)
        json_array_append_new(legend, json_sprintf("The first %zu of %u rows; the total is of all",
                                                   report->row_count, table->rows->len));
    return json_pack("{s:o, s:o, s:o, s:o, s:I}", "fields", fields, "measures", columns, "total",
                     page_table_cells(page, &table->total), "legend", legend, "repeats",
                     (json_int_t)table->repeat_count);
}

static void add_table(FILE *output, const char *name, const struct report *report,
                      const struct timeline *timeline)
{
    struct page_table page;
    page_table_init(&page, report, 0);
    page.timeline = timeline;
    page_add(output, name, page_table_describe(&page));
    g_autofree char *rows = g_strconcat(name, "-rows", NULL);
    page_add_list(output, rows, report->row_count, json_of_nth_row, &page);
    page_table_clear(&page);
}

void page_add_table(FILE *output, const char *name, const struct report *report)
{
    add_table(output, name, report, NULL);
}

static json_t *json_of_group(const struct balance_grid *shown, const struct balance_group *group)
{
    const struct table *table = shown->report->table;
    const struct balance *balance = &group->of_cost, *working = &group->without_waiting;
    json_t *keys = json_array();
    for (size_t i = 0; group->key && i < shown->grid.key_columns; i++)
        json_array_append_new(
            keys, page_key(&table->fields[shown->fields[i]], &group->key[shown->fields[i]]));
    g_autofree char *busiest = words_for_busiest(shown->report, balance);
    return json_pack("[o, I, o, o, o, f, o, o, o]", keys, (json_int_t)balance->members,
                     page_amount(balance->least), page_amount(balance->mean),
                     page_amount(balance->most), balance->imbalance, page_text(busiest),
                     json_of_value(group->waiting_share, UNIT_FRACTION),
                     json_of_value(working->members ? working->imbalance : NAN, UNIT_FRACTION));
}

static json_t *json_of_nth_group(const void *context, size_t index)
{
    const struct balance_grid *shown = context;
    return json_of_group(
        shown, &g_array_index(shown->report->balances.groups, struct balance_group, index));
}

bool page_add_balance(FILE *output, const char *name, const struct report *report)
{
    const struct balances *balances = &report->balances;
    struct balance_grid shown;
    if (!balance_grid_init(&shown, report))
        return false;
    json_t *fields = json_array();
    for (size_t i = 0; i < shown.grid.key_columns; i++)
        json_array_append_new(fields, json_string(report->table->fields[shown.fields[i]].name));
    const struct balance_group *whole = &balances->whole;
    const struct measure *measure = whole->of_cost.measure;
    page_add(output, name,
             json_pack("{s:o, s:s, s:o, s:I, s:b, s:o*}", "fields", fields, "members",
                       balances->plural, "measure", json_of_measure(report->table, measure),
                       "repeats", (json_int_t)report->table->repeat_count, "hasWaiting",
                       whole->without_waiting.members > 0, "total",
                       whole->of_cost.members ? json_of_group(&shown, whole) : NULL));
    g_autofree char *rows = g_strconcat(name, "-rows", NULL);
    page_add_list(output, rows, balances->groups->len, json_of_nth_group, &shown);
    return true;
}

/* Of one CPU. A program whose CPU time is not known must not look idle. */
static int busy_percent(const struct lifespan *lifespan)
{
    double share = lifespan->cpu_us / (double)(lifespan->end_us - lifespan->begin_us);
    return share < 1 ? (int)lround(100 * share) : 100;
}

static json_t *json_of_lifespan(const void *context, size_t index)
{
    const struct lifespan *lifespan = &((const struct timeline *)context)->lifespans[index];
    const struct program *program = lifespan->program;
    const struct reading *end = program->end;
    g_autofree char *command = words_for_command(program, LONGEST_COMMAND);
    g_autofree char *ending = words_for_ending(program);
    return json_pack("[I, I, I, i, o, o, i, i]", (json_int_t)lifespan->begin_us,
                     (json_int_t)lifespan->end_us, (json_int_t)lifespan->depth,
                     program == program->process->programs[0], page_text(command),
                     page_text(ending), !end || (end->reason != REASON_EXEC && end->code > 0),
                     busy_percent(lifespan));
}

static json_t *json_of_steps(const double *steps)
{
    json_t *list = json_array();
    for (size_t i = 0; i < TIMELINE_STEPS; i++)
        json_array_append_new(list, json_real(round(steps[i] * 1000) / 1000));
    return list;
}

void page_add_timeline(FILE *output, const char *name, const struct timeline *timeline)
{
    add_table(output, name, timeline->report, timeline);
    g_autofree char *lifespans = g_strconcat(name, "-lifespans", NULL);
    page_add_list(output, lifespans, timeline->count, json_of_lifespan, timeline);
    g_autofree char *work = g_strconcat(name, "-work", NULL);
    page_add(output, work,
             json_pack("{s:o, s:o, s:I}", "working", json_of_steps(timeline->working), "cpus",
                       json_of_steps(timeline->cpus), "mostWorking",
                       (json_int_t)timeline->most_working));
}

struct page_topology {
    const GArray *layout;
    guint *rows; /* for each CPU, from 1; 0 where nothing ran */
};

static json_t *json_of_place(const void *context, size_t index)
{
    static const enum cpu_level levels[] = {LEVEL_SOCKET, LEVEL_DIE,     LEVEL_NODE,
                                            LEVEL_CACHE,  LEVEL_CLUSTER, LEVEL_CORE};
    const struct page_topology *topology = context;
    const struct cpu_place *place = &g_array_index(topology->layout, struct cpu_place, index);
    json_t *list = json_pack("[o]", page_text(place->host));
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        g_autofree char *label = cpu_place_label(place, levels[i], 0);
        json_array_append_new(list, page_text(label));
    }
    guint row = topology->rows[index];
    json_array_append_new(list, json_integer(place->cpu));
    json_array_append_new(list, row ? json_integer(row - 1) : json_null());
    return list;
}

bool page_add_topology(FILE *output, const char *name, const struct report *by_cpu)
{
    const struct table *table = by_cpu->table;
    g_autoptr(GArray) layout = cpu_layout_read(table->dataset);
    if (layout->len == 0)
        return false;
    g_autofree guint *rows = g_new0(guint, layout->len);
    int host = table_find_field(table, "host"), cpu = table_find_field(table, "cpu");
    for (guint i = 0; i < table->rows->len; i++) {
        const struct key_value *key = ((const struct row *)table->rows->pdata[i])->key;
        const struct cpu_place *place =
            key[cpu].kind == VALUE_NULL
                ? NULL
                : cpu_layout_find(layout, key[host].text, (int)key[cpu].number);
        if (place)
            rows[place - (const struct cpu_place *)layout->data] = i + 1;
    }
    page_add_table(output, name, by_cpu);
    g_autofree char *places = g_strconcat(name, "-places", NULL);
    page_add_list(output, places, layout->len, json_of_place,
                  &(struct page_topology){layout, rows});
    return true;
}

/* The keys of an object are a set that keeps its order. */
static void add_name(json_t *set, const char *name)
{
    g_autoptr(json_t) text = page_text(name);
    if (name)
        json_object_set_new(set, json_string_value(text), json_true());
}

static char *command_of(const struct run *run)
{
    const struct program program = {
        .exe = run->exe, .traits = &(struct traits){0}, .arguments = run->arguments};
    return words_for_command(&program, LONGEST_COMMAND);
}

static json_t *commands_of(const struct dataset *dataset)
{
    json_t *commands = json_object();
    for (guint i = 0; i < dataset->runs->len; i++) {
        g_autofree char *command = command_of(run_at(dataset, i));
        add_name(commands, command);
    }
    return commands;
}

static json_t *json_of_failure(const struct run *run, guint failed, guint repeats)
{
    g_autoptr(GString) line = g_string_new("The command ");
    if (run->timed_out || run->interrupted)
        g_string_append(line, run->timed_out ? "ran out of time" : "was interrupted");
    else if (run->signal)
        g_string_append_printf(line, "was ended by signal %d", run->signal);
    else
        g_string_append_printf(line, "failed with status %d", run->status);
    if (repeats > 1)
        g_string_append_printf(line, " in repeat %u", run->repeat);
    if (failed > 1)
        g_string_append_printf(line, " (%u of %u repeats failed)", failed, repeats);
    g_autofree char *command = command_of(run);
    g_string_append_printf(line, ": %s", command);
    return page_text(line->str);
}

/* One for each run that has a failed repeat. */
static json_t *failures_of(const struct dataset *dataset)
{
    json_t *failures = json_array();
    for (guint first = 0, end; first < dataset->runs->len; first = end) {
        const struct run *earliest = NULL;
        guint failed = 0;
        for (end = first;
             end < dataset->runs->len && run_at(dataset, end)->id == run_at(dataset, first)->id;
             end++)
            if (run_failed(run_at(dataset, end)) && failed++ == 0)
                earliest = run_at(dataset, end);
        if (earliest)
            json_array_append_new(failures, json_of_failure(earliest, failed, end - first));
    }
    return failures;
}

json_t *page_origin(const struct dataset *dataset)
{
    json_t *hosts = json_object(), *models = json_object();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    uint64_t date_us = RECORD_UNKNOWN;
    for (guint i = 0; i < dataset->programs->len; i++) {
        const struct program *program = dataset->programs->pdata[i];
        if (g_hash_table_add(seen, (gpointer)program->host))
            add_name(hosts, program->host);
        if (g_hash_table_add(seen, (gpointer)program->traits->cpu_model))
            add_name(models, program->traits->cpu_model);
        if (!program->unrecorded)
            date_us = MIN(date_us, program->date_us);
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "commands", commands_of(dataset), "failures",
                     failures_of(dataset), "hosts", hosts, "cpuModels", models, "dateMs",
                     date_us == RECORD_UNKNOWN ? json_null()
                                               : json_integer((json_int_t)(date_us / 1000)));
}

#include "compare/causes/cause_names.h"

#include "compare/causes/callers.h"
#include "profile/place_names.h"
#include "table/notes/unknown_code.h"

#include <math.h>

/* The two sides' sources are seldom in one folder. */
static char *line_identity(const struct code_place *place)
{
    const char *slash = strrchr(place->file, '/');
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT, slash ? slash + 1 : place->file, place->line);
}

/* Of some spots, the one of NEW whose line gained the most; without lines, the heaviest. */
static const struct spot *worst_spot(const struct breakdown *row, const GPtrArray *spots)
{
    g_autoptr(GHashTable) gains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree double **of_spots = g_new0(double *, spots->len);
    for (guint i = 0; i < spots->len; i++) {
        const struct spot *spot = spots->pdata[i];
        if (!spot->place->file)
            continue;
        char *line = line_identity(spot->place);
        of_spots[i] = g_hash_table_lookup(gains, line);
        if (of_spots[i])
            g_free(line);
        else
            g_hash_table_insert(gains, line, of_spots[i] = g_new0(double, 1));
        *of_spots[i] += spot_gain(row, spot);
    }
    const struct spot *worst = NULL;
    double most = -INFINITY;
    for (guint i = 0; i < spots->len; i++) {
        const struct spot *spot = spots->pdata[i];
        double gain = of_spots[i] ? *of_spots[i] : -G_MAXFLOAT;
        if (spot->side == IN_NEW &&
            (!worst || gain > most || (gain == most && spot->weight > worst->weight))) {
            worst = spot;
            most = gain;
        }
    }
    return worst;
}

static const char *line_of(const struct code_place *place, struct pool *pool)
{
    g_autofree char *line = place_line(place);
    return pool_intern_string(pool, line);
}

struct cause cause_of_function(const struct breakdown *row, const struct function_work *function,
                               const struct table *table)
{
    struct pool *pool = table->pool;
    g_autoptr(GPtrArray) spots = g_ptr_array_new();
    for (guint i = 0; i < row->spots->len; i++) {
        struct spot *spot = row->spots->pdata[i];
        const struct function_work *owner = spot->function;
        while (owner && owner->merged_into)
            owner = owner->merged_into;
        if (owner && owner == function)
            g_ptr_array_add(spots, spot);
    }
    const struct spot *spot = worst_spot(row, spots);
    g_autofree char *why_unknown = function->name ? NULL : unknown_code_cause(spot->place, table);
    return (struct cause){pool_intern_string(pool, function->name),
                          spot->place->module,
                          function->name ? line_of(spot->place, pool) : NULL,
                          spot->program->exe,
                          .former_symbol = pool_intern_string(pool, function->former_name),
                          .callers = callers_that_gained(row, spots, pool),
                          .why_unknown = pool_intern_string(pool, why_unknown)};
}

/* Adds the function of the program's own binary that has most of its samples. */
static void name_main_function(const struct breakdown *row, const struct program_work *program,
                               struct cause *cause, struct pool *pool)
{
    g_autoptr(GPtrArray) spots = g_ptr_array_new();
    const char *leader = NULL;
    double lead = 0, total = 0, weight = 0;
    /* Boyer and Moore's vote: only the last leader can have a majority. */
    for (guint i = 0; i < row->spots->len; i++) {
        const struct spot *spot = row->spots->pdata[i];
        if (spot->program != program || spot->side != IN_NEW)
            continue;
        total += spot->weight;
        lead += spot->place->symbol == leader ? spot->weight : -spot->weight;
        leader = lead < 0 ? spot->place->symbol : leader;
        lead = fabs(lead);
    }
    for (guint i = 0; leader && i < row->spots->len; i++) {
        struct spot *spot = row->spots->pdata[i];
        if (spot->program == program && spot->place->symbol == leader &&
            g_strcmp0(spot->place->module, program->exe) == 0) {
            g_ptr_array_add(spots, spot);
            weight += spot->weight;
        }
    }
    if (weight <= total / 2 || program_is_brief(program))
        return;
    cause->symbol = leader;
    cause->line = line_of(worst_spot(row, spots)->place, pool);
    cause->callers = callers_that_gained(row, spots, pool);
}

struct cause cause_of_program(const struct breakdown *row, const struct program_work *program,
                              struct pool *pool)
{
    struct cause cause = {.module = program->exe,
                          .program = program->exe,
                          .is_program = true,
                          .base_processes = program->processes[IN_BASE],
                          .new_processes = program->processes[IN_NEW]};
    name_main_function(row, program, &cause, pool);
    return cause;
}

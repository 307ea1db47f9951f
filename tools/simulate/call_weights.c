#include "simulate/call_weights.h"

#include "core/base/json_text.h"
#include "core/record/sample_record.h"
#include "records/json_values.h"
#include "records/model.h"

/* With names at their longest, a line stays well below the readers' limit. */
enum { MOST_NAMES_IN_LINE = 128, MOST_CALLS_IN_LINE = 1024 };

struct numbered_call {
    guint caller, callee;
    uint64_t weight;
};

struct call_weights {
    struct record_output *output;
    struct line_owner owner;
    GHashTable *numbers; /* by name, from 1 */
    GPtrArray *new_names;
    GArray *calls;
};

struct call_weights *call_weights_new(struct record_output *output, struct line_owner owner)
{
    struct call_weights *weights = g_new(struct call_weights, 1);
    *weights = (struct call_weights){output, owner, g_hash_table_new(NULL, NULL), g_ptr_array_new(),
                                     g_array_new(FALSE, FALSE, sizeof(struct numbered_call))};
    return weights;
}

void call_weights_free(struct call_weights *weights)
{
    g_hash_table_unref(weights->numbers);
    g_ptr_array_unref(weights->new_names);
    g_array_unref(weights->calls);
    g_free(weights);
}

static guint number_of(struct call_weights *weights, const char *name)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(weights->numbers, name));
    if (number)
        return number;
    number = g_hash_table_size(weights->numbers) + 1;
    g_hash_table_insert(weights->numbers, (gpointer)name, GUINT_TO_POINTER(number));
    g_ptr_array_add(weights->new_names, (gpointer)name);
    return number;
}

void call_weights_add(struct call_weights *weights, const char *caller, const char *callee,
                      uint64_t weight)
{
    if (caller == callee || weight == 0)
        return;
    struct numbered_call call = {number_of(weights, caller), .weight = MIN(weight, INT64_MAX)};
    call.callee = number_of(weights, callee);
    g_array_append_val(weights->calls, call);
}

static void write_names(struct call_weights *weights)
{
    GPtrArray *names = weights->new_names;
    for (guint first = 0; first < names->len; first += MOST_NAMES_IN_LINE) {
        g_autoptr(json_t) list = json_array();
        for (guint i = first; i < MIN(names->len, first + MOST_NAMES_IN_LINE); i++)
            json_array_append_new(list, json_string(names->pdata[i]));
        g_autofree char *text = json_dumps(list, JSON_COMPACT);
        struct text *line = record_output_lines(weights->output);
        line_begin(line, LINE_FUNCTIONS, weights->owner);
        json_put_number(line, "first",
                        g_hash_table_size(weights->numbers) - names->len + first + 1);
        json_add_key(line, "functions");
        text_add(line, text);
        line_end(line);
    }
    g_ptr_array_set_size(names, 0);
}

static int compare_calls(gconstpointer a, gconstpointer b)
{
    const struct numbered_call *left = a, *right = b;
    int order = COMPARE(left->caller, right->caller);
    return order ? order : COMPARE(left->callee, right->callee);
}

/* Callgrind lists each place of a call apart. */
static void join_equal_calls(GArray *calls)
{
    g_array_sort(calls, compare_calls);
    struct numbered_call *all = (struct numbered_call *)calls->data;
    guint count = 0;
    for (guint i = 0; i < calls->len; i++) {
        if (count > 0 && compare_calls(&all[count - 1], &all[i]) == 0)
            all[count - 1].weight = MIN(all[count - 1].weight + all[i].weight, INT64_MAX);
        else
            all[count++] = all[i];
    }
    g_array_set_size(calls, count);
}

void call_weights_write(struct call_weights *weights, uint64_t time_us)
{
    GArray *calls = weights->calls;
    write_names(weights);
    join_equal_calls(calls);
    for (guint first = 0; first < calls->len; first += MOST_CALLS_IN_LINE) {
        struct text *line = record_output_lines(weights->output);
        line_begin(line, LINE_CALLS, weights->owner);
        json_put_number(line, "time_us", time_us);
        text_add(line, ",\"calls\":[");
        for (guint i = first; i < MIN(calls->len, first + MOST_CALLS_IN_LINE); i++) {
            const struct numbered_call *call = &g_array_index(calls, struct numbered_call, i);
            const uint64_t cells[] = {call->caller, call->callee, call->weight};
            for (size_t cell = 0; cell < G_N_ELEMENTS(cells); cell++) {
                json_add_comma(line);
                text_add_decimal(line, cells[cell]);
            }
        }
        text_add_char(line, ']');
        line_end(line);
    }
    g_array_set_size(calls, 0);
}

/* The keys that come of a program's arguments: `input`, `command`, and `process` with its detail.
 */
#include "records/command_line.h"
#include "support/messages.h"
#include "table/keys/build_inputs.h"
#include "table/report.h"

static gboolean require_arguments(struct key_use *use, GError **error)
{
    return dataset_has_arguments(use->dataset) ||
           refuse(error,
                  "--by %s needs the commands' arguments, and these records have none\n"
                  "record with args = on, which is the default, or PRETALLY_ARGS=on",
                  use->key->name);
}

static gboolean find_inputs(struct key_use *use, GError **error)
{
    (void)error;
    use->state = build_inputs_find(use->dataset);
    use->free_state = (GDestroyNotify)g_hash_table_unref;
    return TRUE;
}

static gboolean prepare_input(struct key_use *use, GError **error)
{
    return require_arguments(use, error) && find_inputs(use, error);
}

static void find_input(const struct key_use *use, const struct slice *slice,
                       struct key_value *values)
{
    values[0] = value_of_text(g_hash_table_lookup(use->state, slice->program));
}

static const struct key input_key = {"input",
                                     {{"input", .null_text = "(other)"}},
                                     .needs = NEEDS_ARGUMENTS,
                                     .shows_weighted_wall = true,
                                     .prepare = prepare_input,
                                     .find = find_input};
REGISTER(key, input_key);

static void note_no_inputs(struct report *report)
{
    const struct table *table = report->table;
    int field = table_find_field(table, input_key.name);
    for (guint i = 0; field >= 0 && i < table->rows->len; i++)
        if (((const struct row *)table->rows->pdata[i])->key[field].kind != VALUE_NULL)
            return;
    if (field >= 0)
        report_add_note(report, "input", false,
                        "no compile or link was recognised; the build may have been up to date, "
                        "and --by command shows what ran");
}

static const struct inspection no_inputs = {note_no_inputs};
REGISTER(inspection, no_inputs);

/* It takes the string. An empty one gives null. */
static struct key_value value_of_new(const struct key_use *use, char *text)
{
    g_autofree char *taken = text;
    return value_of_text(taken[0] ? pool_intern_string(use->dataset->pool, taken) : NULL);
}

static void find_command(const struct key_use *use, const struct slice *slice,
                         struct key_value *values)
{
    values[0] = value_of_new(use, command_line_whole(slice->program));
}

static const struct key command_key = {"command",
                                       {{.name = "command"}},
                                       .needs = NEEDS_ARGUMENTS,
                                       .shows_weighted_wall = true,
                                       .prepare = require_arguments,
                                       .find = find_command};
REGISTER(key, command_key);

static void find_process(const struct key_use *use, const struct slice *slice,
                         struct key_value *values)
{
    const char *input = g_hash_table_lookup(use->state, slice->program);
    values[0] = value_of_number(slice->program->pid);
    values[1] = value_of_text(slice->program->exe);
    values[2] = value_of_id(use, slice->program->id);
    values[3] = value_of_number(slice->program->number);
    values[4] =
        input ? value_of_text(input) : value_of_new(use, command_line_telling_part(slice->program));
}

static const struct key process_key = {"process",
                                       {{.name = "pid"},
                                        {.name = "exe"},
                                        {"id", .shown = FIELD_JSON_ONLY},
                                        {"program", .shown = FIELD_JSON_ONLY},
                                        {"detail", FIELD_IF_KNOWN, .null_text = ""}},
                                       .needs = NEEDS_ARGUMENTS,
                                       .is_one_off = true,
                                       .shows_weighted_wall = true,
                                       .prepare = find_inputs,
                                       .find = find_process};
REGISTER(key, process_key);

/* pprof's profile.proto. The keys other than the stack are labels. */
#include "render/format.h"
#include "render/words.h"
#include "support/messages.h"
#include "support/terminal.h"

/* The fields of each message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_COMMENT = 13
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME };

enum { THE_MAPPING = 1 };

/* A repeated field may come anywhere, so each string and function is written at its first use. */
struct profile_writer {
    FILE *output;
    GHashTable *strings;   /* their indexes */
    GHashTable *functions; /* a set of interned names. The id of each is the index of its name. */
};

static void add_varint(GString *message, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(message, (char)(number | 0x80));
    g_string_append_c(message, (char)number);
}

static GString *with_number(GString *message, uint64_t field, uint64_t number)
{
    message = message ? message : g_string_new(NULL);
    add_varint(message, field << 3);
    add_varint(message, number);
    return message;
}

/* Frees the part. */
static GString *with_part(GString *message, uint64_t field, GString *part)
{
    enum { LENGTH_DELIMITED = 2 };
    message = message ? message : g_string_new(NULL);
    add_varint(message, field << 3 | LENGTH_DELIMITED);
    add_varint(message, part->len);
    g_string_append_len(message, part->str, (gssize)part->len);
    g_string_free(part, TRUE);
    return message;
}

static void write_new(const struct profile_writer *writer, GString *fields)
{
    fwrite(fields->str, 1, fields->len, writer->output);
    g_string_free(fields, TRUE);
}

static uint64_t string_index(const struct profile_writer *writer, const char *text)
{
    gpointer index;
    if (g_hash_table_lookup_extended(writer->strings, text, NULL, &index))
        return GPOINTER_TO_UINT(index);
    guint next = g_hash_table_size(writer->strings);
    g_hash_table_insert(writer->strings, g_strdup(text), GUINT_TO_POINTER(next));
    g_autofree char *safe = printable(text);
    write_new(writer, with_part(NULL, PROFILE_STRING, g_string_new(safe)));
    return next;
}

static GString *pair_of_strings(const struct profile_writer *writer, const char *first,
                                const char *second)
{
    G_STATIC_ASSERT((int)TYPE_NAME == LABEL_KEY && (int)TYPE_UNIT == LABEL_TEXT);
    GString *pair = with_number(NULL, LABEL_KEY, string_index(writer, first));
    return with_number(pair, LABEL_TEXT, string_index(writer, second));
}

/* Each function has one location, with the same id. */
static uint64_t location_of(const struct profile_writer *writer, const char *name)
{
    uint64_t id = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->functions, name));
    if (id)
        return id;
    id = string_index(writer, name);
    g_hash_table_insert(writer->functions, (gpointer)name, GSIZE_TO_POINTER(id));
    GString *function = with_number(with_number(NULL, FUNCTION_ID, id), FUNCTION_NAME, id);
    GString *location =
        with_number(with_number(NULL, LOCATION_ID, id), LOCATION_MAPPING, THE_MAPPING);
    with_part(location, LOCATION_LINE, with_number(NULL, LINE_FUNCTION, id));
    write_new(writer,
              with_part(with_part(NULL, PROFILE_FUNCTION, function), PROFILE_LOCATION, location));
    return id;
}

/* Numbers are text too, since pprof drops a label of 0, as the first rank has. */
static void write_sample(const struct profile_writer *writer, const struct table *table,
                         const struct row *row)
{
    GString *sample = with_number(with_number(NULL, SAMPLE_VALUE, row->sums.samples), SAMPLE_VALUE,
                                  row->sums.weight);
    for (size_t i = 0; i < table->field_count; i++) {
        if (row->key[i].kind == VALUE_STACK) {
            GString *locations = g_string_new(NULL);
            for (const struct frame *frame = row->key[i].stack; frame; frame = frame->caller)
                add_varint(locations, location_of(writer, frame_name(frame)));
            with_part(sample, SAMPLE_LOCATIONS, locations);
        } else if (table->fields[i].shown != FIELD_JSON_ONLY) {
            g_autofree char *words = words_for_key(&table->fields[i], &row->key[i]);
            with_part(sample, SAMPLE_LABEL, pair_of_strings(writer, table->fields[i].name, words));
        }
    }
    write_new(writer, with_part(NULL, PROFILE_SAMPLE, sample));
}

static void write_head(const struct profile_writer *writer, const struct report *report)
{
    const struct table *table = report->table;
    int field = table_find_field(table, "event");
    const char *event = table->rows->len > 0 && !field_is_shown(table, (size_t)field)
                            ? ((const struct row *)table->rows->pdata[0])->key[field].text
                            : NULL;
    string_index(writer, "");
    uint64_t file = string_index(writer, "pretally");
    write_new(writer,
              with_part(NULL, PROFILE_SAMPLE_TYPE, pair_of_strings(writer, "samples", "count")));
    write_new(writer, with_part(NULL, PROFILE_SAMPLE_TYPE,
                                pair_of_strings(writer, event ? event : "weight",
                                                event_is_clock(event) ? "nanoseconds" : "count")));
    /* It tells pprof that the names are there, and that it need not look for binaries. */
    const struct dataset *dataset = table->dataset;
    if (dataset->runs->len > 0 && run_at(dataset, 0)->exe)
        file = string_index(writer, run_at(dataset, 0)->exe);
    GString *mapping = with_number(with_number(NULL, MAPPING_ID, THE_MAPPING), MAPPING_FILE, file);
    write_new(writer,
              with_part(NULL, PROFILE_MAPPING, with_number(mapping, MAPPING_HAS_FUNCTIONS, true)));
    for (guint i = 0; i < report->notes->len; i++)
        write_new(
            writer,
            with_number(NULL, PROFILE_COMMENT,
                        string_index(writer, g_array_index(report->notes, struct note, i).text)));
}

static gboolean write_pprof(FILE *output, const struct report *report, GError **error)
{
    if (terminal_width(output) > 0)
        return refuse(
            error,
            "pprof's format is binary, and is not written to a terminal\nadd -o profile.pprof");
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    const struct profile_writer writer = {output, strings, functions};
    write_head(&writer, report);
    for (size_t i = 0; i < report->table->rows->len; i++)
        write_sample(&writer, report->table, report->table->rows->pdata[i]);
    return TRUE;
}

static const struct format pprof = {"pprof", "exe", "stack", .write = write_pprof};
REGISTER(format, pprof);

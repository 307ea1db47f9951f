#include "simulate/callgrind_file.h"

#include "core/base/files.h"
#include "core/config/handoff.h"
#include "support/messages.h"

#include <stdlib.h>
#include <string.h>

#define TOTALS "totals:"

/* The records' numbers are signed. */
static const uint64_t MOST_COST = INT64_MAX;

enum { MOST_COLUMNS = 32 };
enum name_space { OBJECTS, FILES, FUNCTIONS, NAME_SPACE_COUNT };

static const char *const cost_names[COST_KIND_COUNT] = {
    "Ir", "Dr", "Dw", "I1mr", "D1mr", "D1mw", "ILmr", "DLmr", "DLmw", "Bc", "Bcm", "Bi", "Bim"};

struct parser {
    struct pool *pool;
    const struct dump_visitor *visitor;
    GHashTable *names[NAME_SPACE_COUNT];  /* by the numbers that stand for them */
    enum cost_kind columns[MOST_COLUMNS]; /* COST_KIND_COUNT for one that we do not know */
    size_t column_count;
    struct line_cost current;
    const char *callee, *callee_object; /* of the next call; the latter NULL for the caller's */
    const char *function_file, *lasting_file; /* the latter is that of the latest cost of its own */
    uint64_t sums[COST_KIND_COUNT];
    bool is_first, has_begun, is_done;
    bool follows_call; /* so the next costs are the callee's */
};

bool object_is_ours(const char *object)
{
    const char *name = path_base_name(object);
    return strcmp(name, LIBRARY_NAME) == 0 || g_str_has_prefix(name, "vgpreload_");
}

static struct span take_word(struct span *rest)
{
    *rest = span_trim(*rest);
    return span_take(rest, ' ');
}

static const char *intern_name(struct parser *parser, enum name_space space, struct span name)
{
    g_autofree char *bytes = g_strndup(name.start, name.length);
    /* A source file has one name, however it was included. */
    g_autofree char *path =
        space == FILES && g_path_is_absolute(bytes) ? g_canonicalize_filename(bytes, "/") : NULL;
    g_autofree char *spelling = record_spelling(path ? path : bytes);
    return pool_intern_string(parser->pool, spelling);
}

/* "(7) name" defines a number, "(7)" uses it, and "name" stands alone. NULL for an unknown number.
 */
static const char *read_name(struct parser *parser, enum name_space space, struct span text)
{
    struct span rest = text;
    uint64_t number;
    if (!span_skip(&rest, "(") || !span_number(span_take(&rest, ')'), 10, &number))
        return intern_name(parser, space, text);
    if (span_skip(&rest, " "))
        g_hash_table_insert(parser->names[space], GSIZE_TO_POINTER(number),
                            (gpointer)intern_name(parser, space, rest));
    return g_hash_table_lookup(parser->names[space], GSIZE_TO_POINTER(number));
}

static bool read_specification(struct parser *parser, struct span key, struct span value)
{
    /* A callee's file matters only for the number that it defines. */
    const char *unused;
    const struct {
        const char *key;
        enum name_space space;
        const char **name;
    } keys[] = {{"fn", FUNCTIONS, &parser->current.context},
                {"cfn", FUNCTIONS, &parser->callee},
                {"fl", FILES, &parser->current.file},
                {"fi", FILES, &parser->current.file},
                {"fe", FILES, &parser->current.file},
                {"cfi", FILES, &unused},
                {"cfl", FILES, &unused},
                {"ob", OBJECTS, &parser->current.object},
                {"cob", OBJECTS, &parser->callee_object}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!span_is(key, keys[i].key))
            continue;
        *keys[i].name = read_name(parser, keys[i].space, value);
        if (span_is(key, "fl"))
            parser->function_file = parser->current.file;
        if (span_is(key, "fn"))
            parser->lasting_file = parser->current.file = parser->function_file;
        return *keys[i].name != NULL;
    }
    return parser->follows_call = span_is(key, "calls");
}

/* Zeros at the end are left out. */
static bool read_costs(const struct parser *parser, struct span rest, uint64_t *costs)
{
    memset(costs, 0, COST_KIND_COUNT * sizeof *costs);
    struct span word;
    for (size_t column = 0; (word = take_word(&rest)).length > 0; column++) {
        uint64_t cost;
        if (column == parser->column_count || !span_number(word, 10, &cost))
            return false;
        if (parser->columns[column] < COST_KIND_COUNT)
            costs[parser->columns[column]] = cost;
    }
    return true;
}

static bool read_call(struct parser *parser, struct span costs)
{
    struct line_cost *current = &parser->current;
    const char *object = g_steal_pointer(&parser->callee_object);
    struct call_cost call = {current->object, current->context, object ? object : current->object,
                             .callee_context = parser->callee};
    if (!call.callee_context || !read_costs(parser, costs, call.costs))
        return false;
    parser->visitor->call(&call, parser->visitor->context);
    /* Callgrind forgets that it has changed the file for a call. */
    current->file = parser->lasting_file;
    parser->follows_call = false;
    return true;
}

static bool read_cost_line(struct parser *parser, struct span rest)
{
    struct line_cost *current = &parser->current;
    if (!parser->has_begun || !current->object || !current->file || !current->context ||
        !span_number(take_word(&rest), 10, &current->line) || current->line > UINT32_MAX)
        return false;
    if (parser->follows_call)
        return read_call(parser, rest);
    if (!read_costs(parser, rest, current->costs))
        return false;
    for (size_t i = 0; i < COST_KIND_COUNT; i++) {
        if (current->costs[i] > MOST_COST - parser->sums[i])
            return false;
        parser->sums[i] += current->costs[i];
    }
    parser->visitor->cost(current, parser->visitor->context);
    parser->lasting_file = current->file;
    return true;
}

static bool read_events(struct parser *parser, struct span rest)
{
    parser->column_count = 0;
    for (struct span word; (word = take_word(&rest)).length > 0;) {
        enum cost_kind kind = 0;
        while (kind < COST_KIND_COUNT && !span_is(word, cost_names[kind]))
            kind++;
        if (parser->column_count == MOST_COLUMNS)
            return false;
        parser->columns[parser->column_count++] = kind;
    }
    return true;
}

static bool read_trigger(struct parser *parser, struct span text)
{
    if (parser->has_begun)
        return false;
    g_autofree char *trigger = g_strndup(text.start, text.length);
    parser->has_begun = true;
    parser->is_done = !parser->visitor->begin(trigger, parser->is_first, parser->visitor->context);
    return true;
}

static bool read_header(struct parser *parser, struct span line)
{
    uint64_t totals[COST_KIND_COUNT];
    if (span_skip(&line, "desc: Timerange: Basic block "))
        parser->is_first = span_is(take_word(&line), "0");
    else if (span_skip(&line, "desc: Trigger: "))
        return read_trigger(parser, line);
    else if (span_skip(&line, "events:"))
        return read_events(parser, line);
    else if (span_skip(&line, "positions:"))
        return span_is(span_trim(line), "line");
    else if (span_skip(&line, TOTALS))
        return parser->is_done = parser->has_begun && read_costs(parser, line, totals) &&
                                 memcmp(totals, parser->sums, sizeof totals) == 0;
    return true;
}

static bool read_line(struct parser *parser, struct span line)
{
    if (line.length == 0 || line.start[0] == '#')
        return true;
    if (!g_ascii_isalpha(line.start[0]))
        return read_cost_line(parser, line);
    size_t length = 0;
    while (length < line.length && g_ascii_isalpha(line.start[length]))
        length++;
    if (length == line.length)
        return false;
    if (line.start[length] == '=')
        return read_specification(parser, (struct span){line.start, length},
                                  span_from(line, length + 1));
    return line.start[length] == ':' && read_header(parser, line);
}

gboolean callgrind_file_read(FILE *file, struct pool *pool, const struct dump_visitor *visitor,
                             GError **error)
{
    struct parser parser = {pool, .visitor = visitor};
    for (size_t i = 0; i < NAME_SPACE_COUNT; i++)
        parser.names[i] = g_hash_table_new(NULL, NULL);
    char *line = NULL;
    size_t size = 0, number = 0;
    bool is_good = true;
    for (ssize_t length;
         is_good && !parser.is_done && (length = getline(&line, &size, file)) > 0;) {
        number++;
        is_good =
            line[length - 1] == '\n' && read_line(&parser, (struct span){line, (size_t)length - 1});
    }
    free(line);
    for (size_t i = 0; i < NAME_SPACE_COUNT; i++)
        g_hash_table_unref(parser.names[i]);
    if (!is_good)
        return refuse(error, "has a line %zu that cannot be read, or does not add up", number);
    return parser.is_done || refuse(error, "is cut short");
}

bool callgrind_file_is_whole(FILE *file)
{
    char tail[1024];
    if (fseeko(file, -(off_t)sizeof tail, SEEK_END) != 0)
        rewind(file);
    size_t length = fread(tail, 1, sizeof tail, file);
    return length > 0 && tail[length - 1] == '\n' &&
           memmem(tail, length, "\n" TOTALS, strlen("\n" TOTALS));
}

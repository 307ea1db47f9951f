#include "symbols/code_event.h"

#include "records/model.h"
#include "support/messages.h"
#include "support/sorted.h"

bool path_is_of_memory(const char *path)
{
    static const char *const memories[] = {"//anon", "/memfd:", "/dev/zero", "/anon_hugepage",
                                           "/SYSV",  "[anon",   "[heap]",    "[stack]"};
    bool found = !path || !path[0];
    for (size_t i = 0; !found && i < G_N_ELEMENTS(memories); i++)
        found = g_str_has_prefix(path, memories[i]);
    return found;
}

const char *code_name_intern(struct pool *pool, struct span bytes)
{
    if (bytes.length == 0)
        return NULL;
    TEXT_ON_STACK(cut, LONGEST_CODE_NAME + 1);
    text_add_abridged(&cut, bytes, LONGEST_CODE_NAME);
    g_autofree char *spelling = record_spelling(cut.data);
    return pool_intern_string(pool, spelling);
}

static int compare_lines(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct code_line *)left)->offset,
                   ((const struct code_line *)right)->offset);
}

void code_event_set_lines(struct code_event *event, GArray *lines, struct pool *pool)
{
    g_array_sort(lines, compare_lines);
    event->line_count = lines->len;
    event->lines = pool_copy(pool, lines->data, lines->len * sizeof *event->lines);
}

const struct code_line *code_event_line(const struct code_event *event, uint64_t offset)
{
    size_t after = count_up_to(&(struct code_line){.offset = offset}, event->lines,
                               event->line_count, sizeof *event->lines, compare_lines);
    return after > 0 && event->lines[after - 1].number ? &event->lines[after - 1] : NULL;
}

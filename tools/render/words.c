#include "render/words.h"

#include "records/command_line.h"

#include <inttypes.h>
#include <math.h>

char *words_grouped(double number, int decimals)
{
    GString *words = g_string_new(NULL);
    g_string_printf(words, "%.*f", decimals, number);
    gssize first_digit = words->str[0] == '-';
    for (gssize end = (gssize)strcspn(words->str, "."); end - 3 > first_digit; end -= 3)
        g_string_insert_c(words, end - 3, ',');
    return g_string_free(words, FALSE);
}

static char *with_unit(double number, int decimals, const char *unit)
{
    g_autofree char *digits = words_grouped(number, decimals);
    return g_strconcat(digits, unit, NULL);
}

/* One unit for each kind, so that a column can be compared by eye. */
char *words_for_value(double value, enum unit unit)
{
    if (isnan(value))
        return g_strdup("-");
    switch (unit) {
    case UNIT_NANOSECONDS:
        return with_unit(value / 1e6, 2, " ms");
    case UNIT_BYTES:
        return with_unit(value / (1024 * 1024), 1, " MiB");
    case UNIT_RATIO:
        return value != 0 && fabs(value) < 0.005 ? g_strdup_printf("%.2g", value)
                                                 : words_grouped(value, 2);
    case UNIT_FRACTION:
        return with_unit(value * 100, 2, "%");
    default:
        return words_grouped(value, 0);
    }
}

char *words_among(double value, enum unit unit, double largest)
{
    const double long_ns = 100e9, vanishing_ns = 0.01e9;
    if (unit == UNIT_NANOSECONDS && largest >= long_ns && (value >= vanishing_ns || value == 0))
        return with_unit(value / 1e9, 2, " s");
    return words_for_value(value, unit);
}

const char *words_for_marks(const struct measure *measure, const struct sums *sums)
{
    if (measure->kind == OF_CPU_TIME || measure->kind == OF_USAGE)
        return sums->incomplete && !isnan(measure_value(measure, sums)) ? ">" : "";
    const struct cell *cell = measure->kind == OF_EVENT ? &sums->cells[measure->index] : NULL;
    bool is_scaled = cell && cell->status == STATUS_SCALED;
    return cell && cell->missing ? (is_scaled ? ">~" : ">") : is_scaled ? "~" : "";
}

char *words_for_key(const struct key_field *field, const struct key_value *value)
{
    switch (value->kind) {
    case VALUE_TEXT:
        return g_strdup(value->text);
    case VALUE_NUMBER:
        return g_strdup_printf("%" PRId64, value->number);
    case VALUE_STACK:
        return stack_spelling(value->stack);
    case VALUE_SECONDS:
        return g_strdup_printf("%.3f", (double)value->number / 1e6);
    default:
        return g_strdup(field->null_text ? field->null_text : "(none)");
    }
}

char *words_for_command(const struct program *program, size_t longest)
{
    g_autofree char *whole = command_line_whole(program);
    size_t length = strlen(whole);
    if (length <= longest)
        return g_steal_pointer(&whole);
    const char *gap = g_utf8_find_prev_char(whole, whole + longest / 2 + 1);
    const char *tail = g_utf8_find_next_char(whole + length - longest / 2 - 1, NULL);
    return g_strdup_printf("%.*s...%s", (int)(gap - whole), whole, tail);
}

char *words_for_ending(const struct program *program)
{
    const struct reading *end = program->end;
    if (!end && program->sandboxed)
        return g_strdup("unknown, behind a seccomp filter");
    if (!end)
        return g_strdup(program->unrecorded ? "no record" : "killed or still running");
    if (end->reason == REASON_EXEC)
        return g_strconcat("exec", end->name ? " of " : NULL, end->name, NULL);
    if (end->code < 0)
        return g_strdup(record_reason_names[end->reason]);
    return g_strdup_printf("%s %d", end->reason == REASON_SIGNAL ? "signal" : "status", end->code);
}

bool field_is_shown(const struct table *table, size_t field)
{
    for (guint i = 0; table->fields[field].shown == FIELD_IF_KNOWN && i < table->rows->len; i++)
        if (((const struct row *)table->rows->pdata[i])->key[field].kind != VALUE_NULL)
            return true;
    const struct key_value *first = NULL;
    for (guint i = 0; table->fields[field].shown == FIELD_IF_VARIED && i < table->rows->len; i++) {
        const struct key_value *value = &((const struct row *)table->rows->pdata[i])->key[field];
        first = first ? first : value;
        if (value->kind != first->kind || value->number != first->number)
            return true;
    }
    return table->fields[field].shown == FIELD_ALWAYS;
}

#include "render/words.h"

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

char *words_for_key(const struct key_field *field, const struct key_value *value)
{
    switch (value->kind) {
    case VALUE_TEXT:
        return g_strdup(value->text);
    case VALUE_NUMBER:
        return g_strdup_printf("%" PRId64, value->number);
    case VALUE_SECONDS:
        return g_strdup_printf("%.3f", (double)value->number / 1e6);
    default:
        return g_strdup(field->null_text ? field->null_text : "(none)");
    }
}

bool field_is_shown(const struct table *table, size_t field)
{
    const struct key_value *first = NULL;
    for (guint i = 0; table->fields[field].shown == FIELD_IF_VARIED && i < table->rows->len; i++) {
        const struct key_value *value = &((const struct row *)table->rows->pdata[i])->key[field];
        first = first ? first : value;
        if (value->kind != first->kind || value->number != first->number)
            return true;
    }
    return table->fields[field].shown == FIELD_ALWAYS;
}

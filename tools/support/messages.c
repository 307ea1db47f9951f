#include "support/messages.h"

#include "core/base/json_text.h"
#include "core/base/spelling.h"

#include <stdio.h>
#include <stdlib.h>

static void say(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
static void say(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *line = printable(lines[i]);
        fprintf(stderr, "%s%s\n", i == 0 ? "pretally: " : "          ", line);
    }
}

void notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}

void fail_on(const GError *error)
{
    if (error)
        fail("%s", error->message);
}

gboolean refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("pretally"), 0, format, arguments));
    va_end(arguments);
    return FALSE;
}

char *suggestion(const char *typed, const char *const *words)
{
    struct spelling spelling = {.typed = span_of(typed)};
    for (; *words; words++)
        spelling_offer(&spelling, span_of(*words));
    TEXT_ON_STACK(message, 256);
    spelling_suggest(&spelling, &message);
    return g_strdup(message.data);
}

static bool stands_for_byte(gunichar character)
{
    return character >= JSON_RAW_BYTE_BASE + 0x80 && character <= JSON_RAW_BYTE_BASE + 0xFF;
}

/* Besides controls, these reorder or break the line around them. */
static bool acts_on_terminal(gunichar character)
{
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *printable(const char *text)
{
    g_autofree char *bytes = original_bytes(text);
    GString *shown = g_string_new(NULL);
    for (const char *next = bytes; *next;) {
        gunichar character = g_utf8_get_char_validated(next, -1);
        if (!g_unichar_validate(character) || acts_on_terminal(character)) {
            g_string_append_printf(shown, "\\x%02x", (unsigned char)*next++);
        } else {
            g_string_append_unichar(shown, character);
            next = g_utf8_next_char(next);
        }
    }
    return g_string_free(shown, FALSE);
}

char *record_spelling(const char *bytes)
{
    GString *spelling = g_string_new(NULL);
    while (*bytes) {
        gunichar character = g_utf8_get_char_validated(bytes, -1);
        if (!g_unichar_validate(character) || stands_for_byte(character)) {
            g_string_append_unichar(spelling, JSON_RAW_BYTE_BASE + (unsigned char)*bytes++);
        } else {
            g_string_append_unichar(spelling, character);
            bytes = g_utf8_next_char(bytes);
        }
    }
    return g_string_free(spelling, FALSE);
}

char *original_bytes(const char *spelling)
{
    GString *bytes = g_string_new(NULL);
    while (*spelling) {
        gunichar character = g_utf8_get_char_validated(spelling, -1);
        if (stands_for_byte(character)) {
            g_string_append_c(bytes, (char)(character - JSON_RAW_BYTE_BASE));
            spelling = g_utf8_next_char(spelling);
        } else {
            g_string_append_c(bytes, *spelling++);
        }
    }
    return g_string_free(bytes, FALSE);
}

#include "records/command_line.h"

#include <glib.h>

enum { LONGEST_TELLING_PART = 60 };

enum brevity { KEEP_ALL, DROP_OPTIONS, DROP_FOLDERS };

char *command_line_whole(const struct program *program)
{
    GString *command = g_string_new(NULL);
    for (const char *const *word = program->arguments; word && *word; word++) {
        bool is_plain = (*word)[0] && !strpbrk(*word, " \t\n\"'\\$&|;<>()*?#~`");
        g_autofree char *quoted = is_plain ? NULL : g_shell_quote(*word);
        g_string_append_printf(command, "%s%s", command->len ? " " : "", is_plain ? *word : quoted);
    }
    if (command->len == 0 && (program->traits->path || program->exe))
        g_string_append(command, program->traits->path ? program->traits->path : program->exe);
    return g_string_free(command, FALSE);
}

/* An argument may be a whole script, so it is taken word by word. */
static void add_words(GString *part, const char *argument, enum brevity brevity)
{
    static const char spaces[] = " \t\r\n";
    for (const char *word = argument, *end; *(word += strspn(word, spaces)); word = end) {
        end = word + strcspn(word, spaces);
        if (brevity >= DROP_OPTIONS && word[0] == '-')
            continue;
        const char *slash =
            brevity >= DROP_FOLDERS ? memrchr(word, '/', (size_t)(end - 1 - word)) : NULL;
        word = slash ? slash + 1 : word;
        if (part->len > 0)
            g_string_append_c(part, ' ');
        g_string_append_len(part, word, end - word);
    }
}

static bool fits(const GString *part)
{
    return g_utf8_strlen(part->str, -1) <= LONGEST_TELLING_PART;
}

static GString *words_of(const char *const *arguments, enum brevity brevity)
{
    GString *part = g_string_new(NULL);
    for (size_t i = 1; arguments && arguments[0] && arguments[i]; i++)
        add_words(part, arguments[i], brevity);
    return part;
}

char *command_line_telling_part(const struct program *program)
{
    GString *part = words_of(program->arguments, KEEP_ALL);
    for (enum brevity brevity = DROP_OPTIONS; brevity <= DROP_FOLDERS && !fits(part); brevity++) {
        g_autoptr(GString) shorter = words_of(program->arguments, brevity);
        if (shorter->len > 0)
            g_string_assign(part, shorter->str);
    }
    if (!fits(part)) {
        gssize head = g_utf8_offset_to_pointer(part->str, LONGEST_TELLING_PART / 2) - part->str;
        const char *tail =
            g_utf8_offset_to_pointer(part->str + part->len, 3 - LONGEST_TELLING_PART / 2);
        g_string_insert(g_string_erase(part, head, tail - part->str - head), head, "...");
    }
    return g_string_free(part, FALSE);
}

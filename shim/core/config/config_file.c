#include "core/config/config_file.h"

#include "core/base/files.h"
#include "core/base/spelling.h"
#include "core/base/sys.h"

#include <string.h>

struct parse {
    struct settings *settings;
    const bool *outranked;
    const char *name;
    unsigned line;
    struct text section;
    unsigned section_line;
    unsigned set_on_line[SETTING_COUNT];
    struct text *why;
    struct text discarded;
    bool failed;
};

/* Where to explain a mistake. Only the first is kept, since it often causes the rest. */
static struct text *mistake_on(struct parse *parse, unsigned line)
{
    if (parse->failed)
        return &parse->discarded;
    parse->failed = true;
    text_add_all(parse->why, parse->name, ":");
    text_add_decimal(parse->why, line);
    text_add(parse->why, ": ");
    return parse->why;
}

static struct text *mistake(struct parse *parse)
{
    return mistake_on(parse, parse->line);
}

static struct span take_line(struct span *rest)
{
    struct span line = {rest->start, 0};
    while (line.length < rest->length && !strchr("\r\n", line.start[line.length]))
        line.length++;
    *rest = span_from(*rest, line.length);
    if (!span_skip(rest, "\r\n"))
        *rest = span_from(*rest, 1);
    return line;
}

/* Text from a web page has no-break spaces, which look like the others. Quotes keep them. */
static struct span copy_with_plain_spaces(struct text copy, struct span line)
{
    for (bool quoted = false; line.length > 0;) {
        if (!quoted && span_skip(&line, "\xC2\xA0")) {
            text_add_char(&copy, ' ');
            continue;
        }
        quoted |= line.start[0] == '"' || line.start[0] == '\'';
        text_add_char(&copy, line.start[0]);
        line = span_from(line, 1);
    }
    return (struct span){copy.data, copy.length};
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\0';
}

/* "#42" inside a label is text; "# 42" is a comment. */
static struct span without_comment(const char *value)
{
    size_t length = 0;
    for (; value[length]; length++) {
        bool marker = value[length] == ';' || (value[length] == '#' && is_blank(value[length + 1]));
        if (marker && (length == 0 || is_blank(value[length - 1])))
            break;
    }
    return span_trim((struct span){value, length});
}

static bool unquote(struct parse *parse, const char *raw, struct span *value)
{
    *value = without_comment(raw);
    if (raw[0] != '"' && raw[0] != '\'')
        return true;
    const char *close = strchr(raw + 1, raw[0]);
    if (!close) {
        text_add(mistake(parse), "the quote is never closed; add the closing one");
        return false;
    }
    /* With more text after the quote, as in a metric's "a" / "b", the quotes are the value's. */
    struct span after = span_trim(span_of(close + 1));
    if (after.length == 0 || strchr(";#", after.start[0]))
        *value = (struct span){raw + 1, (size_t)(close - raw - 1)};
    return true;
}

static void add_table_entry(struct parse *parse, enum setting setting, const char *key,
                            struct span value)
{
    struct settings *settings = parse->settings;
    struct span old = span_of(settings->values[setting]);
    if (!key[0] || value.length == 0) {
        text_add(mistake(parse), "expected 'name = definition'");
        return;
    }
    if (old.length + strlen(key) + value.length > SETTING_LONGEST_TABLE) {
        text_add(mistake(parse), "the section is longer than 32 KiB; remove some entries");
        return;
    }
    /* A table that ends the arena grows in place, so that a long one is not copied each time. */
    if (old.length > 0 && old.start + old.length + 1 == settings->arena->next)
        settings->arena->next--;
    else
        settings->values[setting] = NULL;
    struct text table = arena_text(settings->arena);
    if (!settings->values[setting]) {
        text_add_span(&table, old);
        settings->values[setting] = table.data;
    }
    text_add_all(&table, key, "=");
    text_add_span(&table, value);
    text_add_char(&table, '\n');
    arena_keep(settings->arena, &table);
}

static void apply(struct parse *parse, enum setting setting, struct span value)
{
    struct settings *settings = parse->settings;
    const char *key = setting_definitions[setting].key;
    if (parse->outranked && parse->outranked[setting])
        return;
    const char *before = settings->values[setting];
    TEXT_ON_STACK(why, 256);
    if (!settings_set(settings, setting, value, &why)) {
        text_add_all(mistake(parse), key, ": ", why.data);
        return;
    }
    const char *after = settings->values[setting];
    if (parse->set_on_line[setting] && !span_is(span_of(before), after ? after : "")) {
        struct text *message = mistake(parse);
        text_add_all(message, "'", key, "' has another value on line ");
        text_add_decimal(message, parse->set_on_line[setting]);
        text_add(message, "; keep one of them");
    }
    parse->set_on_line[setting] = parse->line;
}

static void explain_unknown(struct parse *parse, struct span section, const char *key)
{
    struct spelling sections = {.typed = section};
    struct spelling keys = {.typed = span_of(key)};
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        spelling_offer(&sections, span_of(setting_definitions[i].section));
        if (setting_definitions[i].kind != KIND_TABLE)
            spelling_offer(&keys, span_of(setting_definitions[i].key));
    }
    if (section.length > 0 && sections.distance > 0) {
        struct text *message = mistake_on(parse, parse->section_line);
        text_add(message, "unknown section [");
        text_add_span(message, section);
        text_add(message, "]");
        spelling_suggest(&sections, message);
        return;
    }
    const struct setting_definition *nearest = setting_definitions;
    while (strcmp(nearest->key, keys.nearest) != 0)
        nearest++;
    if (keys.distance == 0)
        text_add_all(mistake(parse), "'", key, "' belongs in the section [", nearest->section,
                     "]; move it there");
    else
        text_add_all(mistake(parse), "unknown key '", key, "'; did you mean '", nearest->key,
                     "' in [", nearest->section, "]?");
}

static void take_key(struct parse *parse, const char *key, const char *raw)
{
    struct span section = span_of(parse->section.data);
    struct span value;
    if (!unquote(parse, raw, &value))
        return;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const struct setting_definition *definition = &setting_definitions[i];
        if (!span_is_caseless(section, definition->section))
            continue;
        if (definition->kind == KIND_TABLE) {
            add_table_entry(parse, (enum setting)i, key, value);
            return;
        }
        if (span_is_caseless(span_of(key), definition->key)) {
            apply(parse, (enum setting)i, value);
            return;
        }
    }
    explain_unknown(parse, section, key);
}

/* Ends the span where it lies, in a copy that is ours to change. */
static const char *as_string(struct span span)
{
    ((char *)span.start)[span.length] = '\0';
    return span.start;
}

static void parse_line(struct parse *parse, struct span original)
{
    if (original.length > CONFIG_LONGEST_LINE) {
        text_add(mistake(parse), "the line is longer than 4096 bytes; shorten it");
        return;
    }
    TEXT_ON_STACK(copy, CONFIG_LONGEST_LINE + 1);
    span_skip(&original, "\xEF\xBB\xBF");
    struct span line = span_trim(copy_with_plain_spaces(copy, original));
    if (line.length == 0 || strchr(";#", line.start[0]))
        return;
    size_t key_length = strcspn(as_string(line), "=:");
    if (line.start[0] == '[' && span_has(line, ']')) {
        line = span_from(line, 1);
        text_truncate(&parse->section, 0);
        text_add_span(&parse->section, span_trim(span_take(&line, ']')));
        parse->section_line = parse->line;
    } else if (line.start[0] != '[' && key_length < line.length) {
        take_key(parse, as_string(span_trim((struct span){line.start, key_length})),
                 span_trim(span_from(line, key_length + 1)).start);
    } else {
        text_add(mistake(parse), "expected 'key = value' on one line, or '[section]'");
    }
}

bool config_parse(struct settings *settings, const char *name, struct span content,
                  const bool *outranked, struct text *why)
{
    if (span_has(content, '\0')) {
        text_add_all(why, name, ":1: this is UTF-16 or binary data; save it as UTF-8");
        return false;
    }
    char nothing[1], section[64];
    struct parse parse = {.settings = settings,
                          .outranked = outranked,
                          .name = name,
                          .section = text_over(section, sizeof section),
                          .why = why,
                          .discarded = text_over(nothing, sizeof nothing)};
    for (parse.line = 1; content.length > 0; parse.line++)
        parse_line(&parse, take_line(&content));
    return !parse.failed;
}

/* The file's length, or a negative errno. It may be a pipe. */
static long read_whole(const char *path, char *buffer, size_t size)
{
    int fd = sys_open(path, O_RDONLY, 0);
    if (fd < 0)
        return fd;
    long length = 0;
    long got;
    while ((got = sys_call(SYS_read, fd, buffer + length, size - (size_t)length)) > 0)
        length += got;
    sys_close(fd);
    return got < 0 ? got : length;
}

bool config_file_read(struct settings *settings, const char *path, const bool *outranked,
                      struct text *why)
{
    const size_t size = CONFIG_LARGEST_FILE + 1;
    char *buffer = sys_map(size);
    long length = buffer ? read_whole(path, buffer, size) : -ENOMEM;
    bool good = false;
    if (length < 0)
        text_add_all(why, "cannot read the config ", path, ": ", error_words((int)length),
                     "; check its path");
    else if (length > CONFIG_LARGEST_FILE)
        text_add_all(why, path, " is larger than 256 KiB; is it a config file?");
    else
        good = config_parse(settings, path, (struct span){buffer, (size_t)length}, outranked, why);
    if (buffer)
        sys_call(SYS_munmap, buffer, size);
    return good;
}

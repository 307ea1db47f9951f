#include "core/config/file_pattern.h"

#include "core/base/environment.h"
#include "core/record/record.h"

#include <string.h>

/* Control characters never reach a prepared name otherwise. */
enum { PID_MARK = 1, TIME_MARK = 2 };
/* With the pid, the time and a suffix, a name stays below NAME_MAX. */
enum { LONGEST_FIELD = 96, LONGEST_STEM = 208, LONGEST_EXTENSION = 16 };

static void add_field(struct text *prepared, struct span value)
{
    for (size_t i = 0; i < value.length && i < LONGEST_FIELD; i++) {
        /* Readers pass over hidden files. */
        bool hides = value.start[i] == '.' && prepared->length == 0;
        bool unsafe = value.start[i] == '/' || (unsigned char)value.start[i] < ' ' || hides;
        text_add_char(prepared, (char)(unsafe ? '_' : value.start[i]));
    }
}

static const char *find_rank(char *const *envp)
{
    for (const char *const *name = record_rank_variables; *name; name++) {
        const char *rank = environment_get(envp, *name);
        if (rank && rank[0])
            return rank;
    }
    return "0";
}

static bool add_variable(struct text *prepared, struct span *rest, char *const *envp)
{
    if (!span_skip(rest, "{") || !span_has(*rest, '}'))
        return false;
    TEXT_ON_STACK(name, 256);
    text_add_span(&name, span_take(rest, '}'));
    add_field(prepared, span_of(environment_get(envp, name.data)));
    return name.length > 0;
}

static bool add_directive(struct text *prepared, struct span *rest,
                          const struct pattern_values *values)
{
    char letter = rest->start[0];
    *rest = span_from(*rest, 1);
    switch (letter) {
    case 'e':
        add_field(prepared, span_of(values->program));
        return true;
    case 'h':
        add_field(prepared, span_of(values->host));
        return true;
    case 'r':
        add_field(prepared, span_of(find_rank(values->envp)));
        return true;
    case 'p':
        text_add_char(prepared, PID_MARK);
        return true;
    case 't':
        text_add_char(prepared, TIME_MARK);
        return true;
    case '%':
        text_add_char(prepared, '%');
        return true;
    default:
        return letter == 'q' && add_variable(prepared, rest, values->envp);
    }
}

bool file_pattern_prepare(struct text *prepared, const char *pattern,
                          const struct pattern_values *values, struct text *why)
{
    if (strchr(pattern, '/')) {
        text_add(why, "a file name cannot hold '/'; name the folder with the dir setting");
        return false;
    }
    for (struct span rest = span_of(pattern); rest.length > 0;) {
        struct span here = {rest.start, 1};
        rest = span_from(rest, 1);
        if (here.start[0] != '%') {
            add_field(prepared, here);
        } else if (!add_directive(prepared, &rest, values)) {
            text_add(why, "unknown pattern '");
            text_add_bytes(why, here.start, (size_t)(rest.start - here.start));
            text_add(why, "'; use %e, %h, %p, %t, %r, %q{VAR} or %%");
            return false;
        }
    }
    return true;
}

static void add_marked(struct text *name, struct span part, size_t room, pid_t pid,
                       uint64_t date_us)
{
    size_t limit = name->length + room;
    for (size_t i = 0; i < part.length && name->length < limit; i++) {
        if (part.start[i] == PID_MARK)
            text_add_decimal(name, (uint64_t)pid);
        else if (part.start[i] == TIME_MARK)
            text_add_decimal(name, date_us / 1000000);
        else
            text_add_char(name, part.start[i]);
    }
}

void file_pattern_finish(struct text *name, const char *prepared, pid_t pid, uint64_t date_us,
                         uint64_t suffix)
{
    struct span stem = span_of(prepared);
    struct span extension = span_of(strrchr(prepared, '.'));
    if (extension.length > LONGEST_EXTENSION)
        extension.length = 0;
    stem.length -= extension.length;

    add_marked(name, stem, LONGEST_STEM - LONGEST_EXTENSION, pid, date_us);
    if (suffix || prepared[0] == '\0') {
        text_add_char(name, '-');
        text_add_hex(name, suffix, 16);
    }
    add_marked(name, extension, LONGEST_EXTENSION, pid, date_us);
}

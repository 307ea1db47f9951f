#include "core/base/glob.h"

/* The length of the pattern's first element if it matches the character, else 0. */
static size_t match_element(struct span pattern, char character)
{
    const char *p = pattern.start;
    if (p[0] == '[') {
        size_t first = pattern.length > 1 && (p[1] == '!' || p[1] == '^') ? 2 : 1;
        bool found = false;
        for (size_t i = first; i < pattern.length; i++) {
            if (p[i] == ']' && i > first)
                return found == (first == 1) ? i + 1 : 0;
            unsigned char low = (unsigned char)p[i];
            if (i + 2 < pattern.length && p[i + 1] == '-' && p[i + 2] != ']')
                i += 2;
            found |=
                (unsigned char)character >= low && (unsigned char)character <= (unsigned char)p[i];
        }
    }
    if (p[0] == '\\' && pattern.length > 1)
        return p[1] == character ? 2 : 0;
    return p[0] == '?' || p[0] == character;
}

static bool glob_matches(struct span pattern, const char *name)
{
    struct span after_star = pattern;
    const char *retry = NULL;
    while (*name) {
        if (span_skip(&pattern, "*")) {
            after_star = pattern;
            retry = name;
            continue;
        }
        size_t matched = pattern.length > 0 ? match_element(pattern, *name) : 0;
        if (matched > 0) {
            pattern = span_from(pattern, matched);
            name++;
        } else if (retry) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    while (span_skip(&pattern, "*"))
        continue;
    return pattern.length == 0;
}

bool glob_list_matches(const char *patterns, const char *name)
{
    for (struct span rest = span_of(patterns); rest.length > 0;)
        if (glob_matches(span_trim(span_take(&rest, ',')), name))
            return true;
    return false;
}

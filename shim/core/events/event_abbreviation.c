#include "core/events/event_abbreviation.h"

enum { UNIT_LENGTH = 2, MOST_WORDS = 64 };

static struct span take_word(struct span *rest)
{
    struct span word = {rest->start, 0};
    while (word.length < rest->length && !span_has(span_of("_.:"), word.start[word.length]))
        word.length++;
    *rest = span_from(*rest, word.length + 1);
    return word;
}

/* As "brn" does "BRANCH". */
static bool shortens(struct span word, struct span full)
{
    size_t found = 0;
    for (size_t i = 0; i < full.length && found < word.length && (found > 0 || i == 0); i++)
        found += ascii_lower(full.start[i]) == ascii_lower(word.start[found]);
    return found == word.length && (found > 1 || found == full.length);
}

static bool pair_up(struct span name, struct span full)
{
    uint64_t taken = 0;
    size_t pairs = 0;
    while (full.length > 0) {
        struct span spelt_out = take_word(&full), rest = name;
        size_t place = 0;
        for (;; place++) {
            if (rest.length == 0 || place == MOST_WORDS)
                return false;
            if (shortens(take_word(&rest), spelt_out) && !(taken >> place & 1))
                break;
        }
        taken |= 1ULL << place;
        pairs++;
    }
    size_t words = 0;
    for (; name.length > 0; take_word(&name))
        words++;
    return words > 1 && words == pairs;
}

bool event_name_abbreviates(struct span name, struct span full)
{
    struct span after_unit = name;
    return pair_up(name, full) ||
           (take_word(&after_unit).length == UNIT_LENGTH && pair_up(after_unit, full));
}

#include "core/base/spelling.h"

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits between two words, ignoring letter case. Swapping two neighbours is one edit. */
static size_t edit_distance(struct span a, struct span b)
{
    unsigned char rows[3][SPELLING_LONGEST_WORD + 1];
    for (size_t i = 0; i <= a.length; i++) {
        unsigned char *row = rows[i % 3];
        const unsigned char *above = rows[(i + 2) % 3];
        const unsigned char *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                char left = ascii_lower(a.start[i - 1]);
                char right = ascii_lower(b.start[j - 1]);
                best = smaller(smaller(above[j], row[j - 1]) + 1,
                               above[j - 1] + (size_t)(left != right));
                if (i > 1 && j > 1 && left == ascii_lower(b.start[j - 2]) &&
                    right == ascii_lower(a.start[i - 2]))
                    best = smaller(best, two_above[j - 2] + (size_t)1);
            }
            row[j] = (unsigned char)best;
        }
    }
    return rows[a.length % 3][b.length];
}

static bool is_alike(const struct spelling *spelling)
{
    return spelling->nearest[0] && (2 * spelling->distance < spelling->typed.length ||
                                    2 * spelling->distance < span_of(spelling->nearest).length);
}

void spelling_offer(struct spelling *spelling, struct span word)
{
    if (word.length > SPELLING_LONGEST_WORD)
        return;
    struct span typed = spelling->typed;
    typed.length = smaller(typed.length, SPELLING_LONGEST_WORD);
    size_t distance = edit_distance(typed, word);
    /* "of" is as near to "on" as to "off", but only the longer is alike enough to suggest. */
    if (spelling->nearest[0] && distance + is_alike(spelling) > spelling->distance)
        return;
    spelling->distance = distance;
    struct text nearest = text_over(spelling->nearest, sizeof spelling->nearest);
    text_add_span(&nearest, word);
}

void spelling_offer_choices(struct spelling *spelling, const char *choices)
{
    for (struct span rest = span_of(choices); rest.length > 0;)
        spelling_offer(spelling, span_take(&rest, '|'));
}

bool spelling_is_a_slip(const struct spelling *spelling)
{
    return is_alike(spelling) && spelling->distance <= 2;
}

void spelling_suggest(const struct spelling *spelling, struct text *message)
{
    if (is_alike(spelling))
        text_add_all(message, "; did you mean '", spelling->nearest, "'?");
}

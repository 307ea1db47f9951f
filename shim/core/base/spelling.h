/* The valid word nearest to a mistyped one. */
#pragma once

#include "core/base/text.h"

enum { SPELLING_LONGEST_WORD = 127 };

/* Start from `{.typed = ...}`, offer every valid word, then read `nearest`. */
struct spelling {
    struct span typed;
    size_t distance;
    char nearest[SPELLING_LONGEST_WORD + 1];
};

void spelling_offer(struct spelling *spelling, struct span word);
/* Offers each word of a list like "none|cpu|thread". */
void spelling_offer_choices(struct spelling *spelling, const char *choices);
/* Adds "; did you mean 'word'?". */
void spelling_suggest(const struct spelling *spelling, struct text *message);

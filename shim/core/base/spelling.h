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
/* Whether only a few letters differ. Among thousands of names, one is always half alike. */
bool spelling_is_a_slip(const struct spelling *spelling);
/* Adds "; did you mean 'word'?", unless half of it differs. */
void spelling_suggest(const struct spelling *spelling, struct text *message);

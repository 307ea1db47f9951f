#include "table/usage_shares.h"

#include <glib.h>
#include <stdbool.h>

void usage_shares_add(struct usage *unclaimed, const struct usage *more)
{
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++) {
        uint64_t *sum = &unclaimed->fields[i];
        bool is_known = *sum != RECORD_UNKNOWN && more->fields[i] != RECORD_UNKNOWN;
        *sum = is_known ? *sum + more->fields[i] : RECORD_UNKNOWN;
    }
    unclaimed->fields[USAGE_PEAK_RSS_BYTES] = more->fields[USAGE_PEAK_RSS_BYTES];
}

/* Returns what is left of the amount. */
static uint64_t claim(struct usage *unclaimed, struct usage *share, size_t field, uint64_t amount)
{
    uint64_t *left = &unclaimed->fields[field];
    if (*left == RECORD_UNKNOWN)
        share->fields[field] = RECORD_UNKNOWN;
    if (*left == RECORD_UNKNOWN || amount == RECORD_UNKNOWN)
        return 0;
    uint64_t taken = MIN(amount, *left);
    *left -= taken;
    share->fields[field] += taken;
    return amount - taken;
}

struct usage usage_shares_claim(struct usage *unclaimed, const struct usage *wanted)
{
    struct usage share = {0};
    uint64_t excess[USAGE_FIELD_COUNT];
    for (size_t i = 0; i < USAGE_FIELD_COUNT; i++)
        excess[i] = i == USAGE_PEAK_RSS_BYTES ? 0 : claim(unclaimed, &share, i, wanted->fields[i]);
    /* The kernel estimates how CPU time divides, and for a thread apart from its process. */
    claim(unclaimed, &share, USAGE_SYSTEM_US, excess[USAGE_USER_US]);
    claim(unclaimed, &share, USAGE_USER_US, excess[USAGE_SYSTEM_US]);
    share.fields[USAGE_PEAK_RSS_BYTES] = unclaimed->fields[USAGE_PEAK_RSS_BYTES];
    return share;
}

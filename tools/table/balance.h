/* Fills in a report's `balances`, as one of its inspections. */
#pragma once

#include "table/keys.h"

/* What to read besides what the keys need, for the balance without waiting. */
unsigned balance_needs(const struct grouping *grouping);

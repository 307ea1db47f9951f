/* Why an event has no count, in the words of the record. */
#pragma once

#include "core/events/event_plan.h"
#include "core/record/record.h"

struct count_absence {
    enum count_status status;
    const char *reason;
};

/* Why a code that failed to open with `error` has no count. */
struct count_absence counters_explain(const struct event_code *code, int error);

/* A line's counts and resource usage are most of a dataset, and so are kept packed. */
#pragma once

#include "records/model.h"
#include "support/packed.h"

/* Cumulative. The parts of a hybrid CPU's event are already added. */
struct count {
    const char *event;
    uint64_t value; /* RECORD_UNKNOWN when it was lost */
    uint64_t enabled_ns;
    uint64_t running_ns;
};

void reading_set_counts(struct reading *reading, struct pool *pool, const struct count *counts,
                        size_t count);
/* That of `reading->events[index]`. */
struct count reading_count(const struct reading *reading, size_t index);

const struct packed *usage_pack(struct pool *pool, const struct usage *usage);
/* Of NULL, every field is unknown. */
struct usage usage_unpack(const struct packed *usage);

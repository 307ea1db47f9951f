/* The keys of a line that we know, gathered as the JSON goes by. For line_parser.c alone. */
#pragma once

#include "core/base/text.h"
#include "records/batch.h"
#include "records/numbers.h"
#include "records/scanning/parse_flags.h"

struct line_fields {
    const char *type;
    uint64_t version, id, parent, run, program, repeat, pid, ppid, interval_ms;
    uint64_t cpu, tid, code, born_us, lost, throttled, first;
    const char *reason, *name;
    bool excluded, elsewhere, has_arguments, has_variables, has_usage;
    bool misshapen; /* a key that we know holds the wrong kind of value */
    struct program start;
    struct traits traits;
    struct usage usage;
    struct left_out left_out; /* the one that is being read */
};

struct field_reader {
    struct line_fields fields;
    GArray *arguments, *left_out, *variables, *events, *counts;
    GArray *samples[SAMPLE_ARRAY_COUNT]; /* of uint64_t; filled only with PARSE_SAMPLES */
    struct field_walk *walk;
};

void field_reader_init(struct field_reader *reader, struct pool *pool, unsigned wanted);
void field_reader_clear(struct field_reader *reader);
/* NULL, or what is wrong with the line. */
const char *field_reader_read(struct field_reader *reader, struct span line);

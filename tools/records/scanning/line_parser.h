/* One line of JSON to the model, without building a tree. */
#pragma once

#include "core/base/text.h"
#include "records/batch.h"
#include "records/model.h"
#include "records/scanning/parse_flags.h"
#include "support/pool.h"

enum line_kind {
    KIND_START,
    KIND_READING,
    KIND_SPAWN,
    KIND_SAMPLES, /* these three only with PARSE_SAMPLES; else they are raw */
    KIND_FRAMES,
    KIND_NAMES,
    KIND_RAW,
    KIND_NEWER,
    KIND_BAD
};

struct parsed_line {
    enum line_kind kind;
    const char *type; /* for KIND_BAD, what is wrong with the line */
    uint64_t id;      /* of the process that it is about, or 0 */
    void *object;     /* a program, reading, spawn or batch, if objects are wanted */
};

struct line_parser;

struct line_parser *line_parser_new(struct pool *pool, unsigned wanted);
void line_parser_free(struct line_parser *parser);
struct parsed_line line_parse(struct line_parser *parser, struct span line);

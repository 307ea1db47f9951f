/* One line of JSON to the model, without building a tree. */
#pragma once

#include "core/base/text.h"
#include "records/batch.h"
#include "records/model.h"
#include "support/pool.h"

enum { LINE_DEEPEST_NESTING = 64 };

enum line_kind {
    KIND_START,
    KIND_READING,
    KIND_SPAWN,
    KIND_SAMPLES, /* these two only with PARSE_SAMPLES; else they are raw */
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

/* Flags. Without any, lines are only checked. */
enum { PARSE_OBJECTS = 1 << 0, PARSE_ARGUMENTS = 1 << 1, PARSE_SAMPLES = 1 << 2 };

struct line_parser;

struct line_parser *line_parser_new(struct pool *pool, unsigned wanted);
void line_parser_free(struct line_parser *parser);
struct parsed_line line_parse(struct line_parser *parser, struct span line);

/* One line of JSON to the model, without building a tree. */
#pragma once

#include "core/base/text.h"
#include "records/model.h"
#include "support/pool.h"

enum { LINE_DEEPEST_NESTING = 64 };

enum line_kind { KIND_START, KIND_READING, KIND_SPAWN, KIND_RAW, KIND_NEWER, KIND_BAD };

struct parsed_line {
    enum line_kind kind;
    const char *type; /* for KIND_BAD, what is wrong with the line */
    uint64_t id;      /* of the process that it is about, or 0 */
    void *object;     /* a program, reading or spawn, if objects are wanted */
};

enum parse_depth { PARSE_CHECK_ONLY, PARSE_OBJECTS, PARSE_OBJECTS_AND_ARGUMENTS };

struct line_parser;

struct line_parser *line_parser_new(struct pool *pool, enum parse_depth depth);
void line_parser_free(struct line_parser *parser);
struct parsed_line line_parse(struct line_parser *parser, struct span line);

/* What is wanted of a line, and how deep it may be. */
#pragma once

enum { LINE_DEEPEST_NESTING = 64 };

/* Without any, lines are only checked. */
enum { PARSE_OBJECTS = 1 << 0, PARSE_ARGUMENTS = 1 << 1, PARSE_SAMPLES = 1 << 2 };

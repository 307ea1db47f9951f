/* Every line of some PATHs: parsed on all cores, and handed over one at a time, in order. */
#pragma once

#include "records/line_parser.h"

struct scan {
    struct pool *pool; /* for the lines' strings and objects */
    enum parse_depth depth;
    bool keeps_text; /* of every line; a raw line's is always kept */
    /* Gets starts, readings, spawns and raw lines. What is wrong with a file arrives as a line of
     * the type "damage". A raw line that was given before does not arrive again. */
    void (*take)(const struct parsed_line *line, struct span text, void *context);
    void *context;
};

/* Fails if a PATH cannot be read, or holds a newer format. */
gboolean scan_paths(const struct scan *scan, const char *const *paths, GError **error);

/* Every line of some PATHs: parsed on all cores, and handed over one at a time, in order. */
#pragma once

#include "records/scanning/line_parser.h"

struct scan {
    struct pool *pool; /* for the lines' strings and objects */
    unsigned wanted;   /* the flags of line_parser_new() */
    bool keeps_text;   /* of every line; a raw line's is always kept */
    /* What is wrong with a file arrives as a raw line of the type "damage". A raw line or a batch
     * that was given before does not arrive again. */
    void (*take)(const struct parsed_line *line, struct span text, void *context);
    void *context;
};

/* Fails if a PATH cannot be read, or holds a newer format. */
gboolean scan_paths(const struct scan *scan, const char *const *paths, GError **error);

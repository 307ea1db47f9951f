/* The lines of one file, or of a range of it, in bounded memory. */
#pragma once

#include "core/base/text.h"

#include <glib.h>
#include <sys/types.h>

enum { LINE_LONGEST = 16 * 1024 * 1024 };

/* Zero it once; it keeps its buffer from file to file. */
struct line_source {
    char *buffer;
    size_t size, start, filled;
    int fd;
    off_t offset, end; /* `offset` is that of `start` */
    bool at_end;
    int error; /* an errno */
};

enum line_result { LINE_WHOLE, LINE_TOO_LONG, LINE_NO_MORE };

/* Takes the lines that start from `begin` up to `end`, or to the file's end if that is 0. */
void line_source_open(struct line_source *source, int fd, off_t begin, off_t end);
/* The line lasts until the next call. Of one that is too long, only the start is read. */
enum line_result line_source_next(struct line_source *source, struct span *line);
/* Passes over the rest of a line that was too long. */
void line_source_skip(struct line_source *source);

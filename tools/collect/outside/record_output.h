/* Lines that the tool records for a command, on their way to a file. */
#pragma once

#include "collect/watcher.h"
#include "core/record/sample_record.h"

#include <stdio.h>

struct record_output {
    struct text lines; /* composed here, until they are flushed */
    FILE *stream;
    char *path; /* NULL for a stream that is not ours to close */
    int error;  /* the first errno */
};

struct record_output record_output_over(FILE *stream);
/* A new file in the setup's folder, named as the shim would name that of the process `id`. Ends
 * with status 2 if there can be none. */
struct record_output record_output_create(const struct launch *launch, const char *exe,
                                          uint64_t id);

/* Where the next line is to be composed. Earlier ones are flushed, if there are many. */
struct text *record_output_lines(struct record_output *output);
/* Takes an array of struct taken_frame, and empties it. */
void record_output_add_frames(struct record_output *output, struct line_owner owner,
                              GArray *frames);
void record_output_flush(struct record_output *output);
/* Says so if anything could not be written. */
void record_output_close(struct record_output *output);

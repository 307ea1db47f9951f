/* How a program tells `run` which record is its own. It takes a name that spells its id for an
 * instant, and the kernel puts that into the ring with the pid as `run` sees it, in any namespace.
 */
#pragma once

#include "core/record/record_lines.h"

enum { NAME_TAG_SIZE = 16 };

/* False if the program's number is too high for a name. */
bool name_tag_encode(char name[NAME_TAG_SIZE], uint64_t run, struct line_owner owner);

/* The calling thread takes the tag as its name, and then its own again. */
void name_tag_show(uint64_t run, struct line_owner owner);

/* No record has these ids. A nested `run` shows the first, to say that it samples its descendants
 * itself. A program shows the second if it cannot write a record. */
enum { NAME_TAG_SAMPLER_ID, NAME_TAG_UNRECORDED_ID };

/* A tag of another kind says that the thread is about to start the program that the launch note at
 * `offset` describes: in its own process, or in its next child. */
enum launch_way { LAUNCH_BY_EXEC, LAUNCH_BY_SPAWN };
void name_tag_show_launch(uint64_t run, uint64_t offset, enum launch_way way);

enum name_kind {
    NAME_PLAIN,
    NAME_TAG_OF_RUN,
    NAME_TAG_OF_OTHER_RUN,
    NAME_LAUNCH_OF_RUN, /* the owner's `id` is the offset, and its `program` the way */
    NAME_LAUNCH_OF_OTHER_RUN,
};

enum name_kind name_tag_decode(const char *name, uint64_t run, struct line_owner *owner);

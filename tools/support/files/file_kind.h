/* What a file holds, judged by how it starts and never by its name. */
#pragma once

#include "core/base/text.h"

/* How every line that we write begins. */
#define LINE_OPENING "{\"type\":"

enum file_kind {
    FILE_OTHER,
    FILE_EMPTY,
    FILE_RECORDS,
    FILE_MERGED,
    FILE_TYPED_LINES, /* damaged records, or someone else's JSON that starts as they do */
    FILE_PRETTY_RECORDS,
    FILE_ARRAY_OF_RECORDS,
    FILE_UTF16_RECORDS,
    FILE_UTF16,
    FILE_COMPRESSED,
    FILE_ZIP,
    FILE_TAR,
    FILE_REPORT, /* what report, compare, versus, stat or hpmcount wrote */
};

enum { FILE_KIND_BYTES = 64 * 1024 };

/* `start` is the first FILE_KIND_BYTES of a file, or all that there is. */
enum file_kind file_kind_of(struct span start);
/* Anything but a regular file that can be read is FILE_OTHER. */
enum file_kind file_kind_at(const char *path);

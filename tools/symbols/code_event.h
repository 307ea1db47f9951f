/* What happens to a program's code, in the one shape that every source is turned into. */
#pragma once

#include "core/base/text.h"
#include "support/pool.h"

enum { LONGEST_CODE_NAME = 4096 };

/* It holds from its offset up to the next one's. Number 0 is no line. */
struct code_line {
    uint64_t offset;
    const char *file;
    uint32_t number;
};

enum code_change {
    CODE_MAPPED,   /* a file or anonymous memory became executable */
    CODE_RESIDENT, /* a mapping of a binary that was loaded with the program, and so stays */
    CODE_LISTED,   /* a method that is known without a time */
    CODE_LOADED,   /* a method; it unloads those that it overlaps */
    CODE_LINES,    /* for part of the method at the address; with size 0, up to its end */
    CODE_MOVED,    /* the method at `old_address` */
    CODE_UNLOADED, /* the method at the address, or else the one with that number */
};

/* Strings are interned, and spelled as in the records. */
struct code_event {
    enum code_change change;
    uint64_t time_us;
    uint64_t address, size;
    const char *name; /* the method's, or the mapped file's path */

    uint64_t file_offset, inode;
    const char *build_id;

    uint64_t old_address;
    /* Each client numbers its own methods, and is known by the address that it calls from. */
    uint64_t method, caller;
    struct code_line *lines; /* by offset */
    size_t line_count;
};

/* JITs also keep code in shared or named memory, which has a path but is no file to read. */
bool path_is_of_memory(const char *path);
/* Any bytes as a name, cut to LONGEST_CODE_NAME. NULL if there are none. */
const char *code_name_intern(struct pool *pool, struct span bytes);
/* Gives the event a copy of an array of struct code_line, in any order. */
void code_event_set_lines(struct code_event *event, GArray *lines, struct pool *pool);
/* The line at `offset`, or NULL. */
const struct code_line *code_event_line(const struct code_event *event, uint64_t offset);

/* The files that the command of a compiler, a linker or an archiver names. The tool finds them in
 * the recorded arguments. The shim does so itself where those will not tell: it cuts a long
 * command, and a build deletes its response files. */
#pragma once

#include "core/base/text.h"

enum { BUILD_LONGEST_PATH = 1024 };

enum build_tool {
    TOOL_NONE,
    TOOL_COMPILER,
    TOOL_RUSTC,
    TOOL_ASSEMBLER,
    TOOL_LINKER,
    TOOL_ARCHIVER
};

/* The paths are as they were written, and empty where there is none. */
struct build_files {
    char source[BUILD_LONGEST_PATH + 1]; /* the first */
    char output[BUILD_LONGEST_PATH + 1];
    uint64_t source_count;
};

/* By a program's base name, such as "aarch64-linux-gnu-g++-12". */
enum build_tool build_tool_of(const char *exe);

/* It reads no file. */
void build_files_find(struct build_files *files, enum build_tool tool, const char *const *argv);

/* For a program that is starting: adds the keys of its files, if its arguments hide any. */
void line_add_build_files(struct text *text, const char *exe, char *const *argv, bool are_cut);

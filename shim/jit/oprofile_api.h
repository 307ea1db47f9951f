/* OProfile's agent API. The calls that take an agent return 0, or -1 and set errno. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct oprofile_line {
    unsigned long address; /* where it starts */
    unsigned number;
    const char *file;
};

void *op_open_agent(void);
int op_close_agent(void *agent);
int op_write_native_code(void *agent, const char *name, uint64_t address, const void *code,
                         unsigned size);
/* After the load that they belong to. */
int op_write_debug_line_info(void *agent, const void *code, size_t count,
                             const struct oprofile_line *lines);
int op_unload_native_code(void *agent, uint64_t address);
int op_major_version(void);
int op_minor_version(void);

/* Our libopagent.so. */
#include "jit/adapter.h"
#include "jit/oprofile_api.h"

#include <errno.h>

static int notify(const void *agent, const struct jit_event *event)
{
    if (!agent) {
        errno = EINVAL;
        return -1;
    }
    if (event)
        adapter_notify(event);
    return 0;
}

void *op_open_agent(void)
{
    static char agent;
    return &agent;
}

int op_close_agent(void *agent)
{
    return notify(agent, NULL);
}

int op_write_native_code(void *agent, const char *name, uint64_t address, const void *code,
                         unsigned size)
{
    (void)code;
    return notify(agent, &(struct jit_event){JIT_LOAD, address, size, .name = name});
}

static struct jit_line line_at(const struct jit_event *event, size_t index)
{
    const struct oprofile_line *line = (const struct oprofile_line *)event->line_source + index;
    return (struct jit_line){line->address - event->address, line->number, line->file};
}

/* `code` may be a copy of what runs, so the method is found by the lines' own addresses. */
int op_write_debug_line_info(void *agent, const void *code, size_t count,
                             const struct oprofile_line *lines)
{
    (void)code;
    struct jit_event event = {JIT_LINES, UINT64_MAX, .line_count = lines ? count : 0,
                              .line_at = line_at, .line_source = lines};
    for (size_t i = 0; i < event.line_count; i++)
        event.address = lines[i].address < event.address ? lines[i].address : event.address;
    return notify(agent, event.line_count ? &event : NULL);
}

int op_unload_native_code(void *agent, uint64_t address)
{
    return notify(agent, &(struct jit_event){JIT_UNLOAD, .address = address});
}

int op_major_version(void)
{
    return 1;
}

int op_minor_version(void)
{
    return 0;
}

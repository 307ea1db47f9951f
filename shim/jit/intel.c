/* The collector that INTEL_JIT_PROFILER64 names. It is a library of its own, since from a preload
 * a name like Initialize would replace the host's. */
#include "jit/adapter.h"
#include "jit/intel_api.h"

#include <stdbool.h>

struct line_table {
    const struct intel_line *lines;
    uint32_t count;
    const char *file;
    bool has_starts;
};

/* By Intel's rule an offset is where its line ends. V8 and old LLVM send where it starts. */
static bool has_starts(const struct intel_method *method)
{
    return method->lines[0].offset == 0 &&
           method->lines[method->line_count - 1].offset < method->size;
}

static struct jit_line line_at(const struct jit_event *event, size_t index)
{
    const struct line_table *table = event->line_source;
    uint32_t start = table->has_starts ? table->lines[index].offset
                     : index > 0       ? table->lines[index - 1].offset
                                       : 0;
    return (struct jit_line){start, index < table->count ? table->lines[index].number : 0,
                             table->file};
}

static void announce(unsigned kind, const struct intel_method *method, const void *caller)
{
    struct jit_event event = {JIT_LOAD,     (uintptr_t)method->address,
                              method->size, method->name,
                              method->id,   .caller = caller};
    struct line_table table = {method->lines, .count = method->line_count};
    if (table.lines && table.count) {
        bool is_first_version = kind == INTEL_LOAD || kind == INTEL_UPDATE;
        table.file = is_first_version ? method->first.file : method->later.file;
        table.has_starts = has_starts(method);
        /* After the last end comes code without a line. */
        event.line_count = (size_t)table.count + !table.has_starts;
        event.line_at = line_at;
        event.line_source = &table;
    }
    /* As in native code, what is inlined has its own lines and its caller's name. An update need
     * not repeat the name. */
    if (kind == INTEL_INLINE_LOAD || (kind == INTEL_UPDATE && !method->name))
        event.change = JIT_LINES;
    if (event.size)
        adapter_notify(&event);
}

unsigned Initialize(void)
{
    return 1;
}

unsigned NotifyEvent(unsigned kind, void *data)
{
    const void *caller = __builtin_return_address(0);
    switch (data ? kind : INTEL_SHUTDOWN) {
    case INTEL_UNLOAD:
        adapter_notify(
            &(struct jit_event){JIT_UNLOAD, .method = *(const uint32_t *)data, .caller = caller});
        break;
    case INTEL_LOAD:
    case INTEL_LOAD_V2:
    case INTEL_LOAD_V3:
    case INTEL_UPDATE:
    case INTEL_INLINE_LOAD:
        announce(kind, data, caller);
        break;
    case INTEL_UPDATE_V2: /* marks bytes of a method as code or data: names and lines stay */
    default:
        break;
    }
    return 1;
}

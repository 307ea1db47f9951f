#include "core/events/event_tracepoint.h"

#include "core/base/files.h"
#include "core/base/glob.h"
#include "core/base/sys.h"
#include "core/events/event_sysfs.h"

#include <linux/perf_event.h>
#include <unistd.h>

enum event_problem event_find_tracepoints(const char *sysfs, struct text *folder)
{
    static const char mounts[][32] = {"/kernel/tracing/events/", "/kernel/debug/tracing/events/"};
    enum event_problem problem = EVENT_NO_TRACEFS;
    size_t start = folder->length;
    for (size_t i = 0; i < COUNT_OF(mounts); i++) {
        text_truncate(folder, start);
        text_add_all(folder, sysfs, mounts[i]);
        long result = sys_call(SYS_faccessat, AT_FDCWD, folder->data, X_OK);
        if (result == 0)
            return EVENT_FINE;
        if (result == -EACCES)
            problem = EVENT_TRACEFS_FORBIDDEN;
    }
    return problem;
}

enum event_problem event_tracepoint_encode(const char *sysfs, struct span name,
                                           struct event_code *code)
{
    TEXT_ON_STACK(folder, SYSFS_PATH_SIZE);
    enum event_problem problem = event_find_tracepoints(sysfs, &folder);
    if (problem != EVENT_FINE)
        return problem;
    struct span system = span_take(&name, ':');
    text_add_span(&folder, system);
    text_add_char(&folder, '/');
    text_add_span(&folder, name);
    int error = sysfs_read_number(folder.data, "/id", &code->config[0]);
    if (error)
        return error == -EACCES ? EVENT_TRACEFS_FORBIDDEN : EVENT_MISTYPED;
    code->type = PERF_TYPE_TRACEPOINT;
    /* System call tracepoints fire with the user's registers; all others with the kernel's. */
    if (!span_is(system, "syscalls"))
        code->flags |= EVENT_KERNEL_ONLY;
    return EVENT_FINE;
}

struct walk {
    const char *events; /* the folder */
    const char *systems, *names;
    const char *system;
    void (*visit)(const char *name, void *context);
    void *context;
};

/* Files like "filter" lie among the tracepoints, and ftrace's own records cannot be enabled. */
static void visit_tracepoint(const char *name, void *context)
{
    const struct walk *walk = context;
    TEXT_ON_STACK(text, SYSFS_PATH_SIZE);
    text_add_all(&text, walk->events, walk->system, "/", name, "/enable");
    if (!glob_list_matches(walk->names, name) ||
        sys_call(SYS_faccessat, AT_FDCWD, text.data, F_OK) != 0)
        return;
    text_truncate(&text, 0);
    text_add_all(&text, walk->system, ":", name);
    walk->visit(text.data, walk->context);
}

static void visit_system(const char *name, void *context)
{
    struct walk *walk = context;
    TEXT_ON_STACK(folder, SYSFS_PATH_SIZE);
    text_add_all(&folder, walk->events, name);
    walk->system = name;
    if (glob_list_matches(walk->systems, name))
        folder_each(folder.data, visit_tracepoint, walk);
}

void event_tracepoint_each(const char *sysfs, struct span pattern,
                           void (*visit)(const char *name, void *context), void *context)
{
    TEXT_ON_STACK(events, SYSFS_PATH_SIZE);
    TEXT_ON_STACK(systems, EVENT_LONGEST_NAME + 1);
    TEXT_ON_STACK(names, EVENT_LONGEST_NAME + 1);
    text_add_span(&systems, span_take(&pattern, ':'));
    text_add_span(&names, pattern);
    struct walk walk = {events.data, systems.data, names.data, NULL, visit, context};
    if (event_find_tracepoints(sysfs, &events) == EVENT_FINE)
        folder_each(events.data, visit_system, &walk);
}

/* A program that changes a test variable through libc gets a reading at that moment. */
#include "core/base/sys.h"
#include "counting/readings.h"
#include "pacing/pacing.h"
#include "primitives/next.h"
#include "primitives/placement.h"
#include "recording/self.h"

#include <stdatomic.h>
#include <string.h>

/* Returns whether they have changed. */
static bool note_variables(void)
{
    /* A fork in another thread copies whichever of the two is not being written. */
    static char snapshots[2][RECORD_MOST_VARIABLE_BYTES] PLACED_LAST;
    char *unused = snapshots[self.variables == snapshots[0]];
    struct text variables = text_over(unused, sizeof snapshots[0]);
    line_add_variables(&variables, environ, &self.settings);
    if (strcmp(variables.data, self.variables) == 0 || !self_is_recorded())
        return false;
    atomic_thread_fence(memory_order_release);
    self.variables = variables.data;
    readings_take((struct reading_line){.reason = REASON_TEST_CHANGE, .variables = variables.data});
    return true;
}

/* `entry` is a name, with or without a value; NULL stands for all. */
static int after_change(int result, const char *entry)
{
    static atomic_bool busy;
    if (result != 0 || !self.pid)
        return result;
    struct span rest = span_of(entry);
    if (entry && !record_is_test_variable(span_take(&rest, '='), &self.settings))
        return result;
    if (atomic_exchange(&busy, true))
        return result;
    bool has_changed = note_variables();
    atomic_store(&busy, false);
    if (has_changed)
        pacing_wait_for_twin();
    return result;
}

EXPORTED int setenv(const char *name, const char *value, int replace)
{
    return after_change(NEXT(setenv)(name, value, replace), name);
}

EXPORTED int putenv(char *entry)
{
    return after_change(NEXT(putenv)(entry), entry);
}

EXPORTED int unsetenv(const char *name)
{
    return after_change(NEXT(unsetenv)(name), name);
}

EXPORTED int clearenv(void)
{
    return after_change(NEXT(clearenv)(), NULL);
}

/* The ways in which a process ends of its own will, without running our exit handler. */
#include "primitives/next.h"
#include "process/libc_handlers.h"

EXPORTED void _exit(int status)
{
    libc_handlers_at_exit(status);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

EXPORTED void quick_exit(int status)
{
    libc_handlers_before_quick_exit(status);
    NEXT(quick_exit)(status);
    __builtin_unreachable();
}

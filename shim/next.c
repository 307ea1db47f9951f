#include "next.h"

#include <dlfcn.h>
#include <errno.h>

const struct next_functions *next(void)
{
    static struct next_functions functions;
    static bool resolved;
    if (resolved)
        return &functions;
    int host_errno = errno;
#define NEXT_RESOLVE(name) functions.name = dlsym(RTLD_NEXT, #name);
    NEXT_FUNCTIONS(NEXT_RESOLVE)
    NEXT_RESOLVE(sigset)
    /* A successful dlsym() has cleared what a missing function left for dlerror(). */
    resolved = true;
    errno = host_errno;
    return &functions;
}

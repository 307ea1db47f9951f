/* The threads that a host starts and names. */
#include "counting/host_threads.h"
#include "primitives/next.h"

#include <errno.h>

EXPORTED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    return host_threads_create(handle, attributes, routine, argument);
}

/* libc's does not call the public pthread_create(). */
EXPORTED int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    return host_threads_create_c11(handle, routine, argument);
}

EXPORTED int pthread_setname_np(pthread_t handle, const char *name)
{
    __typeof__(pthread_setname_np) *set_name = NEXT_LATE(pthread_setname_np);
    int error = set_name ? set_name(handle, name) : ENOSYS;
    if (!error)
        host_threads_rename(handle, name);
    return error;
}

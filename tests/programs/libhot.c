/* A library for hot.c to open, and a second client for tiny_jit.c to call Intel's API through. */
#include "hot.h"

void in_library(long milliseconds)
{
    SPIN_FOR_MS(milliseconds); /* the library's line */
}

int relay(int (*notify)(int kind, void *data), int kind, void *data)
{
    volatile int result = notify(kind, data);
    return result;
}

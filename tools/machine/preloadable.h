/* Whether the shim can count a program from inside. */
#pragma once

enum preload_obstacle {
    PRELOAD_WORKS,
    PRELOAD_STATIC,
    PRELOAD_PRIVILEGED,    /* setuid, setgid, or with file capabilities */
    PRELOAD_OTHER_MACHINE, /* 32-bit, or for another CPU */
    PRELOAD_GO,            /* it loads the shim, but ends without passing through libc */
};

/* For a script, it is the interpreter that counts. */
enum preload_obstacle preload_obstacle_of(const char *path);

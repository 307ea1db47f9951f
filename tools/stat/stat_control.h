/* perf's --control: another program switches the counters, through a descriptor or a FIFO. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct stat_control {
    int input;       /* -1 for none, and once it has ended */
    int answers;     /* -1 for none */
    GString *unread; /* the start of a line */
};

struct control_order {
    enum { CONTROL_ENABLE, CONTROL_DISABLE, CONTROL_LIST, CONTROL_NOTHING } verb;
    const char *event; /* NULL for all */
};

/* From "fd:N[,N]" or "fifo:PATH[,PATH]", or NULL for none. Ends with status 2 on a mistake. */
struct stat_control stat_control_open(const char *spelling);

/* Has each order that has come obeyed, and then acknowledges it. It does not wait for one. */
void stat_control_serve(struct stat_control *control,
                        void (*obey)(struct control_order order, void *context), void *context);

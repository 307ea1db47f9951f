/* The shim's only thread, which takes interval readings and empties the sampler's buffers. */
#pragma once

#include "core/record/record_lines.h"

bool ticker_is_wanted(void);

/* Call it before the counters are opened, so that they do not follow it. */
bool ticker_start(const struct start_line *start);

/* 0 if this process has no thread of ours. Without one, it makes no system call. */
pid_t ticker_tid(void);

/* Before a call that may change the host's user or groups. If it returns true, call the second
 * afterwards: our thread then has the caller's, or has ended. */
bool ticker_expect_new_identity(void);
void ticker_follow_identity(void);

/* Returns once the kernel has forgotten the thread. False if there was none. */
bool ticker_stop(void);

/* Stops the thread if it is in the way of that call. */
void ticker_before_unshare(int flags);
/* The same. True if the call is then worth a second try. */
bool ticker_after_failed_setns(int error);

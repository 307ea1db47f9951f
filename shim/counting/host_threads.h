/* The host's threads. They are followed only for `split = thread`, which gives each counters of its
 * own, and in a harness whose threads are tests, where each test gets them. */
#pragma once

#include "core/record/record_lines.h"

#include <pthread.h>
#include <threads.h>

/* Follows the caller, and the threads that are created from here on. Call it between
 * descriptors_begin() and descriptors_end(). */
void host_threads_start(bool by_thread, bool by_test);
bool host_threads_are_tests(void);
/* In the child of a fork. */
void host_threads_forget(void);

/* These stand in for pthread_create() and thrd_create(). */
int host_threads_create(pthread_t *handle, const pthread_attr_t *attributes,
                        void *(*routine)(void *), void *argument);
int host_threads_create_c11(thrd_t *handle, thrd_start_t routine, void *argument);
void host_threads_rename(pthread_t handle, const char *name);

/* The caller's own counters. */
void host_threads_enable_own(void);
/* With the claim held, and before the totals, which then hold all that the threads do. */
void host_threads_read(void);
/* After a read of the process's counters: those, with what only the tests' have counted. */
const struct counter_set *host_threads_totals(void);
/* A line for each live thread. `lines` may be written to the record and emptied on the way. */
void host_threads_add_readings(struct text *lines, const struct reading_line *reading);

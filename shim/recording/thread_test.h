/* Rust's test harness runs each test in a thread that is named after it. */
#pragma once

#include "core/base/text.h"

/* The calling thread's test, or NULL. */
extern __thread const char *thread_test __attribute__((tls_model("initial-exec")));

/* Makes it the caller's, and tells the record if it is sampled, since samples know only their
 * thread. The name must last. */
void thread_test_enter(const char *name);

/* Whether this program is such a harness. It reads the program's file, if its name fits. */
bool thread_test_is_harness(void);

/* The kernel is given only 15 bytes of a thread's name. This adds all of it, which is found from
 * the argument of the thread's routine. False if that is no Rust thread's with such a name. */
bool thread_test_add_name(struct text *name, const void *argument, const char *cut_name);

/* What we have libc call at an exit and after a fork. */
#pragma once

#include <stdbool.h>

void libc_handlers_register(void);

/* For the hooks of the functions that run no handlers. */
void libc_handlers_at_exit(int status);
void libc_handlers_in_child(void);

/* For the hooks of the functions whose handlers are not told enough. */
void libc_handlers_before_quick_exit(int status);
void libc_handlers_expect_daemon(bool is_expected);

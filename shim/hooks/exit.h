#pragma once

/* Asks libc to tell us of exit, quick_exit and fork. */
void exit_hooks_register(void);

/* Living beside a sanitizer's runtime. */
#pragma once

/* Our constructor runs before the runtime's, and libc may call its malloc() on our behalf. Call it
 * after our exit handler is registered, so that the runtime's last checks come before that. */
void sanitizers_start(void);

/* A sanitizer that has found a fault ends the process with a system call of its own. */
void sanitizers_on_death(void (*handler)(void));

/* A descriptor in a process that may close or reuse it without telling us. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct owned_fd {
    int number; /* negative for none */
    bool is_counter;
    uint64_t identity; /* a counter's id, or a file's device and inode */
};

/* Notes what `number` refers to now. */
struct owned_fd owned_fd_adopt(int number, bool is_counter);
/* Whether the number still refers to the same thing. */
bool owned_fd_intact(const struct owned_fd *fd);
/* Before a seccomp filter refuses to tell counters' ids: from here on, any counter at the number
 * passes for ours when that happens. It then takes fstat(), read() and write(). */
void owned_fd_do_without_ids(const struct owned_fd *counter);
/* Closes it, unless the number has become someone else's. */
void owned_fd_close(struct owned_fd *fd);

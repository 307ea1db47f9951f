/* A thread's user and groups. The kernel keeps them for each thread, and libc changes them only in
 * the threads that it knows. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct identity {
    uid_t users[3]; /* real, effective and saved */
    gid_t groups[3];
    gid_t *other_groups;
    long other_count; /* negative if the identity could not be read */
};

/* The calling thread's. */
void identity_read(struct identity *identity);
/* Gives it to the calling thread. False if that failed. */
bool identity_assume(const struct identity *identity);

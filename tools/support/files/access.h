/* Who may use a file or a folder. */
#pragma once

/* Gives `fd` the owner, group, mode and ACLs of `model`, which it is to stand in for. Where the
 * group cannot be had, the one that `fd` has gets no rights. */
void access_copy(const char *model, int fd);

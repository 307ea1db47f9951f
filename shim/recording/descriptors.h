/* Where our descriptors live: far from the numbers that the host will be given. */
#pragma once

#include "core/base/owned_fd.h"

#include <stddef.h>

enum { DESCRIPTORS_MOST = 4096 };

/* How many we may hold: a quarter of the hard limit, up to DESCRIPTORS_MOST. */
size_t descriptors_budget(void);

/* Descriptors are opened and kept between these two calls, which may raise the soft limit and put
 * it back. False if the limits leave no room for `count` of them; end it all the same. */
bool descriptors_begin(size_t count);
void descriptors_end(void);
/* Moves a new descriptor into our range. On failure it stays where it was. */
bool descriptors_keep(struct owned_fd *fd);

/* Lets the hooks find `count` descriptors that lie `stride` bytes apart, for good. Those not in use
 * have a number of 0 or less. */
void descriptors_watch(struct owned_fd *first, size_t stride, size_t count);

/* Ours with the lowest number from `first` to `last`, or NULL. */
struct owned_fd *descriptors_find(unsigned first, unsigned last);
/* The host's number, or for one of ours, a number that fails in the way that a closed one does. */
int descriptors_hide(int number);
/* Moves ours away from a number that the host wants. */
void descriptors_vacate(int number);

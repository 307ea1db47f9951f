/* Samples a command's whole tree from outside, with one ring for each CPU, as perf record does. */
#pragma once

#include "collect/watcher.h"

/* It lasts as long as the process. Where the kernel refuses it, the command's processes are left to
 * try for themselves, and their records say why they could not. */
struct watcher *tree_sampler_new(const struct setup *setup);

/* While a simulated command runs: moves its dumps into the records, and shows the progress. */
#pragma once

#include "collect/watcher.h"

struct watcher *simulation_watcher_new(const struct setup *setup);

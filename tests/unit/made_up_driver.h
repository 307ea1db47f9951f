/* Stands in for the driver of a PMU that neither this machine nor the guest has. */
#pragma once

#include <linux/perf_event.h>

/* Returns 0 to accept an event, or a negative errno. `leader` is NULL outside a group. */
typedef int made_up_driver(const struct perf_event_attr *attr,
                           const struct perf_event_attr *leader);

/* From now on, it judges every perf_event_open() of this process. What it accepts is opened as a
 * software event that counts nothing. */
void driver_install(made_up_driver *driver);
/* What a descriptor was accepted as. */
const struct perf_event_attr *driver_attributes(int fd);

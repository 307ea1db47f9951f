/* For samples and intervals, the first release started a thread through libc before it counted.
 * That took some of the page faults that are the program's in any other record. */
#pragma once

#include "table/measures.h"

/* It tells samples only in a dataset that was read with NEEDS_SAMPLES. */
bool early_thread_ran_in(const struct dataset *dataset);

/* The most by which that lowers the row's value. */
double early_thread_most_taken(const struct measure *measure, const struct table *table,
                               const struct row *row);

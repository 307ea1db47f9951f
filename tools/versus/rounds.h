/* The rounds that are judged, and when there have been enough of them. */
#pragma once

#include "versus/contest.h"

/* Warms up, and leaves the records in the jobs' folders. If we are asked to stop, it keeps them,
 * and ends of that signal. */
void rounds_run(struct contest *contest, struct job jobs[SIDE_COUNT]);

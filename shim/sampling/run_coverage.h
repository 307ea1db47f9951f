/* Being sampled by `run`, from outside. In doubt, a process samples itself: `run` keeps samples
 * only of those that have named their record to it, so none is sampled twice. */
#pragma once

/* Once, in the constructor. Clears the handoff's `sampler` unless we are of its tree. */
void run_coverage_check(void);

/* Tells `run` whose samples these are. Call it with every signal blocked. */
void run_coverage_name_record(void);
/* After an exec, so that `run` describes the program as it does one without the shim. */
void run_coverage_tell_unrecorded(void);

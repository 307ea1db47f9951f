/* Under `versus`, a test starts only when its twin on the other side can. */
#pragma once

/* Where a test may begin: in a new program, and after a test variable has changed. The wait gets a
 * reading of its own. If the tool cannot be reached, or goes away, the host goes on at once. */
void pacing_wait_for_twin(void);

/* What a user needs of Valgrind's log, which also has what does no harm, such as the host's caches
 * and each fatal signal. */
#pragma once

#include <stdbool.h>

/* Explains the aborts whose cause is known. If the command failed, it quotes the other complaints.
 */
void complaints_show(const char *workspace, bool has_failed);

/* The folder of a run: two runs never mix there unless asked to, and nothing in it is destroyed. */
#pragma once

enum folder_use {
    FOLDER_FOR_ONE_RUN,
    FOLDER_TO_APPEND,
    FOLDER_FOR_US_ALONE, /* we chose its name, which may also be that of the user's own folder */
};

/* Creates it, or moves an earlier run's records aside, and holds it until this process ends. Ends
 * with status 2 if that cannot be done safely. */
void folder_claim(const char *path, enum folder_use use);

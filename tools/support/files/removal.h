/* Cleaning up a scratch folder of ours. */
#pragma once

/* Removes what it can of the folder and all below it. It follows no symbolic link. */
void remove_tree(const char *folder);

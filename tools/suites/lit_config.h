/* Our lines in a lit.local.cfg, among the user's. Both end with status 2 if they cannot do it. */
#pragma once

/* `modules` is the folder of our Python module, and `tool` is pretally itself. */
void lit_config_add(const char *path, const char *modules, const char *tool);
void lit_config_remove(const char *path);

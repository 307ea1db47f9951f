#include "core/base/environment.h"

#include <stddef.h>

const char *environment_entry_value(const char *entry, const char *name)
{
    for (; *name; name++, entry++)
        if (*entry != *name)
            return NULL;
    return *entry == '=' ? entry + 1 : NULL;
}

char *const *environment_find(char *const *envp, const char *name)
{
    for (; envp && *envp; envp++)
        if (environment_entry_value(*envp, name))
            return envp;
    return NULL;
}

const char *environment_get(char *const *envp, const char *name)
{
    char *const *entry = environment_find(envp, name);
    return entry ? environment_entry_value(*entry, name) : NULL;
}

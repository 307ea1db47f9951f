#include "core/config/settings_sources.h"

#include "core/base/environment.h"
#include "core/base/files.h"
#include "core/base/sys.h"
#include "core/config/config_file.h"

#include <string.h>
#include <unistd.h>

/* PREFIX/lib/libpretally.so has PREFIX/etc/pretally.ini, and /usr has /etc. */
static bool find_installed_config(struct text *path, const char *library)
{
    static const char lib[] = "/lib/";
    size_t length = library ? (size_t)(path_base_name(library) - library) : 0;
    if (length < strlen(lib) || strncmp(library + length - strlen(lib), lib, strlen(lib)) != 0)
        return false;
    struct span prefix = {library, length - strlen(lib)};
    if (!span_is(prefix, "/usr"))
        text_add_span(path, prefix);
    text_add(path, "/etc/pretally.ini");
    return sys_call(SYS_faccessat, AT_FDCWD, path->data, F_OK) == 0;
}

static bool load_file(struct settings *settings, const struct settings_sources *sources,
                      const char *named, const bool *outranked, struct text *why)
{
    uint64_t hash = named && named[0] ? span_hash(span_of(named)) : 0;
    bool anew = hash && hash != settings->seen_config;
    if (anew)
        settings->seen_config = hash;
    if (sources->config || anew)
        return config_file_read(settings, sources->config ? sources->config : named, outranked,
                                why);
    struct text installed = arena_text(settings->arena);
    if (settings->inherited || !find_installed_config(&installed, sources->installation))
        return true;
    return config_file_read(settings, arena_keep(settings->arena, &installed), outranked, why);
}

bool settings_load(struct settings *settings, const struct settings_sources *sources,
                   struct text *why)
{
    const char *given[SETTING_COUNT] = {0};
    const char *config = NULL;
    bool outranked[SETTING_COUNT] = {0};
    for (char *const *entry = sources->envp; entry && *entry; entry++) {
        if (strncmp(*entry, "PRETALLY_", strlen("PRETALLY_")) != 0)
            continue;
        if (!config)
            config = environment_entry_value(*entry, CONFIG_VARIABLE);
        for (size_t i = 0; i < SETTING_COUNT; i++)
            if (setting_definitions[i].variable && !given[i])
                given[i] = environment_entry_value(*entry, setting_definitions[i].variable);
    }
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        /* Scripts often pass on an empty variable where they mean none. */
        if (given[i] && !given[i][0] && setting_definitions[i].fallback)
            given[i] = NULL;
        outranked[i] = given[i] && span_hash(span_of(given[i])) == settings->seen[i];
    }

    bool good = load_file(settings, sources, config, outranked, why);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (!given[i] || outranked[i])
            continue;
        settings->seen[i] = span_hash(span_of(given[i]));
        TEXT_ON_STACK(mistake, 256);
        if (!settings_set(settings, (enum setting)i, span_of(given[i]), &mistake) && good) {
            text_add_all(why, setting_definitions[i].variable, ": ", mistake.data);
            good = false;
        }
    }
    return good;
}

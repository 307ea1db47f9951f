#include "render/format.h"

#include "support/messages.h"

const struct format *format_find(const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, REGISTRY_SIZE(format) + 1);
    for (size_t i = 0; i < REGISTRY_SIZE(format); i++) {
        names[i] = REGISTRY_AT(format, i)->name;
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return REGISTRY_AT(format, i);
    }
    g_autofree char *nearest = suggestion(name, names);
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    refuse(error, "unknown format '%s'%s\nthe formats are %s", name, nearest, all);
    return NULL;
}

const char *format_of_file(const char *path)
{
    static const struct {
        const char *ending, *format;
    } endings[] = {{".json", "json"}, {".csv", "csv"},       {".md", "markdown"},
                   {".html", "html"}, {".folded", "folded"}, {".pprof", "pprof"}};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < G_N_ELEMENTS(endings); i++)
        if (g_ascii_strcasecmp(ending, endings[i].ending) == 0)
            return endings[i].format;
    return "text";
}

#include "core/events/presets.h"

#include "core/config/config_file.h"

/* Built in, so that the shim needs no file beside it. */
__asm__(".pushsection .rodata\n"
        ".globl builtin_presets_ini\n"
        ".hidden builtin_presets_ini\n"
        "builtin_presets_ini: .incbin \"config/presets.ini\"\n"
        ".byte 0\n"
        ".popsection");
extern const char builtin_presets_ini[] __attribute__((visibility("hidden")));

const char *events_builtin_presets(struct arena *arena)
{
    struct settings settings = {.arena = arena};
    TEXT_ON_STACK(unused, 1);
    config_parse(&settings, "presets.ini", span_of(builtin_presets_ini), NULL, &unused);
    return settings.values[SETTING_PRESETS];
}

/* pretally.ini, and what is done with the file pattern and the globs that it may set. */
#include "core/config/config_file.h"
#include "core/config/file_pattern.h"
#include "fuzz.h"

#include <limits.h>

static void check_file_name(const struct settings *settings)
{
    char *const environment[] = {"VAR=../a", "PMI_RANK=7", NULL};
    struct text pattern = arena_text(settings->arena);
    TEXT_ON_STACK(why, 256);
    g_assert_true(file_pattern_prepare(&pattern, settings_get(settings, SETTING_FILE),
                                       &(struct pattern_values){"cc1", "host", environment}, &why));
    TEXT_ON_STACK(name, NAME_MAX + 1);
    file_pattern_finish(&name, pattern.data, INT_MAX, UINT64_MAX, UINT64_MAX);
    g_assert_false(name.overflowed);
    g_assert_null(strchr(name.data, '/'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = fuzz_arena();
    struct settings settings = {.arena = &arena};
    TEXT_ON_STACK(why, 1024);
    bool good = config_parse(&settings, "ini", (struct span){(const char *)data, size}, NULL, &why);
    g_assert_true(good == (why.length == 0));
    settings_admit(&settings, "cc1plus", NULL);
    check_file_name(&settings);
    return 0;
}

#include "fuzz.h"

#include "core/config/settings.h"

#include <sys/mman.h>
#include <unistd.h>

char *fuzz_string(const uint8_t *data, size_t size)
{
    return g_strndup((const char *)data, size);
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static int fd;
    static char *path;
    if (!path) {
        fd = memfd_create("input", MFD_CLOEXEC);
        path = g_strdup_printf("/proc/self/fd/%d", fd);
    }
    g_assert_true(ftruncate(fd, 0) == 0 && pwrite(fd, data, size, 0) == (ssize_t)size);
    return path;
}

struct arena fuzz_arena(void)
{
    static char memory[SETTINGS_ARENA_SIZE];
    return (struct arena){memory, memory + sizeof memory};
}

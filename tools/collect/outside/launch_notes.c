#include "collect/outside/launch_notes.h"

#include "core/ring/name_tag.h"

#include <fcntl.h>
#include <unistd.h>

struct launch_notes launch_notes_create(const struct launch *launch)
{
    TEXT_ON_STACK(name, 64);
    launch_notes_add_name(&name, &launch->handoff);
    char *path =
        g_build_filename(settings_get(&launch->setup->settings, SETTING_DIR), name.data, NULL);
    int fd = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return (struct launch_notes){fd < 0 ? NULL : fdopen(fd, "r"), path};
}

void launch_notes_remove(struct launch_notes *notes)
{
    if (notes->stream) {
        fclose(notes->stream);
        unlink(notes->path);
    }
    g_free(notes->path);
}

char **launch_notes_read(const struct launch_notes *notes, uint64_t offset, const char *name)
{
    if (!notes->stream || offset == NO_LAUNCH_NOTE ||
        fseeko(notes->stream, (off_t)offset, SEEK_SET) != 0)
        return NULL;
    g_auto(GStrv) fields = g_new0(char *, LAUNCH_FIELD_COUNT + 1);
    for (size_t i = 0; i < LAUNCH_FIELD_COUNT; i++)
        if (getdelim(&fields[i], &(size_t){0}, '\0', notes->stream) < 0 || feof(notes->stream))
            return NULL;
    return strncmp(fields[LAUNCH_EXE], name, NAME_TAG_SIZE - 1) == 0 ? g_steal_pointer(&fields)
                                                                     : NULL;
}

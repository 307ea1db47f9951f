#include "collect/outside/mapped_file.h"

#include "collect/outside/loaded_image.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_build_id(int fd, struct span wanted)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const void *id;
    bool agrees = elf && dwelf_elf_gnu_build_id(elf, &id) == (ssize_t)wanted.length &&
                  memcmp(id, wanted.start, wanted.length) == 0;
    elf_end(elf);
    return agrees;
}

static int open_if_mapped(const char *path, const struct mapping *mapping)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || (mapping->build_id.length ? has_build_id(fd, mapping->build_id)
                                            : status.st_ino == mapping->inode))
        return fd;
    close(fd);
    return -1;
}

/* A memfd never had a path. */
static int open_among_descriptors(uint32_t pid, const struct mapping *mapping)
{
    g_autofree char *folder = g_strdup_printf("/proc/%u/fd", pid);
    g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);
    g_autofree char *wanted = g_strndup(mapping->path.start, mapping_path(mapping).length);
    int fd = -1;
    for (const char *name; descriptors && fd < 0 && (name = g_dir_read_name(descriptors));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        if (target && g_str_has_prefix(target, wanted))
            fd = open_if_mapped(path, mapping);
    }
    return fd;
}

/* The path may be the process's own, or gone. Only root may follow map_files. */
static int open_by_path(uint32_t pid, const struct mapping *mapping)
{
    const char *path = mapping->path.start;
    char *candidates[] = {g_strdup_printf("/proc/%u/root%s", pid, path), g_strdup(path),
                          g_strdup_printf("/proc/%u/exe", pid),
                          g_strdup_printf("/proc/%u/map_files/%jx-%jx", pid,
                                          (uintmax_t)mapping->address,
                                          (uintmax_t)(mapping->address + mapping->size))};
    int fd = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        fd = fd < 0 ? open_if_mapped(candidates[i], mapping) : fd;
        g_free(candidates[i]);
    }
    return fd;
}

int mapped_file_open(uint32_t pid, const struct mapping *mapping)
{
    if (mapping->path.start[0] != '/' || span_is(mapping->path, "//anon"))
        return -1;
    int fd = open_by_path(pid, mapping);
    fd = fd >= 0 ? fd : open_among_descriptors(pid, mapping);
    if (fd >= 0)
        return fd;
    fd = loaded_image_open(pid, mapping);
    if (fd < 0 || !mapping->build_id.length || has_build_id(fd, mapping->build_id))
        return fd;
    close(fd);
    return -1;
}

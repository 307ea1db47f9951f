#include "machine/preloadable.h"

#include "core/base/files.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#if defined(__x86_64__)
#define OUR_MACHINE EM_X86_64
#else
#define OUR_MACHINE EM_AARCH64
#endif

/* The kernel's own limit. */
enum { DEEPEST_INTERPRETER = 4 };

static bool gains_privileges(const char *path)
{
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0 || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ||
        (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool is_go(Elf *elf)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), ".go.buildinfo") == 0)
            return true;
    }
    return false;
}

static enum preload_obstacle obstacle_in(Elf *elf, const char *path)
{
    GElf_Ehdr header;
    size_t count;
    if (!gelf_getehdr(elf, &header) || elf_getphdrnum(elf, &count) != 0)
        return PRELOAD_WORKS;
    if (gelf_getclass(elf) != ELFCLASS64 || header.e_machine != OUR_MACHINE)
        return PRELOAD_OTHER_MACHINE;
    for (int i = 0; i < (int)count; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(elf, i, &segment) && segment.p_type == PT_INTERP)
            return is_go(elf) ? PRELOAD_GO : PRELOAD_WORKS;
    }
    /* The loader has no loader of its own, but obeys LD_PRELOAD. */
    return g_str_has_prefix(path_base_name(path), "ld-") ? PRELOAD_WORKS : PRELOAD_STATIC;
}

static enum preload_obstacle examine(const char *path, int depth)
{
    TEXT_ON_STACK(start, 256);
    if (depth < DEEPEST_INTERPRETER && file_read(&start, path) == 0 &&
        g_str_has_prefix(start.data, "#!")) {
        char *interpreter = start.data + 2 + strspn(start.data + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        return examine(interpreter, depth + 1);
    }
    if (gains_privileges(path))
        return PRELOAD_PRIVILEGED;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return PRELOAD_WORKS;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    enum preload_obstacle obstacle = obstacle_in(elf, path);
    elf_end(elf);
    close(fd);
    return obstacle;
}

enum preload_obstacle preload_obstacle_of(const char *path)
{
    return examine(path, 0);
}

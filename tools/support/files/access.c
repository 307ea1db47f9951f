#include "support/files/access.h"

#include <linux/limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Without one, the new file must not keep what it inherited from its folder. */
static void copy_acl(const char *model, int fd, const char *name)
{
    char acl[XATTR_SIZE_MAX];
    ssize_t size = getxattr(model, name, acl, sizeof acl);
    if (size > 0)
        fsetxattr(fd, name, acl, (size_t)size, 0);
    else
        fremovexattr(fd, name);
}

void access_copy(const char *model, int fd)
{
    struct stat status;
    if (stat(model, &status) != 0)
        return;
    bool has_group =
        fchown(fd, status.st_uid, status.st_gid) == 0 || fchown(fd, (uid_t)-1, status.st_gid) == 0;
    copy_acl(model, fd, "system.posix_acl_access");
    copy_acl(model, fd, "system.posix_acl_default");
    mode_t kept = S_ISDIR(status.st_mode) ? ALLPERMS : ACCESSPERMS;
    fchmod(fd, status.st_mode & kept & (has_group ? ALLPERMS : (mode_t)~S_IRWXG));
}

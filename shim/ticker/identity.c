#include "ticker/identity.h"

#include "core/base/sys.h"

#include <linux/limits.h>

void identity_read(struct identity *identity)
{
    uid_t *users = identity->users;
    gid_t *groups = identity->groups;
    /* The second half is for identity_assume(). */
    if (!identity->other_groups)
        identity->other_groups = sys_map(sizeof(gid_t) * NGROUPS_MAX * 2);
    bool is_known = identity->other_groups &&
                    sys_call(SYS_getresuid, users, users + 1, users + 2) == 0 &&
                    sys_call(SYS_getresgid, groups, groups + 1, groups + 2) == 0;
    identity->other_count =
        is_known ? sys_call(SYS_getgroups, NGROUPS_MAX, identity->other_groups) : -1;
}

/* Setting them takes a privilege even if they stay the same. */
static bool has_other_groups(const struct identity *identity)
{
    gid_t *own = identity->other_groups + NGROUPS_MAX;
    bool is_same = sys_call(SYS_getgroups, NGROUPS_MAX, own) == identity->other_count;
    for (long i = 0; is_same && i < identity->other_count; i++)
        is_same = own[i] == identity->other_groups[i];
    return is_same;
}

bool identity_assume(const struct identity *identity)
{
    const uid_t *users = identity->users;
    const gid_t *groups = identity->groups;
    return identity->other_count >= 0 &&
           (has_other_groups(identity) ||
            sys_call(SYS_setgroups, identity->other_count, identity->other_groups) == 0) &&
           sys_call(SYS_setresgid, groups[0], groups[1], groups[2]) == 0 &&
           sys_call(SYS_setresuid, users[0], users[1], users[2]) == 0;
}

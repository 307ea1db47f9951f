/* The calls by which libc changes the user or the groups of all threads. Ours must follow. */
#include "primitives/next.h"
#include "ticker/ticker.h"

#define IDENTITY_HOOK(name, parameters, ...)             \
    EXPORTED int name parameters                         \
    {                                                    \
        bool must_follow = ticker_expect_new_identity(); \
        int result = NEXT(name)(__VA_ARGS__);            \
        if (must_follow)                                 \
            ticker_follow_identity();                    \
        return result;                                   \
    }

IDENTITY_HOOK(setuid, (uid_t user), user)
IDENTITY_HOOK(setgid, (gid_t group), group)
IDENTITY_HOOK(seteuid, (uid_t user), user)
IDENTITY_HOOK(setegid, (gid_t group), group)
IDENTITY_HOOK(setreuid, (uid_t real, uid_t effective), real, effective)
IDENTITY_HOOK(setregid, (gid_t real, gid_t effective), real, effective)
IDENTITY_HOOK(setresuid, (uid_t real, uid_t effective, uid_t saved), real, effective, saved)
IDENTITY_HOOK(setresgid, (gid_t real, gid_t effective, gid_t saved), real, effective, saved)
IDENTITY_HOOK(setgroups, (size_t count, const gid_t *groups), count, groups)
IDENTITY_HOOK(initgroups, (const char *user, gid_t group), user, group)

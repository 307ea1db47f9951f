#include "recording/descriptors.h"

#include "core/base/sys.h"
#include "primitives/claim.h"
#include "recording/self.h"

/* Ours end at TABLE_SIZE if they can: the kernel's table, which each fork copies, grows with the
 * highest number. Under a higher soft limit the host can reach them anyway, and half as large a
 * table keeps them clear of select()'s numbers. */
enum { USUAL_LIMIT = 1024, SMALL_TABLE_SIZE = 2048, TABLE_SIZE = 4096, MOST_POOLS = 8 };

static struct {
    struct rlimit host_limit;
    struct rlimit raised_limit;
    bool limit_raised;
    unsigned base;
    unsigned lowest, highest; /* of all that we ever held */
    size_t pool_count;
    struct pool {
        char *first;
        size_t stride, count;
    } pools[MOST_POOLS];
} range;

static struct rlimit read_limit(void)
{
    struct rlimit limit = {0};
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    return limit;
}

static bool swap_limit(const struct rlimit *wanted, struct rlimit *old)
{
    return sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, wanted, old) == 0;
}

size_t descriptors_budget(void)
{
    rlim_t quarter = read_limit().rlim_max / 4;
    return quarter < DESCRIPTORS_MOST ? quarter : DESCRIPTORS_MOST;
}

/* The highest base that leaves room for `count` below `limit`, but none below `floor`. */
static unsigned choose_base(rlim_t floor, rlim_t limit, size_t count)
{
    rlim_t top = limit < TABLE_SIZE ? limit : TABLE_SIZE;
    return (unsigned)(top > floor + count ? top - count : floor);
}

bool descriptors_begin(size_t count)
{
    range.host_limit = read_limit();
    rlim_t soft = range.host_limit.rlim_cur;
    rlim_t hard = range.host_limit.rlim_max;
    if (soft <= TABLE_SIZE && hard > soft + count) {
        /* One short of what a host would set, so that its change can be told from ours. */
        range.raised_limit = (struct rlimit){hard - 1, hard};
        range.limit_raised = swap_limit(&range.raised_limit, &range.host_limit);
        range.base = choose_base(soft, hard - 1, count);
        if (range.limit_raised)
            return true;
    }
    /* A limit this low was set on purpose, and the program may need all of it. */
    bool has_room = soft >= USUAL_LIMIT && count <= soft / 2;
    bool fits_small_table = soft > TABLE_SIZE && count <= SMALL_TABLE_SIZE - USUAL_LIMIT;
    rlim_t limit = fits_small_table ? SMALL_TABLE_SIZE : soft;
    range.base = has_room ? choose_base(USUAL_LIMIT / 2, limit, count) : 0;
    return has_room;
}

void descriptors_end(void)
{
    struct rlimit found = {0};
    /* Another thread may have set a limit of its own in between. */
    if (range.limit_raised && swap_limit(&range.host_limit, &found) &&
        (found.rlim_cur != range.raised_limit.rlim_cur ||
         found.rlim_max != range.raised_limit.rlim_max))
        swap_limit(&found, NULL);
    range.limit_raised = false;
}

bool descriptors_keep(struct owned_fd *fd)
{
    long moved = range.base ? sys_call(SYS_fcntl, fd->number, F_DUPFD_CLOEXEC, range.base) : -1;
    if (moved < 0)
        return false;
    if (!range.lowest || moved < range.lowest)
        range.lowest = (unsigned)moved;
    if (moved > range.highest)
        range.highest = (unsigned)moved;
    int old = fd->number;
    fd->number = (int)moved;
    sys_close(old);
    return true;
}

void descriptors_watch(struct owned_fd *first, size_t stride, size_t count)
{
    size_t i = 0;
    while (i < range.pool_count && range.pools[i].first != (char *)first)
        i++;
    if (i == MOST_POOLS)
        return;
    range.pools[i] = (struct pool){(char *)first, stride, count};
    range.pool_count += i == range.pool_count;
}

static struct owned_fd *lowest_between(unsigned first, unsigned last)
{
    struct owned_fd *lowest = NULL;
    for (const struct pool *pool = range.pools; pool < range.pools + range.pool_count; pool++) {
        for (size_t i = 0; i < pool->count; i++) {
            struct owned_fd *fd = (void *)(pool->first + i * pool->stride);
            if (fd->number > 0 && (unsigned)fd->number >= first && (unsigned)fd->number <= last) {
                lowest = fd;
                last = (unsigned)fd->number;
            }
        }
    }
    return lowest;
}

struct owned_fd *descriptors_find(unsigned first, unsigned last)
{
    while (self.pid && first <= range.highest && last >= range.lowest) {
        struct owned_fd *fd = lowest_between(first, last);
        if (!fd || owned_fd_intact(fd))
            return fd;
        first = (unsigned)fd->number + 1;
    }
    return NULL;
}

int descriptors_hide(int number)
{
    return descriptors_find((unsigned)number, (unsigned)number) ? -1 : number;
}

static size_t count_watched(void)
{
    size_t count = 0;
    for (size_t i = 0; i < range.pool_count; i++)
        count += range.pools[i].count;
    return count;
}

void descriptors_vacate(int number)
{
    struct owned_fd *fd = descriptors_find((unsigned)number, (unsigned)number);
    struct claim claim;
    if (!fd || !self_is_recorded() || !claim_take(&claim))
        return;
    descriptors_begin(count_watched() + 1);
    if (fd->number == number && !descriptors_keep(fd))
        owned_fd_close(fd);
    descriptors_end();
    claim_release(&claim);
}

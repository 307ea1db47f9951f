#include "descriptors.h"

#include "claim.h"
#include "core/sys.h"
#include "process.h"

/* select() ends at 1024, and the kernel's table, which each fork copies, grows with the number. */
enum { USUAL_BASE = 1024, HIGHEST_BASE = 4096, MOST_POOLS = 8 };

static struct {
    struct rlimit host_limit;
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

size_t descriptors_budget(void)
{
    rlim_t quarter = read_limit().rlim_max / 4;
    return quarter < DESCRIPTORS_MOST ? quarter : DESCRIPTORS_MOST;
}

bool descriptors_begin(size_t count)
{
    range.host_limit = read_limit();
    rlim_t soft = range.host_limit.rlim_cur;
    rlim_t hard = range.host_limit.rlim_max;
    rlim_t above = soft < USUAL_BASE && hard >= USUAL_BASE + count ? USUAL_BASE : soft;
    if (soft <= HIGHEST_BASE && hard >= above + count) {
        struct rlimit raised = {hard, hard};
        range.limit_raised = sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, NULL) == 0;
        range.base = (unsigned)above;
        if (range.limit_raised)
            return true;
    }
    /* A limit this low was set on purpose, and the program may need all of it. */
    if (soft < USUAL_BASE || count > soft / 2) {
        range.base = 0;
        return false;
    }
    range.base = (unsigned)(soft >= USUAL_BASE + count ? USUAL_BASE : soft - count);
    return true;
}

void descriptors_end(void)
{
    if (range.limit_raised)
        sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &range.host_limit, NULL);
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
    while (first <= range.highest && last >= range.lowest) {
        struct owned_fd *fd = lowest_between(first, last);
        if (!fd || owned_fd_intact(fd))
            return fd;
        first = (unsigned)fd->number + 1;
    }
    return NULL;
}

void descriptors_vacate(int number)
{
    struct owned_fd *fd = descriptors_find((unsigned)number, (unsigned)number);
    struct claim claim;
    if (!fd || !process_is_recorded() || !claim_take(&claim))
        return;
    descriptors_begin(2 * self.plan.count + 2);
    if (fd->number == number && !descriptors_keep(fd))
        owned_fd_close(fd);
    descriptors_end();
    claim_release(&claim);
}

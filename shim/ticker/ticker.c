#include "ticker/ticker.h"

#include "core/base/files.h"
#include "counting/readings.h"
#include "primitives/bare_thread.h"
#include "primitives/claim.h"
#include "primitives/futex.h"
#include "primitives/signal_mask.h"
#include "recording/self.h"
#include "sampling/sampler.h"
#include "ticker/identity.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { LONGEST_SLEEP_US = 1000000, LIBCS_SETXID_SIGNAL = 33 };

static struct {
    atomic_int owner; /* the pid of the process that has the thread, or 0 */
    atomic_int calls; /* each wakes the thread */
    uint64_t interval_us;
    uint64_t next_reading_us;
} ticker;

static struct {
    struct identity hosts; /* the claim guards it */
    atomic_int changes_under_way;
    atomic_int asked, followed; /* how often */
} identity;

pid_t ticker_tid(void)
{
    return self.pid && ticker.owner && ticker.owner == sys_getpid() ? self.ticker.tid : 0;
}

bool ticker_is_wanted(void)
{
    return settings_number(&self.settings, SETTING_INTERVAL) || sampler_period_us();
}

enum company { WITH_HOST, ALONE, LAST_OF_ROOT };

/* Whether the host has ended, or given up root, behind libc's back. It opens no descriptor, which
 * the host might have been about to get. */
static enum company look_around(void)
{
    enum { LINKS_WITH_TWO_THREADS = 4 };
    char unused;
    struct stat tasks = {0};
    bool first_has_ended =
        sys_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &unused, 1) == -ENOENT;
    if (sys_call(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) != 0)
        return WITH_HOST;
    if (first_has_ended)
        return tasks.st_nlink == LINKS_WITH_TWO_THREADS ? ALONE : WITH_HOST;
    bool is_left_behind =
        tasks.st_uid != 0 && sys_call(SYS_geteuid) == 0 && !identity.changes_under_way;
    return is_left_behind ? LAST_OF_ROOT : WITH_HOST;
}

/* The host's last thread made the exit system call itself. The status is the stat's last field. */
static void end_like_first_thread(void)
{
    TEXT_ON_STACK(stat, 2048);
    file_read(&stat, "/proc/self/stat");
    const char *space = strrchr(stat.data, ' ');
    uint64_t status = 0;
    span_number(span_of(space ? space + 1 : NULL), 10, &status);
    self.ticker.is_ending = true;
    readings_take_last(REASON_EXIT, WEXITSTATUS((int)status));
    sys_call(SYS_exit_group, WEXITSTATUS((int)status));
}

/* False if a seccomp filter refuses the clock or the wait: the thread would spin. */
static bool sleep_until_due(int calls_seen)
{
    uint64_t period = sampler_period_us();
    uint64_t now = sys_clock_us(CLOCK_MONOTONIC);
    uint64_t due = now + (period && period < LONGEST_SLEEP_US ? period : LONGEST_SLEEP_US);
    int error = futex_wait(&ticker.calls, calls_seen,
                           due < ticker.next_reading_us ? due : ticker.next_reading_us);
    return now && (!error || error == -ETIMEDOUT);
}

static void wake_thread(void)
{
    ticker.calls++;
    futex_wake(&ticker.calls, 1);
}

static bool follow_identity(void)
{
    struct claim claim;
    if (identity.asked == identity.followed)
        return true;
    if (!claim_take(&claim))
        return false;
    int asked = identity.asked;
    bool has_followed = identity_assume(&identity.hosts);
    claim_release(&claim);
    if (has_followed)
        futex_set(&identity.followed, asked);
    return has_followed;
}

static void tick(void)
{
    sys_call(SYS_prctl, PR_SET_NAME, "pretally");
    /* libpsx sends it to every thread that the kernel lists, and waits for each. */
    signal_mask_restore(~(UINT64_C(1) << (LIBCS_SETXID_SIGNAL - 1)));
    for (int calls = 0; sleep_until_due(calls);) {
        calls = ticker.calls;
        if (self.ticker.is_ending || !follow_identity())
            break;
        uint64_t now = sys_clock_us(CLOCK_MONOTONIC);
        bool is_due = now >= ticker.next_reading_us;
        if (is_due)
            ticker.next_reading_us =
                now + ticker.interval_us - (now - ticker.next_reading_us) % ticker.interval_us;
        readings_tick(is_due);
        enum company company = look_around();
        if (company == ALONE)
            end_like_first_thread();
        if (company == LAST_OF_ROOT)
            break;
    }
    self.ticker.is_ending = true;
    futex_set(&identity.followed, -1);
}

bool ticker_start(const struct start_line *start)
{
    ticker.owner = 0;
    self.ticker.is_ending = false;
    ticker.calls = identity.changes_under_way = identity.asked = identity.followed = 0;
    ticker.interval_us = settings_number(&self.settings, SETTING_INTERVAL) * 1000;
    ticker.next_reading_us = UINT64_MAX;
    /* All the processes of a run read at the same moments. */
    if (ticker.interval_us) {
        uint64_t passed = start->date_us > start->epoch_us ? start->date_us - start->epoch_us : 0;
        ticker.next_reading_us = start->time_us + ticker.interval_us - passed % ticker.interval_us;
    }
    if (bare_thread_start(&self.ticker, tick))
        ticker.owner = self.pid;
    return ticker.owner != 0;
}

bool ticker_stop(void)
{
    pid_t tid = ticker_tid();
    if (!tid)
        return false;
    self.ticker.is_ending = true;
    wake_thread();
    bare_thread_join(&self.ticker, tid);
    ticker.owner = 0;
    return true;
}

void ticker_before_unshare(int flags)
{
    const int needs_one_thread = CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM;
    /* With the old table of descriptors, our thread would keep the host's files open. */
    if (flags & (needs_one_thread | CLONE_FILES))
        ticker_stop();
}

/* Whether it needs a process with one thread depends on the kind of namespace. */
bool ticker_after_failed_setns(int error)
{
    return (error == EINVAL || error == EUSERS) && ticker_stop();
}

bool ticker_expect_new_identity(void)
{
    if (!ticker_tid())
        return false;
    identity.changes_under_way++;
    return true;
}

void ticker_follow_identity(void)
{
    struct claim claim;
    int asked = INT32_MAX;
    if (claim_take(&claim)) {
        identity_read(&identity.hosts);
        asked = ++identity.asked;
        claim_release(&claim);
        wake_thread();
    }
    int followed = identity.followed;
    while (followed < asked && !self.ticker.is_ending &&
           futex_await_change(&identity.followed, followed))
        followed = identity.followed;
    if (followed < asked)
        ticker_stop();
    identity.changes_under_way--;
}

#include "ticker.h"

#include "claim.h"
#include "core/files.h"
#include "futex.h"
#include "process.h"
#include "sampler.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <threads.h>

/* Sanitizers and other preloads stand in front of pthread_create(), but not of these. Before glibc
 * 2.34 they are there only in a program that links libpthread. */
#pragma weak thrd_create
#pragma weak thrd_join

enum { LONGEST_SLEEP_US = 1000000, STOP_STEP_US = 50, STOP_MOST_STEPS = 20000 };

static struct {
    atomic_int owner; /* the pid of the process that has the thread, or 0 */
    atomic_int stopping;
    thrd_t thread;
    pid_t tid;
    uint64_t interval_us;
    uint64_t next_reading_us;
} ticker;

static __thread bool in_tick __attribute__((tls_model("initial-exec")));

bool ticker_is_in_tick(void)
{
    return in_tick;
}

bool ticker_is_wanted(void)
{
    return settings_number(&self.settings, SETTING_INTERVAL) || sampler_period_us();
}

/* The first thread has ended, and no other is left. It opens no descriptor, which the host might
 * have been about to get. */
static bool is_alone(void)
{
    enum { LINKS_WITH_TWO_THREADS = 4 };
    char unused;
    struct stat tasks = {0};
    return sys_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &unused, 1) == -ENOENT &&
           sys_call(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) == 0 &&
           tasks.st_nlink == LINKS_WITH_TWO_THREADS;
}

/* The host's last thread made the exit system call itself. The status is the stat's last field. */
static void end_like_first_thread(void)
{
    TEXT_ON_STACK(stat, 2048);
    file_read(&stat, "/proc/self/stat");
    const char *space = strrchr(stat.data, ' ');
    uint64_t status = 0;
    span_number(span_of(space ? space + 1 : NULL), 10, &status);
    process_end(REASON_EXIT, WEXITSTATUS((int)status));
    sys_call(SYS_exit_group, WEXITSTATUS((int)status));
}

static void sleep_until_due(void)
{
    uint64_t period = sampler_period_us();
    uint64_t due = sys_clock_us(CLOCK_MONOTONIC) +
                   (period && period < LONGEST_SLEEP_US ? period : LONGEST_SLEEP_US);
    futex_wait(&ticker.stopping, 0, due < ticker.next_reading_us ? due : ticker.next_reading_us);
}

static int tick(void *unused)
{
    (void)unused;
    ticker.tid = (pid_t)sys_call(SYS_gettid);
    sys_call(SYS_prctl, PR_SET_NAME, "pretally");
    /* This set leaves out libc's own signals, by which setuid() reaches every thread. */
    sigset_t hosts_signals;
    sigfillset(&hosts_signals);
    sys_call(SYS_rt_sigprocmask, SIG_SETMASK, &hosts_signals, NULL, sizeof(uint64_t));
    for (sleep_until_due(); !ticker.stopping; sleep_until_due()) {
        uint64_t now = sys_clock_us(CLOCK_MONOTONIC);
        bool is_due = now >= ticker.next_reading_us;
        if (is_due)
            ticker.next_reading_us =
                now + ticker.interval_us - (now - ticker.next_reading_us) % ticker.interval_us;
        in_tick = true;
        process_tick(is_due);
        in_tick = false;
        if (is_alone())
            end_like_first_thread();
    }
    return 0;
}

bool ticker_start(const struct start_line *start)
{
    ticker.owner = 0;
    ticker.stopping = 0;
    ticker.interval_us = settings_number(&self.settings, SETTING_INTERVAL) * 1000;
    ticker.next_reading_us = UINT64_MAX;
    /* All the processes of a run read at the same moments. */
    if (ticker.interval_us) {
        uint64_t passed = start->date_us > start->epoch_us ? start->date_us - start->epoch_us : 0;
        ticker.next_reading_us = start->time_us + ticker.interval_us - passed % ticker.interval_us;
    }
    int host_errno = errno;
    uint64_t mask = signal_mask_block_all();
    if (thrd_create && !self.libc_may_hang &&
        thrd_create(&ticker.thread, tick, NULL) == thrd_success)
        ticker.owner = self.pid;
    signal_mask_restore(mask);
    errno = host_errno;
    return ticker.owner != 0;
}

bool ticker_stop(void)
{
    int pid = ticker.owner;
    if (!pid || pid != sys_getpid() || !atomic_compare_exchange_strong(&ticker.owner, &pid, 0))
        return false;
    futex_set(&ticker.stopping, 1);
    thrd_join(ticker.thread, NULL);
    for (int i = 0; i < STOP_MOST_STEPS && sys_call(SYS_tgkill, pid, ticker.tid, 0) == 0; i++)
        sleep_us(STOP_STEP_US);
    return true;
}

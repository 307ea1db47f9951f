#include "made_up_driver.h"

#include "core/base/sys.h"
#include "unit.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define ARGUMENT(machine, index) \
    ((machine)->gregs[(const int[]){REG_RDI, REG_RSI, REG_RDX, REG_R10}[index]])
#define RESULT(machine) ((machine)->gregs[REG_RAX])
#else
#define ARGUMENT(machine, index) ((machine)->regs[index])
#define RESULT(machine) ((machine)->regs[0])
#endif

/* In the sixth argument, which the call does not use, it lets our own calls through. */
enum { OUR_MARK = 0x70726574 };

static made_up_driver *judge;
static struct perf_event_attr accepted[1024];

static void answer(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    const struct perf_event_attr *attr = (const void *)ARGUMENT(machine, 0);
    int leader = (int)ARGUMENT(machine, 3);
    struct perf_event_attr nothing = {PERF_TYPE_SOFTWARE, PERF_ATTR_SIZE_VER5, PERF_COUNT_SW_DUMMY,
                                      .read_format = attr->read_format, .exclude_kernel = 1};
    long result = judge(attr, leader < 0 ? NULL : &accepted[leader]);
    if (result == 0)
        result = sys_call(SYS_perf_event_open, &nothing, 0, -1, -1, 0, OUR_MARK);
    if (result >= 0 && result < (long)COUNT_OF(accepted))
        accepted[result] = *attr;
    RESULT(machine) = (__typeof__(RESULT(machine)))result;
}

void driver_install(made_up_driver *driver)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[5])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OUR_MARK, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    /* cmocka installs its own handler for each test. */
    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
    if (!judge) {
        assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
        assert_int_equal(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                               &(struct sock_fprog){COUNT_OF(steps), steps}),
                         0);
    }
    judge = driver;
}

const struct perf_event_attr *driver_attributes(int fd)
{
    assert_in_range(fd, 0, COUNT_OF(accepted) - 1);
    return &accepted[fd];
}

#include "core/counters/counters.h"

#include "core/base/sys.h"
#include "core/counters/enabled_time.h"
#include "core/events/event_generic.h"

#include <string.h>

struct perf_event_attr counters_attributes(const struct event_code *code,
                                           const struct counter_target *target, int leader)
{
    return (struct perf_event_attr){
        .size = PERF_ATTR_SIZE_VER5,
        .type = code->type,
        .config = code->config[0],
        .config1 = code->config[1],
        .config2 = code->config[2],
        .bp_type = code->breakpoint_type,
        /* No PERF_FORMAT_GROUP: reading a group fails now and then while threads come and go. */
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leader < 0,
        .enable_on_exec = leader < 0 && target->enable_on_exec,
        .inherit = target->pid >= 0 && target->scope != SCOPE_THREAD,
        .inherit_thread = target->pid >= 0 && target->scope == SCOPE_PROCESS,
        .pinned = leader < 0 && code->flags & EVENT_PINNED,
        .exclusive = leader < 0 && code->flags & EVENT_EXCLUSIVE,
        .exclude_user = !!(code->flags & EVENT_NO_USER),
        .exclude_kernel = !!(code->flags & EVENT_NO_KERNEL),
        .exclude_hv = !!(code->flags & EVENT_NO_HYPERVISOR),
        .exclude_guest = !!(code->flags & EVENT_NO_GUEST),
        .exclude_host = !!(code->flags & EVENT_NO_HOST),
        .exclude_idle = !!(code->flags & EVENT_NO_IDLE),
    };
}

int counters_open_event(struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
    return (int)sys_call(SYS_perf_event_open, attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

/* Not where the plan has the ":u" name already: two events of one name would be added up. */
static bool may_settle_for_user(const struct event_plan *plan, const struct event_code *code)
{
    size_t length = strlen(code->name);
    for (const struct event_code *other = plan->codes; other < plan->codes + plan->count; other++)
        if (strncmp(other->name, code->name, length) == 0 &&
            strcmp(other->name + length, ":u") == 0)
            return false;
    return !(code->flags & EVENT_LEVELS_CHOSEN) && !event_is_kernel_only(code);
}

/* Returns the descriptor, after settling for what the kernel allows, or a negative error. */
static int open_with_fallbacks(struct counter *counter, const struct event_plan *plan,
                               const struct event_code *code, const struct counter_target *target,
                               int cpu, int leader)
{
    *counter = (struct counter){.fd.number = -1};
    struct perf_event_attr attr = counters_attributes(code, target, leader);
    if (attr.exclude_kernel && event_is_kernel_only(code))
        return COUNTER_KERNEL_ONLY;
    /* Arm's driver leaves a disabled leader out when it checks that a group fits, unless it has
     * this flag. Our own exec closes the counter, so nothing else comes of it. */
    if (code->group && leader < 0 && target->pid == 0 && target->scope != SCOPE_TREE)
        attr.enable_on_exec = 1;
    int fd = counters_open_event(&attr, target->pid, cpu, leader);
    if (fd == -EINVAL && attr.inherit_thread) {
        attr.inherit = attr.inherit_thread = 0;
        counter->first_thread_only = true;
        fd = counters_open_event(&attr, target->pid, cpu, leader);
    }
    if (fd == -EACCES && may_settle_for_user(plan, code)) {
        attr.exclude_kernel = attr.exclude_hv = 1;
        counter->user_only = true;
        fd = counters_open_event(&attr, target->pid, cpu, leader);
        /* Some PMUs cannot leave the kernel out: the obstacle is still the permission. */
        if ((fd == -EINVAL && leader < 0 && !(code->flags & EVENT_UNCORE)) || fd == -EOPNOTSUPP)
            fd = -EACCES;
    }
    return fd;
}

/* A group cannot span core PMUs, so a hybrid CPU has one for each. */
static int find_leader(const struct event_plan *plan, const struct counter *row, size_t member)
{
    const struct event_code *code = &plan->codes[member];
    for (size_t i = 0; code->group && i < member; i++) {
        const struct event_code *other = &plan->codes[i];
        if (other->group == code->group && row[i].error == 0 &&
            span_is(span_of(other->pmu), code->pmu ? code->pmu : ""))
            return row[i].fd.number;
    }
    return -1;
}

static void open_counter(struct counter *counter, const struct event_plan *plan,
                         const struct event_code *code, const struct counter_target *target,
                         int cpu, int leader)
{
    int fd = code->problem != EVENT_FINE
                 ? -ENOENT
                 : open_with_fallbacks(counter, plan, code, target, cpu, leader);
    /* Some PMUs cannot leave guests out. */
    if (fd == -EINVAL && code->flags & EVENT_NO_GUEST && !(code->flags & EVENT_GUESTS_CHOSEN)) {
        struct event_code with_guests = *code;
        with_guests.flags &= (uint16_t)~EVENT_NO_GUEST;
        fd = open_with_fallbacks(counter, plan, &with_guests, target, cpu, leader);
    }
    if (fd == -EINVAL && leader >= 0 && code->flags & EVENT_WEAK_GROUP)
        fd = open_with_fallbacks(counter, plan, code, target, cpu, -1);
    if (fd >= 0)
        counter->fd = owned_fd_adopt(fd, true);
    /* Under a filter that refuses ioctl(), it could not be enabled either. */
    if (fd >= 0 && !counter->fd.identity) {
        sys_close(fd);
        fd = -EPERM;
    }
    if (fd >= 0) {
        if (!target->keep || target->keep(&counter->fd))
            return;
        owned_fd_close(&counter->fd);
        fd = -EMFILE;
    }
    *counter = (struct counter){.fd.number = -1, .error = fd};
}

size_t counters_needed(const struct event_plan *plan, const struct counter_target *target)
{
    return plan->count * (target->cpus ? target->cpu_count : 1) +
           enabled_time_needs_clock(plan, target);
}

/* Without a PMU there is nothing to time, and no system call is spent on it. */
static void open_clock(struct counter_set *set, const struct counter_target *target)
{
    const struct event_code clock = {"clock", .type = PERF_TYPE_SOFTWARE,
                                     .config = {PERF_COUNT_SW_DUMMY},
                                     .flags = EVENT_LEVELS_CHOSEN | EVENT_NO_KERNEL};
    const struct event_plan *plan = set->plan;
    bool has_hardware = false;
    for (size_t i = 0; i < plan->count; i++)
        has_hardware |= event_takes_register(&plan->codes[i]) && !counters_total(set, i).error;
    set->clock = &set->counters[set->cpu_count * plan->count];
    *set->clock = (struct counter){.fd.number = -1, .error = -ENOENT};
    if (has_hardware)
        open_counter(set->clock, plan, &clock, target, -1, -1);
}

void counters_open(struct counter_set *set, struct counter *storage, const struct event_plan *plan,
                   const struct counter_target *target)
{
    *set = (struct counter_set){plan, storage, target->cpus, target->cpus ? target->cpu_count : 1,
                                .is_system_wide = target->pid < 0};
    for (size_t place = 0; place < set->cpu_count; place++) {
        struct counter *row = storage + place * plan->count;
        for (size_t i = 0; i < plan->count; i++)
            open_counter(&row[i], plan, &plan->codes[i], target,
                         target->cpus ? target->cpus[place] : -1, find_leader(plan, row, i));
    }
    if (enabled_time_needs_clock(plan, target))
        open_clock(set, target);
}

void counters_decline(struct counter_set *set, struct counter *storage,
                      const struct event_plan *plan, int error)
{
    *set = (struct counter_set){plan, storage, .cpu_count = 1};
    for (size_t i = 0; i < plan->count; i++)
        storage[i] = (struct counter){.fd.number = -1, .error = error};
}

void counters_enable(const struct counter_set *set)
{
    for (size_t i = 0; i < counters_size(set); i++)
        if (set->counters[i].fd.number >= 0)
            sys_call(SYS_ioctl, set->counters[i].fd.number, PERF_EVENT_IOC_ENABLE, 0);
}

static void read_counter(struct counter *counter)
{
    uint64_t enabled_ns = counter->count.enabled_ns;
    /* Reading a number that the host has reused could block, or eat the host's data. */
    long length = owned_fd_intact(&counter->fd) ? sys_call(SYS_read, counter->fd.number,
                                                           &counter->count, sizeof counter->count)
                                                : -EBADF;
    /* A pinned event that found no register reads as an empty file. */
    if (length == 0)
        counter->count = (struct raw_count){0};
    else if (length != sizeof counter->count)
        counter->lost = true;
    /* What an earlier reading has restored stays. */
    else if (counter->count.enabled_ns < enabled_ns)
        counter->count.enabled_ns = enabled_ns;
}

void counters_read(const struct counter_set *set)
{
    for (size_t i = counters_size(set); i-- > 0;)
        if (set->counters[i].error == 0 && !set->counters[i].lost)
            read_counter(&set->counters[i]);
    if (set->plan)
        enabled_time_restore(set);
}

void counters_close(struct counter_set *set)
{
    for (size_t i = counters_size(set); i-- > 0;)
        owned_fd_close(&set->counters[i].fd);
    set->plan = NULL;
}

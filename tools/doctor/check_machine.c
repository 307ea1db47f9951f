#include "doctor/diagnosis.h"

#include "core/base/files.h"
#include "core/events/event_native.h"
#include "core/events/event_sysfs.h"
#include "machine/pmus.h"
#include "machine/probe.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#define CONTAINER_REMEDY                                                             \
    "start the container with --cap-add PERFMON (SYS_ADMIN for an older runtime),\n" \
    "or allow perf_event_open in its seccomp profile"

static void check_kernel(GArray *findings)
{
    struct utsname system;
    uname(&system);
    if (strverscmp(system.release, "5.13") >= 0)
        findings_add(findings, FINDING_OK, "kernel", NULL, "Linux %s", system.release);
    else
        findings_add(findings, FINDING_LIMIT, "kernel", "use Linux 5.13 or later",
                     "Linux %s counts only the first thread of each process", system.release);
}

/* Returns false if the paranoid level is not what refuses. */
static bool check_paranoia(GArray *findings, const struct probe *probe, const char *level)
{
    long number = strtol(level, NULL, 10);
    if (probe->error == -EACCES && number > 2)
        findings_add(findings, FINDING_PROBLEM, "permission",
                     "sudo sysctl kernel.perf_event_paranoid=2 (1 counts the kernel's share too)",
                     "kernel.perf_event_paranoid is %s, and 2 or lower is needed for any counter",
                     level);
    else if (probe->user_only && number > 1)
        findings_add(
            findings, FINDING_LIMIT, "permission", "sudo sysctl kernel.perf_event_paranoid=1",
            "kernel.perf_event_paranoid is %s: only user space is counted, as EVENT:u", level);
    else if (!probe->error && !probe->user_only)
        findings_add(findings, FINDING_OK, "permission", NULL,
                     "kernel.perf_event_paranoid is %s%s: user space and the kernel are counted",
                     level, number > 1 ? ", but you are privileged" : "");
    else
        return false;
    return true;
}

/* Returns whether anything can be counted. */
static bool check_permission(GArray *findings)
{
    struct probe probe = probe_event("task-clock");
    TEXT_ON_STACK(level, 16);
    bool has_level = file_read(&level, "/proc/sys/kernel/perf_event_paranoid") == 0;
    if (check_paranoia(findings, &probe, has_level ? level.data : "unknown"))
        return !probe.error;
    const char *cause = g_strerror(-probe.error);
    bool is_refusal = probe.error == -EPERM || probe.error == -EACCES;
    if (probe_is_fatal())
        findings_add(findings, FINDING_PROBLEM, "permission", CONTAINER_REMEDY,
                     "a seccomp filter kills any program that calls perf_event_open");
    else if ((is_refusal || probe.error == -ENOSYS) && prctl(PR_GET_SECCOMP) != 0)
        findings_add(findings, FINDING_PROBLEM, "permission", CONTAINER_REMEDY,
                     "a seccomp filter is on, and perf_event_open fails: %s", cause);
    else if (is_refusal || probe.user_only)
        findings_add(findings, probe.error ? FINDING_PROBLEM : FINDING_LIMIT, "permission",
                     "look for a denial by SELinux or AppArmor in the audit log",
                     "a security policy forbids counting %s",
                     probe.error ? "anything" : "in the kernel");
    else
        findings_add(findings, FINDING_PROBLEM, "permission",
                     probe.error == -EMFILE
                         ? "raise `ulimit -n`"
                         : "use a kernel with CONFIG_PERF_EVENTS, outside sandboxes such as gVisor",
                     "perf_event_open fails: %s", cause);
    return !probe.error;
}

/* Only x86 says so. */
static bool is_virtual(void)
{
    g_autofree char *cpus = NULL;
    return g_file_get_contents("/proc/cpuinfo", &cpus, NULL, NULL) && strstr(cpus, " hypervisor");
}

/* The names of the core PMUs; empty if there is none. */
static char *name_core_pmus(const struct core_pmus *cores)
{
    if (g_file_test("/sys" PMU_FOLDER "cpu", G_FILE_TEST_EXISTS))
        return g_strdup("cpu");
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < cores->count; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", cores->pmus[i].name);
    return g_string_free(names, FALSE);
}

static bool check_pmu(GArray *findings, bool may_count)
{
    static const char remedy[] =
        "give the VM a virtual PMU (-cpu host in QEMU), or use an instance type that has one;\n"
        "until then, count software events with -e os;\n" WITHOUT_PMU_ADVICE;
    struct core_pmus cores;
    event_find_core_pmus(&cores, "/sys");
    g_autofree char *names = name_core_pmus(&cores);
    struct probe probe = probe_event("instructions:u");
    bool is_missing = may_count ? probe.error : !names[0];
    if (is_missing)
        findings_add(findings, FINDING_LIMIT, "PMU", remedy,
                     "no PMU %s, so cycles, instructions and other hardware events are missing",
                     is_virtual() ? "in this VM" : "here, as in most VMs");
    else if (may_count && probe.takes_turns)
        findings_add(findings, FINDING_LIMIT, "PMU", "stop any system-wide profiler",
                     "%s has no free register, even for one event", names);
    else if (may_count && probe.count.value == 0)
        findings_add(findings, FINDING_PROBLEM, "PMU", remedy,
                     "%s opens events, but counts 0 instructions: do not trust its counts", names);
    else
        findings_add(findings, FINDING_OK, "PMU", NULL, "%s%s", names[0] ? names : "present",
                     cores.count > 1 ? ": a generic event is the sum over these core types" : "");
    return !is_missing;
}

static void check_watchdog(GArray *findings)
{
    uint64_t value;
    if (sysfs_read_number("/proc/sys/kernel/", "nmi_watchdog", &value) == 0 && value != 0)
        findings_add(findings, FINDING_LIMIT, "watchdog", "sudo sysctl kernel.nmi_watchdog=0",
                     "kernel.nmi_watchdog is 1: the NMI watchdog holds one register of each CPU");
    else
        findings_add(findings, FINDING_OK, "watchdog", NULL, "the NMI watchdog holds no register");
}

static void check_libpfm(GArray *findings)
{
    struct machine machine;
    machine_identify(&machine);
    if (event_native_cpu())
        findings_add(findings, FINDING_OK, "libpfm4", NULL, "knows this CPU as %s",
                     event_native_cpu());
    else if (event_native_load())
        findings_add(findings, FINDING_LIMIT, "libpfm4",
                     "use perf's names or raw codes such as r1a8, or install a newer libpfm4",
                     "does not know this CPU, %s, so its own event names are missing",
                     machine.cpu_model);
    else
        findings_add(findings, FINDING_LIMIT, "libpfm4", "install the package libpfm4",
                     "libpfm.so.4 did not load, so the CPU's own event names are missing");
}

void diagnose_machine(GArray *findings)
{
    check_kernel(findings);
    bool may_count = check_permission(findings);
    if (check_pmu(findings, may_count)) {
        if (may_count)
            diagnose_counts(findings);
        check_watchdog(findings);
    }
    check_libpfm(findings);
}

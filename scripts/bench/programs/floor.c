/* The least that any preload must do: four software counters, and one file at exit. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EVENT_COUNT = 4 };

static int counters[EVENT_COUNT];

__attribute__((constructor)) static void start(void)
{
    static const uint64_t events[EVENT_COUNT] = {
        PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES,
        PERF_COUNT_SW_CPU_MIGRATIONS};
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = events[i],
                                       .inherit = 1,
                                       .exclude_kernel = geteuid() != 0};
        counters[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    }
}

__attribute__((destructor)) static void finish(void)
{
    uint64_t counts[EVENT_COUNT];
    for (size_t i = 0; i < EVENT_COUNT; i++)
        if (read(counters[i], &counts[i], sizeof counts[i]) != sizeof counts[i])
            abort();
    char path[4096];
    snprintf(path, sizeof path, "%s/%d", getenv("FLOOR_DIR"), getpid());
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (write(file, counts, sizeof counts) != sizeof counts)
        abort();
    close(file);
}

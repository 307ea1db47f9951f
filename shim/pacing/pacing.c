#include "pacing/pacing.h"

#include "core/base/sys.h"
#include "core/record/arrival.h"
#include "counting/readings.h"
#include "primitives/claim.h"
#include "recording/descriptors.h"
#include "recording/self.h"

/* The host's other threads go on meanwhile, and must get the numbers that they would without us. */
static struct owned_fd open_line(void)
{
    struct owned_fd line = {.number = -1};
    struct claim claim;
    if (!claim_take(&claim))
        return line;
    long number = sys_call(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (number >= 0) {
        line = owned_fd_adopt((int)number, false);
        if (descriptors_begin(self.plan.count + 2))
            descriptors_keep(&line);
        descriptors_end();
    }
    claim_release(&claim);
    return line;
}

static bool announce(const struct owned_fd *line)
{
    struct sockaddr_un address;
    socklen_t size = arrival_address(&address, self.handoff.paced);
    struct arrival arrival = {self.owner.id, self.owner.program, sys_clock_us(CLOCK_MONOTONIC),
                              span_hash(span_of(self.variables)), span_hash(span_of(self.program))};
    return sys_call(SYS_connect, line->number, &address, size) == 0 &&
           sys_call(SYS_sendto, line->number, &arrival, sizeof arrival, MSG_NOSIGNAL, NULL, 0) > 0;
}

void pacing_wait_for_twin(void)
{
    if (!self.handoff.paced || !self.started || !self_is_recorded())
        return;
    struct owned_fd line = open_line();
    /* The host's signals are open, so that it can be stopped while it waits. */
    char answer;
    for (bool waits = announce(&line); waits;)
        waits = sys_call(SYS_read, line.number, &answer, 1) == -EINTR && owned_fd_intact(&line);
    owned_fd_close(&line);
    readings_take((struct reading_line){.reason = REASON_WAITED});
}

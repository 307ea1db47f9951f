/* What a process says to `versus` where a test may begin. It then waits for one byte. */
#pragma once

#include "core/base/text.h"

#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>

struct arrival {
    uint64_t id, program, time_us; /* as in its record */
    /* Hashes of its test variables and of its command, by which a later run is recognised. */
    uint64_t variables, command;
};

/* An abstract name, which leaves no file. `paced` is the handoff's. Returns the address's size. */
static inline socklen_t arrival_address(struct sockaddr_un *address, uint64_t paced)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    struct text name = text_over(address->sun_path + 1, sizeof address->sun_path - 1);
    text_add(&name, "pretally.");
    text_add_hex(&name, paced, 1);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + name.length);
}

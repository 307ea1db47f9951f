/* An adapter also works without libpretally.so, and then does nothing. */
#pragma once

#include "jit/listener.h"

#pragma weak pretally_jit_notify

static inline void adapter_notify(const struct jit_event *event)
{
    if (pretally_jit_notify)
        pretally_jit_notify(event);
}

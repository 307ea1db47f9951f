#include "core/events/event_topdown.h"

#include "core/base/files.h"
#include "core/base/sys.h"
#include "core/events/event_sysfs.h"

#include <linux/perf_event.h>

/* Event 0, with these masks. */
enum { SLOTS = 0x0400, FIRST_MEMBER = 0x8000, MEMBER_BITS = 0x0700 };

bool event_topdown_is_name(struct span name)
{
    static const char members[][16] = {"retiring",  "bad-spec",      "fe-bound",  "be-bound",
                                       "heavy-ops", "br-mispredict", "fetch-lat", "mem-bound"};
    if (!span_skip(&name, "topdown-"))
        return span_is_caseless(name, TOPDOWN_LEADER);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (span_is_caseless(name, members[i]))
            return true;
    return false;
}

/* On a hybrid CPU, a bare name may so far have only an E core's code, which is an ordinary one. */
bool event_topdown_needs_leader(const char *sysfs, struct span alias, const struct event_code *code)
{
    bool is_member = alias.length > 0
                         ? event_topdown_is_name(alias) && !span_is(alias, TOPDOWN_LEADER)
                         : event_topdown_is_member(code);
    TEXT_ON_STACK(unread, 2);
    return is_member &&
           (file_read_at(&unread, sysfs, PMU_FOLDER "cpu/events/" TOPDOWN_LEADER) == 0 ||
            file_read_at(&unread, sysfs, PMU_FOLDER "cpu_core/events/" TOPDOWN_LEADER) == 0);
}

bool event_topdown_is_member(const struct event_code *code)
{
    return code->type == PERF_TYPE_RAW &&
           (code->config[0] & ~(uint64_t)MEMBER_BITS) == FIRST_MEMBER;
}

bool event_topdown_is_leader(const struct event_code *code)
{
    return code->type == PERF_TYPE_RAW && code->config[0] == SLOTS;
}

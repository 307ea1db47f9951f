#include "simulation/dumps.h"

#include "core/base/json_text.h"
#include "recording/clock.h"
#include "recording/self.h"
#include "simulation/client_request.h"

void dumps_begin(void)
{
    TEXT_ON_STACK(title, 128);
    line_begin(&title, LINE_START, self.owner);
    json_put_number(&title, "time_us", clock_now_us());
    line_end(&title);
    client_request(REQUEST_START_INSTRUMENTING, NULL);
    /* Zeroing is far cheaper than a dump, but leaves the counts of the PLT's stubs. */
    client_request(REQUEST_ZERO_COUNTS, NULL);
    dumps_take(&title);
}

void dumps_take(const struct text *reading)
{
    client_request(REQUEST_DUMP_WITH_TEXT, reading->data);
}

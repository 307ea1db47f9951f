/* Each event goes straight to the record: we keep no table, however many methods there are. */
#include "jit/listener.h"

#include "core/base/json_text.h"
#include "core/base/sys.h"
#include "core/record/sample_record.h"
#include "primitives/claim.h"
#include "recording/record_file.h"
#include "recording/self.h"
#include "sampling/sampler.h"

#include <string.h>

enum { LONGEST_NAME = 4096, LONGEST_LINE = 8 * 1024 * 1024 };

static struct {
    char *buffer;
    atomic_uint missed;
} listener;

static void add_name(struct text *text, const char *name)
{
    json_add_abridged(text, span_of(name), LONGEST_NAME);
}

static void add_lines(struct text *text, const struct jit_event *event)
{
    const char *file = NULL;
    text_add(text, ",\"lines\":[");
    for (size_t i = 0; i < event->line_count && !text->overflowed; i++) {
        struct jit_line line = event->line_at(event, i);
        json_add_comma(text);
        text_add_char(text, '[');
        text_add_decimal(text, line.offset);
        text_add_char(text, ',');
        text_add_decimal(text, line.file ? line.number : 0);
        if (line.file && (!file || strcmp(file, line.file) != 0)) {
            file = line.file;
            text_add_char(text, ',');
            add_name(text, file);
        }
        text_add_char(text, ']');
    }
    text_add_char(text, ']');
}

static void write_event(const struct jit_event *event)
{
    static const char changes[][8] = {
        [JIT_LOAD] = "load", [JIT_LINES] = "lines", [JIT_UNLOAD] = "unload"};
    struct text text = text_over(listener.buffer, LONGEST_LINE);
    line_begin(&text, LINE_JIT, self.owner);
    json_put_number(&text, "number", sampler_take_jit_number());
    json_put_number(&text, "time_us", sys_clock_us(CLOCK_MONOTONIC));
    json_put_string(&text, "change", changes[event->change]);
    json_put_id(&text, "address", event->address);
    if (event->size)
        json_put_number(&text, "size", event->size);
    if (event->name) {
        json_add_key(&text, "name");
        add_name(&text, event->name);
    }
    if (event->method) {
        json_put_number(&text, "method", event->method);
        json_put_id(&text, "caller", (uintptr_t)event->caller);
    }
    size_t without_lines = text.length;
    if (event->line_count)
        add_lines(&text, event);
    unsigned missed = atomic_exchange(&listener.missed, 0);
    if (text.length + 64 > text.size) {
        text_truncate(&text, without_lines);
        missed++;
    }
    if (missed)
        json_put_number(&text, "missed", missed);
    line_end(&text);
    record_file_append(&text);
}

void pretally_jit_notify(const struct jit_event *event)
{
    struct claim claim;
    if (!sampler_is_running() || !self_is_recorded())
        return;
    if (!claim_take(&claim)) {
        listener.missed++;
        return;
    }
    if (!listener.buffer)
        listener.buffer = sys_map(LONGEST_LINE);
    if (listener.buffer && self_may_write())
        write_event(event);
    else
        listener.missed++;
    claim_release(&claim);
}

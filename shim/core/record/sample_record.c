#include "core/record/sample_record.h"

#include "core/base/json_text.h"
#include "core/base/sys.h"

#include <string.h>

enum column { AFTER_US, ADDRESSES, TIDS, PERIODS, IN_KERNEL, STACKS, COLUMN_COUNT };

static void add_address(struct text *line, uint64_t address)
{
    text_add_char(line, '"');
    text_add_hex(line, address, 1);
    text_add_char(line, '"');
}

static void add_cell(struct text *line, enum column column, const struct sample_batch *batch,
                     size_t index, uint64_t *time_us)
{
    const struct taken_sample *sample = &batch->samples[index];
    if (column == IN_KERNEL && !sample->in_kernel)
        return;
    json_add_comma(line);
    if (column == ADDRESSES) {
        add_address(line, sample->address);
    } else if (column == AFTER_US) {
        uint64_t after = sample->time_us > *time_us ? sample->time_us - *time_us : 0;
        *time_us += after;
        text_add_decimal(line, after);
    } else {
        text_add_decimal(line, column == TIDS      ? sample->tid
                               : column == PERIODS ? sample->period
                               : column == STACKS  ? sample->stack
                                                   : index);
    }
}

void line_add_samples(struct text *text, struct line_owner owner, const struct sample_batch *batch)
{
    static const char keys[COLUMN_COUNT][12] = {"after_us", "addresses", "tids",
                                                "periods",  "in_kernel", "stacks"};
    uint64_t time_us = batch->count ? batch->samples[0].time_us : sys_clock_us(CLOCK_MONOTONIC);
    line_begin(text, LINE_SAMPLES, owner);
    json_put_number(text, "cpu", (uint64_t)batch->cpu);
    json_put_number(text, "time_us", time_us);
    if (batch->lost)
        json_put_number(text, "lost", batch->lost);
    if (batch->throttled)
        json_put_number(text, "throttled", batch->throttled);
    bool has_stacks = false;
    for (size_t i = 0; i < batch->count; i++)
        has_stacks |= batch->samples[i].stack != 0;
    for (enum column column = 0; column < (has_stacks ? COLUMN_COUNT : STACKS); column++) {
        json_add_key(text, keys[column]);
        text_add_char(text, '[');
        for (size_t i = 0; i < batch->count; i++)
            add_cell(text, column, batch, i, &time_us);
        text_add_char(text, ']');
    }
    line_end(text);
}

void line_add_frames(struct text *text, struct line_owner owner, const struct taken_frame *frames,
                     size_t count)
{
    line_begin(text, LINE_FRAMES, owner);
    json_put_number(text, "first", frames[0].number);
    text_add(text, ",\"addresses\":[");
    for (size_t i = 0; i < count; i++) {
        json_add_comma(text);
        add_address(text, frames[i].address);
    }
    text_add(text, "],\"callers\":[");
    for (size_t i = 0; i < count; i++) {
        json_add_comma(text);
        text_add_decimal(text, frames[i].caller ? frames[i].number - frames[i].caller : 0);
    }
    text_add_char(text, ']');
    line_end(text);
}

struct span mapping_path(const struct mapping *mapping)
{
    static const char deleted[] = " (deleted)";
    struct span path = mapping->path;
    if (path.length > strlen(deleted) &&
        span_is(span_from(path, path.length - strlen(deleted)), deleted))
        path.length -= strlen(deleted);
    return path;
}

void mapping_add_build_id(struct text *text, const struct mapping *mapping)
{
    for (size_t i = 0; i < mapping->build_id.length; i++)
        text_add_hex(text, (unsigned char)mapping->build_id.start[i], 2);
}

void line_add_mapping(struct text *text, struct line_owner owner, const struct mapping *mapping)
{
    struct span path = mapping_path(mapping);
    line_begin(text, LINE_MAPPING, owner);
    if (mapping->time_us)
        json_put_number(text, "time_us", mapping->time_us);
    json_put_id(text, "address", mapping->address);
    json_put_number(text, "size", mapping->size);
    if (path.length > 0 && !span_is(path, "//anon")) {
        json_add_key(text, "path");
        json_add_span(text, path);
        json_put_id(text, "offset", mapping->offset);
    }
    if (mapping->build_id.length > 0) {
        text_add(text, ",\"build_id\":\"");
        mapping_add_build_id(text, mapping);
        text_add_char(text, '"');
    } else {
        json_put_id(text, "inode", mapping->inode);
    }
    line_end(text);
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH" */
bool mapping_parse(struct mapping *mapping, struct span line)
{
    uint64_t end = 0;
    span_number(span_take(&line, '-'), 16, &mapping->address);
    span_number(span_take(&line, ' '), 16, &end);
    bool is_executable = span_has(span_take(&line, ' '), 'x');
    span_number(span_take(&line, ' '), 16, &mapping->offset);
    span_take(&line, ' ');
    span_number(span_take(&line, ' '), 10, &mapping->inode);
    mapping->size = end - mapping->address;
    mapping->path = span_trim(line);
    return is_executable;
}

void line_add_thread_name(struct text *text, struct line_owner owner, uint64_t time_us,
                          uint32_t tid, const char *name)
{
    line_begin(text, LINE_THREAD_NAME, owner);
    json_put_number(text, "time_us", time_us);
    json_put_number(text, "tid", tid);
    json_put_string(text, "thread", name);
    line_end(text);
}

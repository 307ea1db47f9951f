#include "collect/outside/record_output.h"

#include "core/config/file_pattern.h"
#include "support/messages.h"

#include <errno.h>

/* Holds a reading of every event on every CPU. Only what is used takes memory. */
enum { LINES_SIZE = 64 * 1024 * 1024, USUAL_FLUSH_SIZE = 64 * 1024 };

struct record_output record_output_over(FILE *stream)
{
    return (struct record_output){text_over(g_malloc(LINES_SIZE), LINES_SIZE), .stream = stream};
}

struct record_output record_output_create(const struct launch *launch, const char *exe, uint64_t id)
{
    const struct setup *setup = launch->setup;
    const char *folder = settings_get(&setup->settings, SETTING_DIR);
    TEXT_ON_STACK(pattern, 2 * SETTING_LONGEST_VALUE);
    TEXT_ON_STACK(unheard, 1);
    file_pattern_prepare(&pattern, settings_get(&setup->settings, SETTING_FILE),
                         &(struct pattern_values){exe, setup->machine.host, setup->environment},
                         &unheard);
    const uint64_t suffixes[] = {0, id};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        TEXT_ON_STACK(path, 2 * SETTING_LONGEST_VALUE);
        text_add_all(&path, folder, "/");
        file_pattern_finish(&path, pattern.data, launch->pid, (uint64_t)g_get_real_time(),
                            suffixes[i]);
        FILE *stream = fopen(path.data, "wxe");
        if (stream) {
            struct record_output output = record_output_over(stream);
            output.path = g_strdup(path.data);
            return output;
        }
    }
    fail("cannot write a record to %s: %s\nname a writable folder with -o DIR", folder,
         g_strerror(errno));
}

/* Nothing follows a failure, so that the record shows as cut short and not as whole. */
void record_output_flush(struct record_output *output)
{
    struct text *lines = &output->lines;
    if (!output->error && lines->overflowed)
        output->error = EMSGSIZE;
    if (!output->error && (fwrite(lines->data, 1, lines->length, output->stream) != lines->length ||
                           fflush(output->stream) != 0))
        output->error = errno;
    *lines = text_over(lines->data, lines->size);
}

struct text *record_output_lines(struct record_output *output)
{
    if (output->lines.length > USUAL_FLUSH_SIZE)
        record_output_flush(output);
    return &output->lines;
}

void record_output_add_frames(struct record_output *output, struct line_owner owner, GArray *frames)
{
    for (guint first = 0; first < frames->len; first += MOST_FRAMES_IN_LINE)
        line_add_frames(record_output_lines(output), owner,
                        &g_array_index(frames, struct taken_frame, first),
                        MIN(frames->len - first, MOST_FRAMES_IN_LINE));
    g_array_set_size(frames, 0);
}

void record_output_close(struct record_output *output)
{
    record_output_flush(output);
    if (output->path && fclose(output->stream) != 0 && !output->error)
        output->error = errno;
    if (output->error)
        notice("cannot write %s: %s\nsome of it is lost; check the free space, and ulimit -f",
               output->path ? output->path : "the counts", g_strerror(output->error));
    g_free(output->lines.data);
    g_free(output->path);
}

/* A dump of Callgrind's, from its bytes to lines of the records, which must all be JSON. */
#include "fuzz.h"
#include "records/json_values.h"
#include "simulate/callgrind_file.h"
#include "simulate/transcript.h"

#include <stdlib.h>

static void add_dump(struct transcript *transcript, const void *bytes, size_t size)
{
    FILE *dump = fmemopen((void *)bytes, size, "r");
    callgrind_file_is_whole(dump);
    rewind(dump);
    transcript_add(transcript, dump, "dump");
    fclose(dump);
}

static void transcribe(const uint8_t *data, size_t size, bool has_stacks)
{
    static const char start[] =
        "desc: Trigger: Client Request: {\"type\":\"start\",\"id\":\"1\"}\ntotals:\n";
    static char buffer[1 << 20];
    char *written = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&written, &length);
    struct transcription shared = {"/nowhere", (1U << SIMULATED_EVENT_COUNT) - 1,
                                   SIMULATED_INSTRUCTIONS, has_stacks,
                                   .output = {text_over(buffer, sizeof buffer), stream}};
    struct transcript *transcript = transcript_new(&shared, 1, 1);
    add_dump(transcript, start, strlen(start));
    for (int again = 0; size > 0 && again < 2; again++)
        add_dump(transcript, data, size);
    transcript_free(transcript);
    record_output_flush(&shared.output);
    fclose(stream);
    for (struct span rest = {written, length}; rest.length > 0;) {
        struct span line = span_take(&rest, '\n');
        g_autoptr(json_t) tree = json_loadb(line.start, line.length, JSON_ALLOW_NUL, NULL);
        if (!tree)
            abort();
    }
    g_free(shared.test);
    free(written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    transcribe(data, size, false);
    transcribe(data, size, true);
    return 0;
}

/* The record's lines for sampling, composed without malloc. docs/sampling.md describes them. */
#pragma once

#include "core/record/record_lines.h"

#define LINE_SAMPLING "sampling"
#define LINE_SAMPLES "samples"
#define LINE_FRAMES "frames"
#define LINE_MAPPING "mapping"
#define LINE_THREAD_NAME "thread_name"
#define LINE_THREAD_TEST "thread_test"
#define LINE_JIT "jit"
#define LINE_NAMES "names"
#define LINE_FUNCTIONS "functions"
#define LINE_CALLS "calls"

/* The values of "stacks" in a sampling line. */
#define STACKS_UNWOUND "unwound"
#define STACKS_BY_FRAME_POINTERS "frame pointers"
#define STACKS_SIMULATED "simulated"

/* perf fixed the place, and runtimes write there whatever TMPDIR says. */
#define PERF_MAP_PREFIX "/tmp/perf-"
#define PERF_MAP_SUFFIX ".map"

/* A map that is there when a program starts is known again by the hash of its last bytes. */
enum { STALE_MAP_TAIL = 4096 };

enum { MOST_SAMPLES_IN_LINE = 512, MOST_FRAMES_IN_LINE = 1024 };

struct taken_sample {
    uint64_t time_us;
    uint64_t address; /* in user space, even while the kernel works for it */
    uint64_t period;
    uint32_t tid;
    bool in_kernel;
    uint32_t stack; /* the number of its caller's frame, or 0 */
};

/* One CPU's, in the order of time. */
struct sample_batch {
    int cpu;
    const struct taken_sample *samples;
    size_t count;
    uint64_t lost, throttled;
};

void line_add_samples(struct text *text, struct line_owner owner, const struct sample_batch *batch);

/* That of an outermost frame which stands for the ones that are missing. */
enum { ADDRESS_OF_CUT = 0 };

struct taken_frame {
    uint64_t address;
    uint32_t caller, number; /* the caller's number is lower, and 0 for none */
};

/* At least one, with numbers that follow each other. */
void line_add_frames(struct text *text, struct line_owner owner, const struct taken_frame *frames,
                     size_t count);

struct mapping {
    uint64_t time_us; /* 0 for one that was there when the program started */
    uint64_t address, size, offset, inode;
    struct span path, build_id;
};

/* Without the mark that the kernel gives a deleted file. */
struct span mapping_path(const struct mapping *mapping);
void mapping_add_build_id(struct text *text, const struct mapping *mapping);
void line_add_mapping(struct text *text, struct line_owner owner, const struct mapping *mapping);
/* From a line of /proc/PID/maps, which has no build id. Returns whether it is executable. */
bool mapping_parse(struct mapping *mapping, struct span line);

void line_add_thread_name(struct text *text, struct line_owner owner, uint64_t time_us,
                          uint32_t tid, const char *name);

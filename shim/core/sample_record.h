/* The record's words for sampling. docs/sampling.md describes the lines. */
#pragma once

#define LINE_SAMPLING "sampling"
#define LINE_SAMPLES "samples"
#define LINE_MAPPING "mapping"
#define LINE_THREAD_NAME "thread_name"
#define LINE_JIT "jit"
#define LINE_NAMES "names"

/* perf fixed the place, and runtimes write there whatever TMPDIR says. */
#define PERF_MAP_PREFIX "/tmp/perf-"
#define PERF_MAP_SUFFIX ".map"

/* A map that is there when a program starts is known again by the hash of its last bytes. */
enum { STALE_MAP_TAIL = 4096 };

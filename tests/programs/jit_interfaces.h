/* The client's side of each profiling interface, for tiny_jit.c. The layouts are declared afresh,
 * so that a mistake in the product's own does not cancel out. */
#pragma once

#include "pages.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

enum { BLOCK_SIZE = 32, MOST_BLOCKS = 8 };

/* A block of code for each line, or one block where there are no lines. */
struct method {
    unsigned id;
    const char *name;
    char *code;
    unsigned size, line_count;
    struct {
        const char *file;
        unsigned number;
    } lines[MOST_BLOCKS];
};

/* What an interface cannot say is NULL. */
struct interface {
    const char *name;
    void (*open)(void);
    void (*load)(const struct method *method);
    void (*unload)(const struct method *method);
    void (*move)(const struct method *method, const char *from);
    enum { PLAIN, LINE_STARTS, SECOND_VERSION, SHIFTED_LINES } dialect;
};

static const struct interface *interface;
static void *library;
static FILE *output;

static void *function(const char *name)
{
    void *found = dlsym(library, name);
    require(found != NULL, name);
    return found;
}

/* Intel's API. */

typedef int notify_function(int kind, void *data);
static int (*relay)(notify_function *notify, int kind, void *data);

static void intel_notify(int kind, void *data)
{
    notify_function *notify = (notify_function *)function("NotifyEvent");
    require((relay ? relay(notify, kind, data) : notify(kind, data)) == 1, "NotifyEvent");
}

/* The data ends with a page, so that reading past it crashes. */
static void intel_notify_at_edge(int kind, const void *data, size_t size)
{
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0, "mmap");
    intel_notify(kind, memcpy(pages + page - size, data, size));
    munmap(pages, 2 * page);
}

static void intel_open(void)
{
    library = dlopen(getenv("INTEL_JIT_PROFILER64"), RTLD_LAZY);
    require(library && ((int (*)(void))function("Initialize"))() == 1, "Initialize");
}

static void intel_load_region(const struct method *method, unsigned first, unsigned count)
{
    unsigned table[MOST_BLOCKS][2];
    for (unsigned i = 0; i < count; i++) {
        table[i][0] = (i + (interface->dialect != LINE_STARTS)) * BLOCK_SIZE;
        table[i][1] = method->lines[first + i].number;
    }
    struct {
        unsigned id;
        const char *name, *address;
        unsigned size, line_count;
        const void *lines, *rest[3];
    } load = {method->id,
              method->name,
              method->code + (size_t)first * BLOCK_SIZE,
              count ? count * BLOCK_SIZE : method->size,
              count,
              count ? table : NULL,
              {NULL}};
    bool is_second = interface->dialect == SECOND_VERSION;
    load.rest[is_second ? 1 : 2] = method->lines[first].file;
    intel_notify(is_second ? 21 : 13, &load);
}

/* A load has one file, so each file is a region of its own under the same id. */
static void intel_load(const struct method *method)
{
    unsigned first = 0;
    for (unsigned i = 1; i < method->line_count; i++) {
        if (strcmp(method->lines[i].file, method->lines[first].file) != 0) {
            intel_load_region(method, first, i - first);
            first = i;
        }
    }
    intel_load_region(method, first, method->line_count - first);
}

/* The method's first block becomes the code of another, from line 1 of that file. */
static void intel_inline(const struct method *method, const char *file)
{
    const unsigned table[] = {BLOCK_SIZE, 1};
    struct {
        unsigned id, parent_id;
        const char *name, *address;
        unsigned size, line_count;
        const void *lines, *class_file, *file;
    } load = {method->id + 1, method->id, "inlined", method->code, BLOCK_SIZE, 1,
              table,          NULL,       file};
    intel_notify_at_edge(16, &load, sizeof load);
}

/* New content for the method's first block, with only the fields that each version requires. */
static void intel_update(const struct method *method, long version)
{
    struct {
        unsigned id;
        const char *name, *address;
        unsigned size, line_count;
        const void *rest[4];
    } first = {method->id, .address = method->code, BLOCK_SIZE};
    struct {
        const char *address;
        unsigned size, type;
        const char *format;
    } second = {method->code, BLOCK_SIZE, 1, "%d"};
    if (version == 1)
        intel_notify_at_edge(15, &first, sizeof first);
    else
        intel_notify_at_edge(17, &second, sizeof second);
}

static void intel_unload(const struct method *method)
{
    intel_notify_at_edge(14, &method->id, sizeof method->id);
}

/* OProfile's agent API. */

static void *agent;

static void oprofile_open(void)
{
    library = dlopen("libopagent.so", RTLD_LAZY);
    require(library && ((int (*)(void))function("op_major_version"))() == 1, "libopagent.so");
    agent = ((void *(*)(void))function("op_open_agent"))();
}

static void oprofile_load(const struct method *method)
{
    int (*write_code)(void *, const char *, uint64_t, const void *, unsigned) =
        function("op_write_native_code");
    int (*write_lines)(void *, const void *, size_t, const void *) =
        function("op_write_debug_line_info");
    struct {
        const char *address;
        unsigned number;
        const char *file;
    } lines[MOST_BLOCKS] = {0};
    for (size_t i = 0; i < method->line_count; i++) {
        lines[i].address = method->code + i * BLOCK_SIZE;
        lines[i].number = method->lines[i].number;
        lines[i].file = method->lines[i].file;
    }
    require(write_code(agent, method->name, (uintptr_t)method->code, method->code, method->size) ==
                    0 &&
                write_lines(agent, method->code, method->line_count, lines) == 0,
            "op_write");
}

static void oprofile_unload(const struct method *method)
{
    int (*unload)(void *, uint64_t) = function("op_unload_native_code");
    require(unload(agent, (uintptr_t)method->code) == 0, "op_unload_native_code");
}

/* jitdump. */

#define PUT(type, ...) fwrite((const type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), 1, output)

static void jitdump_open(void)
{
    char path[32];
    snprintf(path, sizeof path, "jit-%d.dump", getpid());
    output = fopen(path, "w+e");
    require(output != NULL, path);
    PUT(uint32_t, 0x4A695444, 1, 40, 0, 0, (uint32_t)getpid());
    PUT(uint64_t, 0, 0);
    void *marker = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(output), 0);
    require(marker != MAP_FAILED && munmap(marker, 1) == 0, "mmap");
}

static void jitdump_begin(uint32_t kind, size_t body_size)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    PUT(uint32_t, kind, (uint32_t)body_size + 16);
    PUT(int64_t, now.tv_sec * 1000000000 + now.tv_nsec);
}

static void jitdump_lines(const struct method *method)
{
    size_t size = 16, shift = interface->dialect == SHIFTED_LINES ? 0x40 : 0;
    for (size_t i = 0; i < method->line_count; i++)
        size += 16 + strlen(method->lines[i].file) + 1;
    jitdump_begin(2, size);
    PUT(uint64_t, (uintptr_t)method->code, method->line_count);
    for (size_t i = 0; i < method->line_count; i++) {
        PUT(uint64_t, (uintptr_t)method->code + i * BLOCK_SIZE + shift);
        PUT(uint32_t, method->lines[i].number, 0);
        fprintf(output, "%s%c", method->lines[i].file, '\0');
    }
}

static void jitdump_load(const struct method *method)
{
    flockfile(output);
    if (method->line_count)
        jitdump_lines(method);
    jitdump_begin(0, 40 + strlen(method->name) + 1 + method->size);
    PUT(int32_t, getpid(), gettid());
    PUT(uint64_t, (uintptr_t)method->code, (uintptr_t)method->code, method->size, method->id);
    fprintf(output, "%s%c", method->name, '\0');
    fwrite(method->code, method->size, 1, output);
    funlockfile(output);
}

static void jitdump_move(const struct method *method, const char *from)
{
    jitdump_begin(1, 48);
    PUT(int32_t, getpid(), gettid());
    PUT(uint64_t, (uintptr_t)method->code, (uintptr_t)from, (uintptr_t)method->code, method->size,
        method->id);
}

/* A perf map. Like Python, it adds to the one that it finds. */

static void map_open(void)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    output = fopen(path, "ae");
    require(output != NULL, path);
}

static void map_load(const struct method *method)
{
    fprintf(output, "%lx %x %s\n", (uintptr_t)method->code, method->size, method->name);
}

static const struct interface interfaces[] = {
    {"intel", intel_open, intel_load, intel_unload, NULL, PLAIN},
    {"intel-starts", intel_open, intel_load, intel_unload, NULL, LINE_STARTS},
    {"intel-v2", intel_open, intel_load, intel_unload, NULL, SECOND_VERSION},
    {"oprofile", oprofile_open, oprofile_load, oprofile_unload, NULL, PLAIN},
    {"jitdump", jitdump_open, jitdump_load, NULL, jitdump_move, PLAIN},
    {"jitdump-shifted", jitdump_open, jitdump_load, NULL, jitdump_move, SHIFTED_LINES},
    {"map", map_open, map_load, NULL, NULL, PLAIN},
};

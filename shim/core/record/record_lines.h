/* The lines of a process's record, composed without malloc. The shim writes them, and so does the
 * tool for a command that it counts from outside. */
#pragma once

#include "core/config/handoff.h"
#include "core/counters/counters.h"
#include "core/machine/machine.h"

#include <sys/resource.h>

enum {
    RECORD_MOST_ARGUMENT_BYTES = 4096,
    RECORD_LONGEST_VARIABLE = 1024,
    RECORD_MOST_VARIABLE_BYTES = 16384,
    RECORD_SHORT_LINE_SIZE = 2048, /* a few keys, and a file's name with every byte escaped */
};

/* Where the record of a program that is about to start is to be expected. */
enum record_place {
    RECORD_HERE,
    RECORD_EXCLUDED,
    RECORD_ELSEWHERE, /* it belongs to another run, or was given another folder */
};

/* Which program of which process a line is about. */
struct line_owner {
    uint64_t id;
    uint64_t program;
};

/* `{"type":...,"id":...,"program":...`, to which the caller adds keys and then line_end(). */
void line_begin(struct text *text, const char *type, struct line_owner owner);
void line_end(struct text *text);

/* The keys of a start line that a fork does not change. `argv` may be NULL. */
void line_add_program(struct text *text, const struct machine *machine, const char *exe,
                      const char *path, char *const *argv, const struct settings *settings);
/* One of those keys, for a program whose working folder is not the caller's. Returns whether the
 * arguments were cut. */
bool line_add_arguments(struct text *text, char *const *argv);
/* The key "cwd", unless the folder is gone. */
void line_add_working_folder(struct text *text);

/* The test and rank variables, as an object. */
void line_add_variables(struct text *text, char *const *envp, const struct settings *settings);
bool record_is_test_variable(struct span name, const struct settings *settings);

struct start_line {
    struct line_owner owner;
    uint64_t parent;
    uint64_t run;
    uint64_t repeat;
    pid_t pid;
    pid_t ppid;
    const char *origin;    /* "exec", "fork" or "outside" */
    const char *program;   /* from line_add_program() */
    const char *variables; /* from line_add_variables() */
    const char *split;     /* as it was done; NULL for none */
    const char *problem;   /* NULL for none */
    uint64_t epoch_us;     /* 0 for none */
    uint64_t date_us;
    uint64_t time_us;
    struct usage usage;
};

void line_add_start(struct text *text, const struct start_line *start,
                    const struct counter_set *counters);

struct reading_line {
    struct line_owner owner;
    enum reading_reason reason;
    uint64_t time_us;
    int code;           /* the exit status, the signal or the errno; negative if unknown */
    const char *target; /* the program that an exec names */
    enum record_place target_place;
    const char *variables; /* after a test change */
    struct usage usage;
    uint64_t born_us;    /* in a thread's line; 0 if it is as old as the program */
    const char *test;    /* in a thread's line, which then has usage; NULL for none */
    bool with_idle_cpus; /* also give a line to the CPUs that have not run the program */
};

/* The line with the totals, after a line for each CPU that has run the program. */
void line_add_reading(struct text *text, const struct reading_line *reading,
                      const struct counter_set *counters);
/* One thread's own counts. */
void line_add_thread_reading(struct text *text, const struct reading_line *reading, pid_t tid,
                             const char *name, const struct counter_set *counters);

/* A child that is about to run `exe`, and should leave a record. */
struct spawn_line {
    pid_t pid;
    const char *exe;
    enum record_place place;
    uint64_t time_us;
    int error;        /* of its exec: the line then takes back the one with the same time */
    const char *test; /* of the thread that starts it, or NULL */
};

void line_add_spawn(struct text *text, struct line_owner owner, const struct spawn_line *spawn);
/* A start line for a child that is recorded elsewhere, and whose parent has no record. */
void line_add_stand_in(struct text *text, uint64_t id, const struct handoff *handoff,
                       const struct spawn_line *spawn);

/* The peak is ru_maxrss, which may be the spawner's. */
struct usage usage_from_rusage(const struct rusage *raw);
void line_add_usage(struct text *text, const struct usage *usage);

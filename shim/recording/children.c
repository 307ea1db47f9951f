#include "recording/children.h"

#include "core/base/environment.h"
#include "core/base/sys.h"
#include "recording/child_environment.h"
#include "recording/clock.h"
#include "recording/record_file.h"
#include "recording/self.h"
#include "recording/thread_test.h"

#include <string.h>
#include <unistd.h>

const char *children_program_path(const char *path, char *const *argv)
{
    struct span start = span_of(path);
    bool nameless = !start.length || span_skip(&start, "/dev/fd/") || span_skip(&start, "/proc/");
    if (nameless && argv && argv[0] && argv[0][0])
        return argv[0];
    return path ? path : "unknown";
}

enum record_place children_record_place(const char *exe, char *const *envp)
{
    if (!self.loaded || (self.handoff.sandboxed && !self.pid))
        return RECORD_EXCLUDED;
    const char *dir = environment_get(envp, setting_definitions[SETTING_DIR].variable);
    bool another_folder = dir && dir[0] &&
                          span_hash(span_of(dir)) != self.settings.seen[SETTING_DIR] &&
                          strcmp(dir, settings_get(&self.settings, SETTING_DIR)) != 0;
    if (another_folder || child_environment_is_another_run(environment_get(envp, HANDOFF_VARIABLE)))
        return RECORD_ELSEWHERE;
    return settings_admit(&self.settings, exe, envp) ? RECORD_HERE : RECORD_EXCLUDED;
}

/* A program that is left out, as pretally itself is, has no record that could name the child. */
static void write_stand_in(struct text *line, const struct spawn_line *spawn)
{
    const uint64_t identity[] = {self.handoff.run, (uint64_t)spawn->pid, spawn->time_us};
    uint64_t id = span_hash((struct span){(const char *)identity, sizeof identity});
    if (spawn->error) {
        record_file_remove_other(id);
        return;
    }
    line_add_stand_in(line, id, &self.handoff, spawn);
    record_file_write_other(id, line);
}

bool children_is_noted(enum record_place place)
{
    return place == RECORD_ELSEWHERE || (place == RECORD_HERE && self.pid);
}

void children_note(struct spawn_line *spawn)
{
    if (!children_is_noted(spawn->place))
        return;
    spawn->time_us = spawn->time_us ? spawn->time_us : clock_now_us();
    spawn->test = thread_test;
    TEXT_ON_STACK(line, RECORD_SHORT_LINE_SIZE + RECORD_LONGEST_VARIABLE);
    if (self.pid) {
        line_add_spawn(&line, self.owner, spawn);
        record_file_append(&line);
    } else {
        write_stand_in(&line, spawn);
    }
}

void children_note_fork(pid_t child)
{
    if (child > 0 && self.pid)
        children_note(&(struct spawn_line){child, .exe = ""});
}

void children_note_shell(void)
{
    children_note(&(struct spawn_line){0, "sh", .place = children_record_place("sh", environ)});
}

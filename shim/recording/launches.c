#include "recording/launches.h"

#include "core/base/files.h"
#include "core/base/sys.h"
#include "core/record/launch_note.h"
#include "primitives/signal_mask.h"
#include "recording/record_file.h"
#include "recording/self.h"

#include <limits.h>

/* Holds the longest fields, with every byte escaped. */
enum { NOTE_SIZE = 128 * 1024 };

bool launches_are_described(void)
{
    return self.handoff.sampler && self.pid && !self.handoff.sandboxed;
}

static struct text field_after(const struct text *field, size_t size)
{
    return text_over(field->data + field->length + 1, size);
}

static struct span compose(char *memory, const struct launch_call *call)
{
    bool has_arguments = call->argv && settings_on(&self.settings, SETTING_ARGS);
    struct text field = text_over(memory, NAME_MAX + 1);
    text_add(&field, call->exe);
    field = field_after(&field, PATH_MAX);
    if (has_arguments && !call->may_change_folder && path_add_absolute(&field, ".") != 0)
        text_truncate(&field, 0);
    field = field_after(&field, NOTE_SIZE / 2);
    if (has_arguments)
        line_add_arguments(&field, call->argv);
    field = field_after(&field, RECORD_MOST_VARIABLE_BYTES);
    line_add_variables(&field, call->envp, &self.settings);
    return (struct span){memory, (size_t)(field.data - memory) + field.length + 1};
}

void launches_describe(const struct launch_call *call)
{
    char *memory = sys_map(NOTE_SIZE);
    if (!memory)
        return;
    TEXT_ON_STACK(name, 64);
    launch_notes_add_name(&name, &self.handoff);
    struct span note = compose(memory, call);
    uint64_t mask = signal_mask_block_all();
    long offset = record_file_append_other(name.data, note);
    if (offset >= 0)
        name_tag_show_launch(self.handoff.run, (uint64_t)offset, call->way);
    signal_mask_restore(mask);
    sys_call(SYS_munmap, memory, NOTE_SIZE);
}

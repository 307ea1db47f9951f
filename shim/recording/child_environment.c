#include "recording/child_environment.h"

#include "core/base/environment.h"
#include "core/base/files.h"
#include "core/base/sys.h"
#include "core/record/simulation.h"
#include "primitives/placement.h"
#include "recording/self.h"

#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD_VARIABLE "LD_PRELOAD"

/* What a start or a fork adds to the variable: the ids, and a file name with every byte escaped. */
enum { RUN_ENTRY_GROWTH = 256 + 3 * NAME_MAX, MOST_WORDS_ON_STACK = 1024 };

static struct text run_entry;

static void encode_run(struct text *entry)
{
    text_add(entry, HANDOFF_VARIABLE "=");
    handoff_encode(entry, &self.handoff, &self.settings);
    if (self.handoff.simulated)
        simulation_pad_to_usual_length(entry);
}

void child_environment_prepare(char **envp)
{
    struct text sample = arena_text(&self.arena);
    encode_run(&sample);
    run_entry = sample;
    run_entry.size = sample.length + RUN_ENTRY_GROWTH;
    self.arena.next += run_entry.size;
    /* This reaches even the children that are started without libc. */
    char **given = (char **)environment_find(envp, HANDOFF_VARIABLE);
    if (!given || (given == envp && !given[1]))
        return;
    /* Programs that set their title take the last entry's end for the end of their room. */
    if (!given[1]) {
        given[0] = given[-1];
        given--;
    }
    *given = run_entry.data;
}

void child_environment_update(void)
{
    text_truncate(&run_entry, 0);
    encode_run(&run_entry);
}

static bool names_us(const char *preloads)
{
    for (struct span rest = span_of(preloads); rest.length > 0;) {
        for (struct span word = span_take(&rest, ' '); word.length > 0;) {
            struct span path = span_take(&word, ':');
            while (span_has(path, '/'))
                span_take(&path, '/');
            if (span_is(path, path_base_name(self.library)))
                return true;
        }
    }
    return false;
}

/* Our own entry is not parsed: the host's count of instructions would vary with the run's id. */
bool child_environment_is_another_run(const char *value)
{
    bool is_ours = value == environment_entry_value(run_entry.data, HANDOFF_VARIABLE);
    uint64_t run = value && !is_ours ? handoff_run_of(value) : 0;
    return run && run != self.handoff.run;
}

struct changes {
    bool run;
    bool preload;
    size_t entries; /* in the original */
    size_t words;   /* that the copy takes; 0 if none is needed */
};

static struct changes changes_for(char *const *envp)
{
    struct changes changes = {0};
    if (!self.loaded)
        return changes;
    const char *preloads = environment_get(envp, PRELOAD_VARIABLE);
    if (!names_us(preloads)) {
        if (!settings_on(&self.settings, SETTING_FOLLOW))
            return changes;
        changes.preload = true;
    }
    char *const *given = environment_find(envp, HANDOFF_VARIABLE);
    changes.run =
        !given ||
        (*given != run_entry.data &&
         !child_environment_is_another_run(environment_entry_value(*given, HANDOFF_VARIABLE)));
    if (!changes.run && !changes.preload)
        return changes;
    while (envp && envp[changes.entries])
        changes.entries++;
    changes.words = changes.entries + 3;
    if (changes.preload)
        changes.words += (span_of(preloads).length + strlen(self.library)) / sizeof(char *) + 3;
    return changes;
}

static void copy_with_changes(char **copy, char *const *envp, const struct changes *changes)
{
    size_t count = 0;
    for (size_t i = 0; i < changes->entries && envp[i]; i++)
        if (!(changes->run && environment_entry_value(envp[i], HANDOFF_VARIABLE)) &&
            !(changes->preload && environment_entry_value(envp[i], PRELOAD_VARIABLE)))
            copy[count++] = envp[i];
    if (changes->run)
        copy[count++] = run_entry.data;
    if (changes->preload) {
        size_t used = changes->entries + 3;
        struct text entry =
            text_over((char *)(copy + used), (changes->words - used) * sizeof(char *));
        const char *others = environment_get(envp, PRELOAD_VARIABLE);
        text_add_all(&entry, PRELOAD_VARIABLE "=", self.library);
        if (others && others[0])
            text_add_all(&entry, ":", others);
        copy[count++] = entry.data;
    }
    copy[count] = NULL;
}

/* After a vfork, an exec that succeeds leaves it in the parent, for the thread's next launch. */
static __thread struct {
    char **copy;
    size_t size;
} mapped __attribute__((tls_model("initial-exec")));

static void unmap_copy(void)
{
    if (mapped.copy)
        sys_call(SYS_munmap, mapped.copy, mapped.size);
    mapped.copy = NULL;
}

static char **map_copy(size_t words)
{
    unmap_copy();
    mapped.size = words * sizeof *mapped.copy;
    mapped.copy = sys_map(mapped.size);
    return mapped.copy;
}

static bool is_too_big(int result)
{
    return (result < 0 ? errno : result) == E2BIG;
}

static int launch_with_changes(char *const *envp, int (*launch)(char *const *envp, void *context),
                               void *context)
{
    struct changes changes = changes_for(envp);
    if (changes.words == 0)
        return launch(envp, context);
    bool on_stack = changes.words <= MOST_WORDS_ON_STACK;
    char *stack[on_stack ? changes.words : 1];
    char **copy = on_stack ? stack : map_copy(changes.words);
    if (!copy)
        return launch(envp, context);
    copy_with_changes(copy, envp, &changes);
    int result = launch(copy, context);
    if (!on_stack)
        unmap_copy();
    /* What we added may have been the few bytes too many. */
    return is_too_big(result) ? launch(envp, context) : result;
}

int child_environment_launch(char *const *envp, int (*launch)(char *const *envp, void *context),
                             void *context)
{
    int result = launch_with_changes(envp, launch, context);
    char *end =
        self.handoff.left_out && is_too_big(result) ? handoff_optional_end(run_entry.data) : NULL;
    if (!end)
        return result;
    /* One byte, so that another thread's launch finds a whole value either way. */
    *end = '\0';
    result = launch_with_changes(envp, launch, context);
    *end = ';';
    return result;
}

/* Another thread may still be reading a copy, so none is ever unmapped; the last is reused. */
static char *first_loan[2 * MOST_WORDS_ON_STACK] PLACED_LAST;
static struct {
    atomic_int borrowers;
    char **hosts;
    char **copy; /* followed by a twin, which shows whether the host has changed it */
    size_t words;
} loan;

void child_environment_lend(void)
{
    if (atomic_fetch_add(&loan.borrowers, 1) > 0)
        return;
    struct changes changes = changes_for(environ);
    if (changes.words == 0)
        return;
    if (!loan.copy || changes.words > loan.words) {
        bool is_first = loan.words == 0 && changes.words <= COUNT_OF(first_loan) / 4;
        loan.words = 2 * changes.words;
        loan.copy = is_first ? first_loan : sys_map(2 * loan.words * sizeof *loan.copy);
    }
    if (!loan.copy)
        return;
    copy_with_changes(loan.copy, environ, &changes);
    memcpy(loan.copy + loan.words, loan.copy, loan.words * sizeof *loan.copy);
    loan.hosts = environ;
    environ = loan.copy;
}

void child_environment_return(void)
{
    if (atomic_fetch_sub(&loan.borrowers, 1) > 1 || !loan.copy || environ == loan.hosts)
        return;
    bool unchanged = environ == loan.copy;
    for (size_t i = 0; unchanged && i < loan.words; i++)
        unchanged = loan.copy[i] == loan.copy[loan.words + i];
    if (unchanged)
        environ = loan.hosts;
    else
        loan.copy = NULL;
}

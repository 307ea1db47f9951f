#include "profile/stack_walk.h"

#include "support/sorted.h"

struct numbered_frame {
    struct taken_frame taken;
    const struct frame *named; /* NULL for a frame pointer's find that is no code */
    uint64_t named_until_us;   /* 0 before it is named */
};

struct stack_walk {
    struct pool *pool;
    enum stack_source source;
    caller_finder *find;
    void *context;
    GArray *frames;     /* by number */
    GPtrArray *unnamed; /* of the current sample, the innermost first */
    const struct frame *cut;
    const char *kernel;
};

static int compare_numbers(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct numbered_frame *)left)->taken.number,
                   ((const struct numbered_frame *)right)->taken.number);
}

struct stack_walk *stack_walk_begin(const struct dataset *dataset, const struct program *program,
                                    enum stack_source source, caller_finder *find, void *context)
{
    struct pool *pool = dataset->pool;
    struct stack_walk *walk = g_new(struct stack_walk, 1);
    *walk = (struct stack_walk){pool,
                                source,
                                find,
                                context,
                                g_array_new(FALSE, FALSE, sizeof(struct numbered_frame)),
                                g_ptr_array_new(),
                                frame_intern(pool, NULL, pool_intern_string(pool, CUT_FRAME), NULL),
                                pool_intern_string(pool, KERNEL_FRAME)};
    struct index_range range = dataset_batches_of(dataset->frame_batches, program);
    for (guint i = range.first; i < range.end; i++) {
        const struct batch *batch = dataset->frame_batches->pdata[i];
        for (uint32_t j = 0; j < batch->count; j++)
            g_array_append_vals(walk->frames,
                                &(struct numbered_frame){.taken = packed_frames_read(batch, j)}, 1);
    }
    g_array_sort(walk->frames, compare_numbers);
    return walk;
}

void stack_walk_end(struct stack_walk *walk)
{
    g_array_unref(walk->frames);
    g_ptr_array_unref(walk->unnamed);
    g_free(walk);
}

/* NULL if its line is lost. */
static struct numbered_frame *find_frame(const struct stack_walk *walk, uint32_t number)
{
    struct numbered_frame *all = (struct numbered_frame *)walk->frames->data;
    size_t after = number <= walk->frames->len && all[number - 1].taken.number == number
                       ? number
                       : count_up_to(&(struct numbered_frame){.taken.number = number}, all,
                                     walk->frames->len, sizeof *all, compare_numbers);
    return after > 0 && all[after - 1].taken.number == number ? &all[after - 1] : NULL;
}

/* A chain of frame pointers just ends. Unless it is broken, that is where a thread begins. Such
 * functions have no names in a stripped libc. */
static bool may_begin_thread(const struct code_place *place, bool is_caller)
{
    static const char *const beginnings[] = {"_start",
                                             "main",
                                             "__libc_start_main",
                                             "__libc_start_call_main",
                                             "start_thread",
                                             "thread_start",
                                             "clone",
                                             "clone3",
                                             "runtime.goexit",
                                             "runtime.goexit.abi0",
                                             NULL};
    if (place->symbol)
        return g_strv_contains(beginnings, place->symbol);
    return is_caller && place->module &&
           (g_str_has_prefix(place->module, "libc.so") ||
            g_str_has_prefix(place->module, "libpthread"));
}

static const struct frame *add_place(const struct stack_walk *walk, const struct frame *stack,
                                     const struct code_place *place, bool is_caller)
{
    if (!stack && walk->source == FRAME_POINTER_STACKS && !may_begin_thread(place, is_caller))
        stack = walk->cut;
    stack = frame_intern(walk->pool, stack, place->symbol, place->module);
    for (const struct inlined_call *call = place->inlined; call; call = call->inner)
        stack = frame_intern(walk->pool, stack, call->symbol, place->module);
    return stack;
}

/* Takes the caller's stack, and until when that holds. */
static void name_frame(const struct stack_walk *walk, struct numbered_frame *frame,
                       uint64_t time_us, const struct numbered_frame *caller)
{
    if (frame->taken.address == ADDRESS_OF_CUT) {
        frame->named = walk->cut;
        frame->named_until_us = UINT64_MAX;
        return;
    }
    struct sample call = {time_us, .address = frame->taken.address, .is_caller = true};
    struct code_place place = walk->find(walk->context, &call, &frame->named_until_us);
    bool is_no_code = walk->source == FRAME_POINTER_STACKS && !place.module;
    frame->named = is_no_code ? NULL : add_place(walk, caller->named, &place, true);
    frame->named_until_us = MIN(frame->named_until_us, caller->named_until_us);
}

static const struct frame *callers_of(struct stack_walk *walk, const struct sample *sample)
{
    const struct numbered_frame none = {.named_until_us = UINT64_MAX};
    const struct numbered_frame lost = {.named = walk->cut, .named_until_us = UINT64_MAX};
    const struct numbered_frame *known = &none;
    for (uint32_t number = sample->stack; number && known == &none;) {
        struct numbered_frame *frame = find_frame(walk, number);
        if (!frame || (frame->named_until_us && frame->named_until_us >= sample->time_us))
            known = frame ? frame : &lost;
        else
            g_ptr_array_add(walk->unnamed, frame);
        number = frame ? frame->taken.caller : 0;
    }
    while (walk->unnamed->len > 0) {
        struct numbered_frame *frame =
            g_ptr_array_remove_index(walk->unnamed, walk->unnamed->len - 1);
        name_frame(walk, frame, sample->time_us, known);
        known = frame;
    }
    return known->named;
}

const struct frame *stack_walk_take(struct stack_walk *walk, const struct sample *sample,
                                    const struct code_place *place)
{
    const struct frame *stack = callers_of(walk, sample);
    /* The kernel also works for a thread that has no user space yet, or any more. */
    stack =
        sample->address || !sample->in_kernel ? add_place(walk, stack, place, false) : walk->cut;
    return sample->in_kernel ? frame_intern(walk->pool, stack, walk->kernel, NULL) : stack;
}

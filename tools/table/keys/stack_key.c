/* The key `stack`. */
#include "support/messages.h"
#include "table/keys.h"
#include "table/sample_reader.h"

static gboolean require_stacks(struct key_use *use, GError **error)
{
    struct sampling best = sampling_at_best(use->dataset);
    if (best.why)
        return samples_require(use->dataset, "--by stack", error);
    use->state = g_hash_table_new(NULL, NULL);
    use->free_state = (GDestroyNotify)g_hash_table_unref;
    return samples_have_stacks(use->dataset) ||
           refuse(error,
                  "these records have no call stacks\n"
                  "record with run --stacks, stacks = on under [counters], or PRETALLY_STACKS=on");
}

/* Two programs' `main` are one name, and so must be one row. */
static const struct frame *by_names_alone(const struct key_use *use, const struct frame *stack)
{
    struct pool *pool = use->dataset->pool;
    g_autoptr(GPtrArray) unseen = g_ptr_array_new();
    const struct frame *named = NULL;
    for (; stack && !(named = g_hash_table_lookup(use->state, stack)); stack = stack->caller)
        g_ptr_array_add(unseen, (gpointer)stack);
    for (guint i = unseen->len; i-- > 0;) {
        named =
            frame_intern(pool, named, pool_intern_string(pool, frame_name(unseen->pdata[i])), NULL);
        g_hash_table_insert(use->state, unseen->pdata[i], (gpointer)named);
    }
    return named;
}

/* Of a program that was sampled without stacks, only the innermost function is known. */
static const struct frame *lone_frame(struct pool *pool, const struct code_place *place)
{
    const struct frame *cut = frame_intern(pool, NULL, pool_intern_string(pool, CUT_FRAME), NULL);
    const struct frame *own = frame_intern(pool, cut, place->symbol, place->module);
    return place->in_kernel ? frame_intern(pool, own, pool_intern_string(pool, KERNEL_FRAME), NULL)
                            : own;
}

static void find_stack(const struct key_use *use, const struct slice *slice,
                       struct key_value *values)
{
    const struct frame *stack =
        slice->stack ? slice->stack : lone_frame(use->dataset->pool, slice->place);
    values[0] = (struct key_value){VALUE_STACK, .stack = by_names_alone(use, stack)};
    values[1] = value_of_text(slice->place->event);
}

static const struct key stack_key = {"stack",
                                     {{.name = "stack"}, {"event", .shown = FIELD_IF_VARIED}},
                                     .needs = NEEDS_SAMPLES,
                                     .prepare = require_stacks,
                                     .find = find_stack};
REGISTER(key, stack_key);

#include "symbols/unwind/frame_rule.h"

#include <string.h>

enum { MOST_VALUES = 16 };

struct evaluation {
    const struct registers *registers;
    const struct stack_memory *stack;
    uint64_t frame;
    uint64_t values[MOST_VALUES];
    size_t depth;
    bool has_failed;
};

static void push(struct evaluation *evaluation, uint64_t value)
{
    evaluation->has_failed |= evaluation->depth == MOST_VALUES;
    if (!evaluation->has_failed)
        evaluation->values[evaluation->depth++] = value;
}

static uint64_t pop(struct evaluation *evaluation)
{
    evaluation->has_failed |= evaluation->depth == 0;
    return evaluation->has_failed ? 0 : evaluation->values[--evaluation->depth];
}

static uint64_t load(struct evaluation *evaluation, uint64_t address)
{
    uint64_t offset = address - evaluation->stack->address, value = 0;
    struct span bytes = evaluation->stack->bytes;
    evaluation->has_failed |= offset > bytes.length || bytes.length - offset < sizeof value;
    if (!evaluation->has_failed)
        memcpy(&value, bytes.start + offset, sizeof value);
    return value;
}

static uint64_t in_register(struct evaluation *evaluation, uint64_t number)
{
    evaluation->has_failed |= number >= REGISTER_COUNT;
    return evaluation->has_failed ? 0 : evaluation->registers->values[number];
}

static uint64_t combine(struct evaluation *evaluation, uint64_t operation)
{
    uint64_t right = pop(evaluation), left = pop(evaluation);
    switch (operation) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_shl:
        return left << right % 64;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    default:
        evaluation->has_failed = true;
        return 0;
    }
}

/* What compilers, linkers and libc's assembly write. Anything else cuts the stack. */
static uint64_t result_of(struct evaluation *evaluation, const struct rule_step *step)
{
    uint64_t operation = step->operation;
    if (operation == DW_OP_call_frame_cfa)
        return evaluation->frame;
    if (operation == DW_OP_plus_uconst)
        return pop(evaluation) + step->operand;
    if (operation == DW_OP_bregx || operation == DW_OP_regx)
        return in_register(evaluation, step->operand) + step->offset;
    if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31)
        return in_register(evaluation, operation - DW_OP_breg0) + step->operand;
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31)
        return operation - DW_OP_lit0;
    if (operation >= DW_OP_const1u && operation <= DW_OP_consts)
        return step->operand;
    return operation == DW_OP_deref ? load(evaluation, pop(evaluation))
                                    : combine(evaluation, operation);
}

/* A register that an epilogue has restored still has its rule, which then points below the stack.
 * So one that cannot be read keeps its value. */
uint64_t frame_rule_apply(const struct rule_step *rule, struct registers *registers,
                          const struct stack_memory *stack)
{
    const struct registers own = *registers;
    struct evaluation evaluation = {&own, .stack = stack};
    for (; rule->operation < RULE_FINDS_CALLER; rule++) {
        if (rule->operation == DW_OP_drop) {
            pop(&evaluation);
        } else if (rule->operation < RULE_SETS_FRAME) {
            push(&evaluation, result_of(&evaluation, rule));
        } else {
            uint64_t value = pop(&evaluation);
            value = rule->operation == RULE_LOADS ? load(&evaluation, value) : value;
            bool sets_frame = rule->operation == RULE_SETS_FRAME;
            if (evaluation.has_failed && (sets_frame || rule->operand == PROGRAM_COUNTER))
                return 0;
            if (!evaluation.has_failed)
                registers->values[sets_frame ? STACK_POINTER : rule->operand] = value;
            evaluation.frame = sets_frame ? value : evaluation.frame;
            evaluation.depth = 0;
            evaluation.has_failed = false;
        }
    }
    return rule->operation;
}

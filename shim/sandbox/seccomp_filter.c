#include "sandbox/seccomp_filter.h"

#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stddef.h>

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

enum { MOST_STEPS = 16 * BPF_MAXINSNS, MOST_OPEN_BRANCHES = 32 };

/* A value has 32 bits, or is this. */
#define UNKNOWN UINT64_MAX

struct machine_state {
    size_t next;
    uint64_t a, x, memory[BPF_MEMWORDS];
};

static uint64_t load_field(const struct planned_call *call, uint32_t offset)
{
    size_t known = offsetof(struct seccomp_data, args) + call->position * sizeof(uint64_t);
    if (offset == offsetof(struct seccomp_data, nr))
        return (uint32_t)call->number;
    if (offset == offsetof(struct seccomp_data, arch))
        return OWN_ARCHITECTURE;
    if (call->has_argument && (offset == known || offset == known + sizeof(uint32_t)))
        return (uint32_t)(offset == known ? call->argument : call->argument >> 32);
    return UNKNOWN;
}

static uint64_t load(const struct machine_state *state, const struct sock_filter *rule,
                     const struct planned_call *call)
{
    switch (BPF_MODE(rule->code)) {
    case BPF_ABS:
        return load_field(call, rule->k);
    case BPF_IMM:
        return rule->k;
    case BPF_MEM:
        return state->memory[rule->k % BPF_MEMWORDS];
    default:
        return UNKNOWN;
    }
}

static uint64_t compute(int operation, uint64_t left, uint64_t right)
{
    if (operation == BPF_AND && (left == 0 || right == 0))
        return 0;
    if (left == UNKNOWN || right == UNKNOWN)
        return UNKNOWN;
    switch (operation) {
    case BPF_ADD:
        return (uint32_t)(left + right);
    case BPF_SUB:
        return (uint32_t)(left - right);
    case BPF_AND:
        return left & right;
    case BPF_OR:
        return left | right;
    case BPF_XOR:
        return left ^ right;
    case BPF_LSH:
        return (uint32_t)(left << right % 32);
    case BPF_RSH:
        return left >> right % 32;
    default:
        return UNKNOWN;
    }
}

static bool holds(int condition, uint64_t left, uint64_t right)
{
    return condition == BPF_JEQ   ? left == right
           : condition == BPF_JGT ? left > right
           : condition == BPF_JGE ? left >= right
                                  : (left & right) != 0;
}

/* The kernel kills for an action that it does not know. */
static enum verdict verdict_of(uint64_t returned)
{
    switch (returned & SECCOMP_RET_ACTION_FULL) {
    case SECCOMP_RET_ALLOW:
    case SECCOMP_RET_LOG:
        return VERDICT_ALLOWS;
    case SECCOMP_RET_TRACE:
    case SECCOMP_RET_USER_NOTIF:
    case SECCOMP_RET_ERRNO:
        return VERDICT_REFUSES;
    default:
        return VERDICT_KILLS;
    }
}

enum verdict seccomp_filter_verdict(const struct sock_fprog *filter,
                                    const struct planned_call *call)
{
    enum verdict worst = VERDICT_ALLOWS;
    /* A jump on an unknown value leaves one way here for later. */
    struct machine_state branches[MOST_OPEN_BRANCHES];
    struct machine_state *state = branches;
    *state = (struct machine_state){0};
    for (int steps = 0; steps < MOST_STEPS && state->next < filter->len; steps++) {
        const struct sock_filter *rule = &filter->filter[state->next++];
        uint64_t operand = BPF_SRC(rule->code) == BPF_X ? state->x : rule->k;
        switch (BPF_CLASS(rule->code)) {
        case BPF_LD:
            state->a = load(state, rule, call);
            break;
        case BPF_LDX:
            state->x = load(state, rule, call);
            break;
        case BPF_ST:
        case BPF_STX:
            state->memory[rule->k % BPF_MEMWORDS] = rule->code == BPF_ST ? state->a : state->x;
            break;
        case BPF_ALU:
            state->a = compute(BPF_OP(rule->code), state->a, operand);
            break;
        case BPF_MISC:
            state->a = state->x = BPF_MISCOP(rule->code) == BPF_TAX ? state->a : state->x;
            break;
        case BPF_JMP:
            if (BPF_OP(rule->code) == BPF_JA) {
                state->next += rule->k;
            } else if (state->a != UNKNOWN && operand != UNKNOWN) {
                state->next += holds(BPF_OP(rule->code), state->a, operand) ? rule->jt : rule->jf;
            } else if (state + 1 < branches + MOST_OPEN_BRANCHES) {
                /* The longer jump goes first: in a list of cases, it leads straight to a verdict.
                 */
                state[1] = state[0];
                state[0].next += rule->jt < rule->jf ? rule->jt : rule->jf;
                state[1].next += rule->jt < rule->jf ? rule->jf : rule->jt;
                state++;
            } else {
                return VERDICT_KILLS;
            }
            break;
        default: {
            enum verdict verdict = verdict_of(BPF_RVAL(rule->code) == BPF_A ? state->a : rule->k);
            worst = verdict > worst ? verdict : worst;
            if (state == branches)
                return worst;
            state--;
        }
        }
    }
    return VERDICT_KILLS;
}

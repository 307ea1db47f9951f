#include "symbols/unwind/plain_rules.h"

#include <glib.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>

// clang-format off
#define FRAME_AT(base, offset) {DW_OP_bregx, base, offset}, {RULE_SETS_FRAME, 0, 0}
#define SAVED_AT(target, offset) \
    {DW_OP_call_frame_cfa, 0, 0}, {DW_OP_plus_uconst, (uint64_t)(offset), 0}, {RULE_LOADS, target, 0}
#define CODE(bytes) {bytes, sizeof(bytes) - 1}
// clang-format on

const struct rule_step frame_pointer_rule[] = {FRAME_AT(FRAME_POINTER, 16),
                                               SAVED_AT(FRAME_POINTER, -16),
                                               SAVED_AT(PROGRAM_COUNTER, -8),
                                               {RULE_FINDS_CALLER, 0, 0}};

struct pattern {
    struct span code;
    const struct rule_step *rule;
};

#if defined(__x86_64__)

static const struct rule_step nothing_pushed[] = {
    FRAME_AT(STACK_POINTER, 8), SAVED_AT(PROGRAM_COUNTER, -8), {RULE_FINDS_CALLER, 0, 0}};
static const struct rule_step one_word_pushed[] = {
    FRAME_AT(STACK_POINTER, 16), SAVED_AT(PROGRAM_COUNTER, -8), {RULE_FINDS_CALLER, 0, 0}};

/* The last three are the trampoline of Python 3.12 and 3.13. */
static const struct pattern patterns[] = {
    {CODE("\x55\x48\x89\xE5"), nothing_pushed},                 /* push %rbp; mov %rsp,%rbp */
    {CODE("\x55\x48\x8B\xEC"), nothing_pushed},                 /* the same */
    {CODE("\x48\x89\xE5"), one_word_pushed},                    /* mov %rsp,%rbp */
    {CODE("\x48\x8B\xEC"), one_word_pushed},                    /* the same */
    {CODE("\xC3"), nothing_pushed},                             /* ret */
    {CODE("\x48\x83\xEC\x08\xFF\xD1\x48\x83"), nothing_pushed}, /* sub $8,%rsp; call *%rcx */
    {CODE("\xFF\xD1\x48\x83\xC4\x08\xC3"), one_word_pushed},    /* call *%rcx; add $8,%rsp; ret */
    {CODE("\x48\x83\xC4\x08\xC3"), one_word_pushed},            /* add $8,%rsp; ret */
};

#else

enum { LINK_REGISTER = 30 };

#define IN_CONTEXT(target, member) \
    SAVED_AT(target, sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.member))

static const struct rule_step after_handler[] = {FRAME_AT(STACK_POINTER, 0),
                                                 IN_CONTEXT(FRAME_POINTER, regs[FRAME_POINTER]),
                                                 IN_CONTEXT(LINK_REGISTER, regs[LINK_REGISTER]),
                                                 IN_CONTEXT(STACK_POINTER, sp),
                                                 IN_CONTEXT(PROGRAM_COUNTER, pc),
                                                 {RULE_FINDS_INTERRUPTED, 0, 0}};
static const struct rule_step nothing_pushed[] = {FRAME_AT(STACK_POINTER, 0),
                                                  {DW_OP_regx, LINK_REGISTER, 0},
                                                  {RULE_SETS, PROGRAM_COUNTER, 0},
                                                  {RULE_FINDS_CALLER, 0, 0}};

static const struct pattern patterns[] = {
    {CODE("\x68\x11\x80\xD2\x01\x00\x00\xD4"), after_handler}, /* the call of rt_sigreturn */
    {CODE("\xFD\x7B\xBF\xA9"), nothing_pushed},                /* stp x29, x30, [sp, #-16]! */
    {CODE("\xC0\x03\x5F\xD6"), nothing_pushed},                /* ret */
    {CODE("\x20\x02\x1F\xD6"), nothing_pushed},                /* br x17, in the PLT */
};

#endif

const struct rule_step *plain_rule_for(struct span code)
{
    for (const struct pattern *pattern = patterns; pattern < patterns + G_N_ELEMENTS(patterns);
         pattern++)
        if (pattern->code.length <= code.length &&
            memcmp(pattern->code.start, code.start, pattern->code.length) == 0)
            return pattern->rule;
    return frame_pointer_rule;
}

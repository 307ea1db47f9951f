#include "symbols/unwind/unwind.h"

#include "symbols/unwind/plain_rules.h"

#if defined(__x86_64__)
/* For each of DWARF's numbers, the place in perf's list. */
static const uint8_t perf_order[REGISTER_COUNT] = {0,  3,  2,  1,  4,  5,  6,  7, 9,
                                                   10, 11, 12, 13, 14, 15, 16, 8};
#define PERF_PLACE(number) perf_order[number]
#define ADDRESS_BITS UINT64_MAX
#else
#define PERF_PLACE(number) (number)
/* Pointer authentication signs return addresses in the bits above. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)
#endif

struct callers unwind(const struct captured_stack *captured, rule_finder *find, void *context,
                      uint64_t room[MOST_UNWOUND_CALLERS])
{
    struct callers callers = {room, .is_cut = true};
    if (captured->word_count != REGISTER_COUNT)
        return callers;
    struct registers registers;
    uint64_t *values = registers.values;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        values[i] = captured->words[PERF_PLACE(i)];
    const struct stack_memory stack = {values[STACK_POINTER], captured->memory};
    const struct rule_step *rule = find(context, values[PROGRAM_COUNTER], values[PROGRAM_COUNTER]);
    for (bool was_running = true; rule && callers.count < MOST_UNWOUND_CALLERS;) {
        uint64_t stack_pointer = values[STACK_POINTER];
        /* A thread begins with no frame pointer. */
        uint64_t found =
            rule == frame_pointer_rule && values[FRAME_POINTER] == 0 && callers.count > 0
                ? RULE_FINDS_NOTHING
                : frame_rule_apply(rule, &registers, &stack);
        if (!found || found == RULE_FINDS_NOTHING) {
            callers.is_cut = !found;
            break;
        }
        /* Only a function that has made no call can do without a frame of its own. */
        if (found == RULE_FINDS_CALLER && values[STACK_POINTER] < stack_pointer + !was_running)
            break;
        was_running = found == RULE_FINDS_INTERRUPTED;
        values[PROGRAM_COUNTER] &= ADDRESS_BITS;
        uint64_t address = values[PROGRAM_COUNTER] - !was_running;
        rule = find(context, address, values[PROGRAM_COUNTER]);
        if (rule)
            room[callers.count++] = address;
    }
    return callers;
}

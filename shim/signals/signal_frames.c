#include "signals/signal_frames.h"

#include "core/base/sys.h"
#include "primitives/signal_mask.h"

enum { FRESH_STACK_SIZE = 64 * 1024 };

void call_below(int argument, void (*work)(int), char *top) __attribute__((visibility("hidden")));

#define BEGIN_FUNCTION(name) " .globl " #name "\n .hidden " #name "\n" #name ":\n"

// clang-format off
#if defined(__x86_64__)
/* Debuggers know a signal frame by exactly these instructions. */
__asm__(".pushsection .text\n nop\n"
        BEGIN_FUNCTION(return_from_handler) "movq $15, %rax\n syscall\n"
        BEGIN_FUNCTION(call_below)
        "push %rbp\n mov %rsp, %rbp\n mov %rdx, %rsp\n call *%rsi\n leave\n ret\n .popsection");
#else
__asm__(".pushsection .text\n .balign 4\n"
        BEGIN_FUNCTION(call_below)
        "stp x29, x30, [sp, -16]!\n mov x29, sp\n mov sp, x2\n blr x1\n"
        "mov sp, x29\n ldp x29, x30, [sp], 16\n ret\n .popsection");
#endif
// clang-format on

void call_on_fresh_stack(void (*work)(int), int argument)
{
    uint64_t mask = signal_mask_block_all();
    char *stack = sys_map(FRESH_STACK_SIZE);
    if (stack) {
        call_below(argument, work, stack + FRESH_STACK_SIZE);
        sys_call(SYS_munmap, stack, FRESH_STACK_SIZE);
    } else {
        work(argument);
    }
    signal_mask_restore(mask);
}

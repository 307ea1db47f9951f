/* How a program speaks to Valgrind: rotations that cancel out, and then a marker instruction. A
 * real CPU runs them without effect. Valgrind keeps the sequences and the numbers fixed. */
#pragma once

#include <stdint.h>

enum client_request {
    REQUEST_IS_ON_VALGRIND = 0x1001,
    REQUEST_ZERO_COUNTS = ('C' << 24 | 'T' << 16) + 1,
    REQUEST_DUMP_WITH_TEXT = ('C' << 24 | 'T' << 16) + 3,
    REQUEST_START_INSTRUMENTING = ('C' << 24 | 'T' << 16) + 4,
};

/* Returns 0 on a real CPU. */
static inline uint64_t client_request(enum client_request request, const void *argument)
{
    volatile uint64_t words[6] = {request, (uintptr_t)argument};
#if defined(__x86_64__)
    uint64_t answer = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi;"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
#else
    register uint64_t answer __asm__("x3") = 0;
    register volatile uint64_t *block __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61;"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(block)
                     : "cc", "memory");
#endif
    return answer;
}

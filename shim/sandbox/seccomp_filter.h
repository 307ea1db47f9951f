/* What a seccomp filter would do to a system call, found by running its BPF program. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>
#include <stdint.h>

/* Of its arguments, one at most is known. */
struct planned_call {
    int number;
    bool has_argument;
    unsigned position;
    uint64_t argument;
};

/* From best to worst. A SIGSYS counts as a kill. */
enum verdict { VERDICT_ALLOWS, VERDICT_REFUSES, VERDICT_KILLS };

/* The worst for any value of what is not known. A program that runs off its end, or has too many
 * paths to follow, counts as one that kills. */
enum verdict seccomp_filter_verdict(const struct sock_fprog *filter,
                                    const struct planned_call *call);

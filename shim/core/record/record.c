#include "core/record/record.h"

#include <stddef.h>

const char record_status_names[STATUS_COUNT][16] = {"counted",       "scaled",        "not counted",
                                                    "not supported", "not permitted", "lost"};

const char record_reason_names[REASON_COUNT][16] = {"exit",        "signal",   "exec",
                                                    "failed exec", "interval", "test change",
                                                    "thread exit", "sandbox",  "waited"};

const char record_usage_names[USAGE_FIELD_COUNT][24] = {
    "user_us",           "system_us",          "minor_faults",
    "major_faults",      "voluntary_switches", "involuntary_switches",
    "blocks_in",         "blocks_out",         "peak_rss_bytes",
    "program_blocks_out"};

const char *const record_test_variables[] = {
    "PRETALLY_TEST",     "PYTEST_CURRENT_TEST", "BATS_TEST_FILENAME",   "BATS_TEST_NAME",
    "NEXTEST_BINARY_ID", "NEXTEST_TEST_NAME",   "LIT_CURRENT_TESTCASE", "HARNESS_ACTIVE",
    "TEST_TARGET",       "NODE_TEST_CONTEXT",   "CARGO_PKG_NAME",       NULL};

/* Slurm's comes last: under mpirun in an allocation it numbers the launchers, not the ranks. */
const char *const record_rank_variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                             "SLURM_PROCID", NULL};

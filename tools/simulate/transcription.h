/* What all the transcripts of a run share. */
#pragma once

#include "collect/outside/record_output.h"
#include "core/record/simulation.h"

struct transcription {
    char *workspace;
    uint64_t events;
    enum simulated_event divided; /* among functions and lines; SIMULATED_EVENT_COUNT for none */
    bool has_stacks;
    struct record_output output;
    bool has_pytest; /* one of its tests has begun */
    /* For showing progress. */
    uint64_t programs;
    char *test; /* the value of the latest test variable that a program has set, or NULL */
};

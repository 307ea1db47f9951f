/* One simulated program's dumps, turned into lines of the records. */
#pragma once

#include "collect/outside/record_output.h"
#include "core/record/simulation.h"

/* What all the transcripts of a run share. */
struct transcription {
    char *workspace;
    uint64_t events;
    enum simulated_event divided; /* among functions and lines; SIMULATED_EVENT_COUNT for none */
    unsigned callers;
    struct record_output output;
    /* For showing progress. */
    uint64_t programs;
    char *test; /* the value of the latest test variable that a program has set, or NULL */
};

struct transcript;

/* Of the program that a launch started, or of a fork of it. */
struct transcript *transcript_new(struct transcription *shared, uint64_t launch, pid_t pid);
void transcript_free(struct transcript *transcript);

/* Takes the dumps in their order. After one that cannot be read, the program has no more readings,
 * and so is a gap. `path` names it in a message. */
void transcript_add(struct transcript *transcript, FILE *dump, const char *path);

/* One simulated program's dumps, turned into lines of the records. */
#pragma once

#include "simulate/transcription.h"

struct transcript;

/* Of the program that a launch started, or of a fork of it. */
struct transcript *transcript_new(struct transcription *shared, uint64_t launch, pid_t pid);
void transcript_free(struct transcript *transcript);

/* Takes the dumps in their order. After one that cannot be read, the program has no more readings,
 * and so is a gap. `path` names it in a message. */
void transcript_add(struct transcript *transcript, FILE *dump, const char *path);

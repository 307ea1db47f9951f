/* The dumps that wait in the workspace. Each is removed once it is in the records. */
#pragma once

#include "simulate/transcript.h"

struct dump_queue;

struct dump_queue *dump_queue_new(struct transcription *shared);
/* Takes all that Callgrind has finished. */
void dump_queue_drain(struct dump_queue *queue);
void dump_queue_free(struct dump_queue *queue);

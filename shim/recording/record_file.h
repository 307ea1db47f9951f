/* The process's file. */
#pragma once

#include "core/base/text.h"

/* Sets memory aside for its path. */
void record_file_prepare(void);

/* Creates it, or after an exec takes it up again under the new program's name. The child of a fork
 * that cannot create one writes to its parent's. Returns a negative errno on failure. Call it
 * between descriptors_begin() and descriptors_end(). */
int record_file_open(bool after_exec, uint64_t date_us);

/* If not, an append by one of the host's threads opens it for a moment. */
bool record_file_is_held(void);
/* Adds whole lines only. If any are lost, a damage line says so. The child of a vfork may call
 * it. */
void record_file_append(const struct text *lines);

/* A file of its own in the folder, for a process that has no record. The child of a vfork may call
 * both. Neither creates the folder. */
void record_file_write_other(uint64_t id, const struct text *lines);
void record_file_remove_other(uint64_t id);
/* Appends to a file that is already in the folder. Returns the offset of the bytes, or -1. The
 * child of a vfork may call it. */
long record_file_append_other(const char *name, struct span bytes);

/* Binaries, jitdumps and perf maps as they were while a sampled program ran. Its paths may be
 * private to it, or be gone by the time that its samples are named. They last as long as the tool.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct kept_file;

/* New strings, from paths as the records spell them. Without a build id, a binary is known by when
 * it was mapped. A perf map's path is just PERF_MAP_PREFIX. */
char *kept_key_of_binary(const char *path, const char *build_id, uint64_t mapped_us);
char *kept_key_of_jit_file(uint64_t id, uint64_t program, const char *path);

/* Keeps the open file, if that is of use and within the limits. `path` is where the program had it,
 * and `is_private` says that it meant another folder by it than we do. Then `fd` may be -1, for
 * a file that it lacked. */
void kept_file_add(const char *key, int fd, const char *path, bool is_private);
/* Whether the key was added, even if nothing was kept. */
bool kept_file_was_added(const char *key);
/* Each takes a descriptor. */
size_t kept_file_count(void);

/* Whether no program would notice that we hold the file open. */
bool file_may_stay_open(int fd);

/* NULL if there is none. */
const struct kept_file *kept_file_find(const char *key);
/* A new descriptor: of `path`, if that is still the same file. -1 if the contents are lost. */
int kept_file_open(const struct kept_file *file, const char *path);
bool kept_file_is_private(const struct kept_file *file);

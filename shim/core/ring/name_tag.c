#include "core/ring/name_tag.h"

#include "core/base/sys.h"

#include <string.h>
#include <sys/prctl.h>

/* After a byte that starts no text, each has its high bit set and holds seven. */
#define TAG_START '\x01'
#define LAUNCH_START '\x02'
enum { BITS = 7, HIGH_BIT = 1 << BITS, ID_BYTES = 10, PROGRAM_BYTES = 2, RUN_BYTES = 2 };

static char *put(char *next, uint64_t number, int bytes)
{
    for (; bytes > 0; bytes--, number >>= BITS)
        *next++ = (char)(number | HIGH_BIT);
    return next;
}

static uint64_t get(const char *start, int bytes)
{
    uint64_t number = 0;
    while (bytes-- > 0)
        number = number << BITS | ((unsigned char)start[bytes] & (HIGH_BIT - 1));
    return number;
}

bool name_tag_encode(char name[NAME_TAG_SIZE], uint64_t run, struct line_owner owner)
{
    name[0] = TAG_START;
    *put(put(put(name + 1, owner.id, ID_BYTES), owner.program, PROGRAM_BYTES), run, RUN_BYTES) = 0;
    return owner.program >> (BITS * PROGRAM_BYTES) == 0;
}

static void show(char start, uint64_t run, struct line_owner owner)
{
    char own[NAME_TAG_SIZE], tag[NAME_TAG_SIZE];
    if (!name_tag_encode(tag, run, owner) || sys_call(SYS_prctl, PR_GET_NAME, own) != 0)
        return;
    tag[0] = start;
    sys_call(SYS_prctl, PR_SET_NAME, tag);
    sys_call(SYS_prctl, PR_SET_NAME, own);
}

void name_tag_show(uint64_t run, struct line_owner owner)
{
    show(TAG_START, run, owner);
}

void name_tag_show_launch(uint64_t run, uint64_t offset, enum launch_way way)
{
    show(LAUNCH_START, run, (struct line_owner){offset, way});
}

enum name_kind name_tag_decode(const char *name, uint64_t run, struct line_owner *owner)
{
    if ((name[0] != TAG_START && name[0] != LAUNCH_START) || strlen(name) != NAME_TAG_SIZE - 1)
        return NAME_PLAIN;
    *owner = (struct line_owner){get(name + 1, ID_BYTES), get(name + 1 + ID_BYTES, PROGRAM_BYTES)};
    char ours[NAME_TAG_SIZE];
    name_tag_encode(ours, run, *owner);
    bool is_of_run = strcmp(name + 1, ours + 1) == 0;
    if (name[0] == LAUNCH_START)
        return is_of_run ? NAME_LAUNCH_OF_RUN : NAME_LAUNCH_OF_OTHER_RUN;
    return is_of_run ? NAME_TAG_OF_RUN : NAME_TAG_OF_OTHER_RUN;
}

/* A host whose allocator reads the environment at its first call, as jemalloc does. */
#include <stdio.h>
#include <stdlib.h>

extern void *__libc_calloc(size_t count, size_t size);

static const char *setting;

void *calloc(size_t count, size_t size)
{
    if (!setting)
        setting = getenv("ALLOCATOR_SETTING") ? getenv("ALLOCATOR_SETTING") : "missed";
    return __libc_calloc(count, size);
}

int main(void)
{
    void *volatile block = calloc(1, 1);
    free(block);
    return puts(setting) < 0;
}

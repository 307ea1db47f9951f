/* The shim's own, hidden copies of the string functions that it uses. The host's may be a
 * sanitizer's, which is not ready in our constructor and not safe in our signal handler. */
#include <stddef.h>
#include <string.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define OWN __attribute__((used))
__asm__(".hidden memcpy, memset, memcmp, strlen, strncmp, strcmp, strchr, strrchr");

OWN void *memcpy(void *restrict to, const void *restrict from, size_t count)
{
    char *target = to;
    const char *source = from;
    for (; count >= 8; count -= 8, target += 8, source += 8)
        __builtin_memcpy(target, source, 8);
    while (count-- > 0)
        *target++ = *source++;
    return to;
}

OWN void *memset(void *to, int byte, size_t count)
{
    for (char *target = to; count-- > 0;)
        *target++ = (char)byte;
    return to;
}

OWN int memcmp(const void *left, const void *right, size_t count)
{
    for (const unsigned char *a = left, *b = right; count > 0; count--, a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

OWN size_t strlen(const char *string)
{
    size_t length = 0;
    while (string[length])
        length++;
    return length;
}

OWN int strncmp(const char *left, const char *right, size_t most)
{
    for (; most > 0; most--, left++, right++)
        if (*left != *right || !*left)
            return (unsigned char)*left - (unsigned char)*right;
    return 0;
}

OWN int strcmp(const char *left, const char *right)
{
    return strncmp(left, right, (size_t)-1);
}

OWN char *strchr(const char *string, int character)
{
    for (; *string != (char)character; string++)
        if (!*string)
            return NULL;
    return (char *)string;
}

OWN char *strrchr(const char *string, int character)
{
    const char *last = NULL;
    do {
        if (*string == (char)character)
            last = string;
    } while (*string++);
    return (char *)last;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* Symbols that musl or an older glibc lacks, or keeps in a library that the host may not load. */
#pragma once

#define PRAGMA(words) _Pragma(#words)

/* Its address is then NULL where it is missing. Being weak is not enough: the loader refuses a
 * library that names a version which its glibc lacks, so the reference names none. Link-time
 * optimisation would lose that; list the file in shim/core/rules.mk. */
#define OPTIONAL_SYMBOL(name) \
    PRAGMA(weak name)         \
    __asm__(".symver " #name ", " #name "@")

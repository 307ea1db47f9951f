/* The names of OCaml, Fortran and Java, which libiberty does not demangle. */
#pragma once

/* A new string; NULL if the name follows none of their schemes. */
char *name_scheme_decode(const char *name);

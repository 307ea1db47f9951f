/* The names of OCaml, Fortran and Java. */
#pragma once

/* A new string; NULL if the name follows none of their schemes. */
char *name_scheme_decode(const char *name);

/* An ELF file's sections, by name. */
#pragma once

#include <gelf.h>

/* NULL unless it is there with its content. Fills in the header. */
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);

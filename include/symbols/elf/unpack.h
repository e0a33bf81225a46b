/* Private to src/symbols/elf/: makes debug info readable that elfutils is too old for. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

/*
 * If the ELF file has sections compressed with zstd, closes fd and returns that of a copy in memory
 * without them. Otherwise, and for -1, it returns fd.
 */
int unpack_zstd(int fd);
/* The descriptor of a copy of the file in memory, or -1. */
int unpack_copy(Elf *elf);
/* Changes the header of a section in such a copy. */
bool unpack_write_header(int fd, Elf *elf, Elf_Scn *section, const GElf_Shdr *header);

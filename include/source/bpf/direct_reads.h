/*
 * Since Linux 6.2, bpf_rdonly_cast() lets a program load any kernel memory in place, which costs a
 * tenth of a helper's call. Some older kernels refuse a program that so much as names it, with the
 * libbpf of Debian 12. So the program calls a placeholder, and this puts the function in.
 */
#pragma once

#include <bpf/btf.h>
#include <stddef.h>
#include <stdint.h>

/* Changes the program's ELF file. Returns the id of the type to cast to, or 0 for no change. */
uint32_t direct_reads_enable(void *elf, size_t size, const struct btf *kernel);

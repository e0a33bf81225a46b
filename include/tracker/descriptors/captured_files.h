/* Corrects the tables of descriptors by what the BPF capture saw in the kernel. */
#pragma once

#include "model/descriptors.h"

/* Keeps the bytes of a CAPTURED_DESCRIPTOR piece with the call, for captured_files_apply(). */
void captured_files_keep(struct call *call, int32_t fd, struct span bytes);
/* Writes what was kept into the table, as true from this time on, and forgets it. */
void captured_files_apply(struct call *call, struct descriptors *table, uint64_t time);
/* The path in the bytes of such a piece, for the caller to free; NULL if it has none. */
char *captured_files_path(struct span bytes);

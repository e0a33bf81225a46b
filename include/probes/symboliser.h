/* Names addresses of this machine's kernel and files. */
#pragma once

#include "model/call.h"
#include "model/mappings.h"

struct symboliser;

struct symboliser *symboliser_create(const char *debuginfo);
void symboliser_destroy(struct symboliser *symboliser);

/*
 * Each fills in what it finds, with strings that last until the next call. For a return address,
 * the function and the line are those of the instruction before it.
 */
void symboliser_kernel(struct symboliser *symboliser, uint64_t address, bool returns_here,
		       struct frame *frame);
/* pid may have exited. */
void symboliser_user(struct symboliser *symboliser, int32_t pid, const struct mapping *mapping,
		     uint64_t address, bool returns_here, struct frame *frame);

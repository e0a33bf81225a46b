/* Rules for code that has no unwind table, from its instructions. */
#pragma once

#include "symbols/image.h"
#include "symbols/x86_frames.h"
#include "wire/unwind_rule.h"

/* Adds the steps for an address, as in image_unwind_rule(), and returns the kind of rule. */
enum unwind_kind bare_code_rule(struct text *steps, struct image *image, uint64_t address,
				bool returns_here);
/* Whether the address is in the code that a signal handler returns to. If so, adds the steps. */
bool bare_code_ends_handler(struct text *steps, const struct image *image, uint64_t address,
			    bool returns_here);
/* Whether a call ends just before this address. */
bool bare_code_follows_call(const struct image *image, uint64_t address);

/* Rules for Go's code, from its own table. */
#pragma once

#include "symbols/image.h"
#include "wire/unwind_rule.h"

/* Adds the steps, the kind and the flags for an address. False if it is not in Go's code. */
bool go_frames_rule(struct text *steps, struct unwind_rule *head, struct image *image,
		    uint64_t address, bool returns_here);

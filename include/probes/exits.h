/* The places at which a call is seen to end. exits_inside.h and exits_outside.h find them. */
#pragma once

#include "symbols/image.h"
#include "wire/probe_notes.h"

struct exit_place {
	struct image *image;
	uint64_t address;
	enum exit_kind kind;
	bool is_jumped_to; /* by longjmp, which leaves no return address on the stack */
};

/* Starts as all zeros. */
struct exits {
	struct exit_place *items;
	size_t count;
	uint32_t *callers; /* as struct site_description has them */
	size_t caller_count;
	uint32_t flags; /* SITE_LOOPS and SITE_REENTERS */
	uint32_t depth; /* of their insets, if they have been moved there */
	bool is_open;	/* one of them is an EXIT_JUMP */
};

/* Gives code that was compiled at run time a new key whenever its address gets a new name. */
#pragma once

#include "probes/compiled_code.h"

/* Starts as all zeros. */
struct code_ages {
	struct map by_key;
};

/*
 * The key that holds at the place's time, given the first one of that place. A live run passes
 * code, and lookups unless it is NULL takes what is learnt.
 */
uint64_t code_ages_key(struct code_ages *ages, uint64_t key, const struct code_place *place,
		       struct compiled_code *code, const struct notes *lookups);
void code_ages_note(struct code_ages *ages, const struct record *note);
void code_ages_free(struct code_ages *ages);

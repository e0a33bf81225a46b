/*
 * For one value of a probe: what the kernel must fetch when the probe is hit, and how to show it.
 */
#pragma once

#include "probes/expression.h"
#include "wire/probe_notes.h"

/* The strings are "FETCH:TYPE" in the kernel's notation, or NULL; see struct value_description. */
struct value_fetch {
	struct value_description description;
	char *value;
	char *pointer;
	char *guard;
	char *copy_guard;
	char *word;
	char *length;
	char *length_guard;
	char *scale;	     /* of an output's length */
	bool length_is_late; /* it is from the result, and the buffer from an argument */
	/* In place of value: where description.count bytes are copied from. */
	struct place copy;
	uint32_t copy_limit; /* the size of the array that is copied, or 0 */
	bool guards_end;     /* of the copy, which may lie in a second page */
	bool is_exact;	     /* the field holds just what is shown, so a filter can test it */
};

/*
 * Works out the fetch for an operand. cast is the spec's TYPE, or NULL to go by the operand's own.
 * What cannot be read becomes FORMAT_ABSENT, so only a cast that does not suit is a failure.
 */
bool value_fetch_make(struct value_fetch *out, struct point_context *here,
		      const struct term *operand, const char *cast, struct error *error);
/* Whether the value is a copy of some bytes, which can have any size. */
bool value_fetch_is_copy(const struct value_fetch *fetch);
/* Has the value copy this many bytes, or all if it has fewer. */
void value_fetch_resize(struct value_fetch *fetch, size_t size);
/* Appends " NAME=FETCH:TYPE" for each field of the value with this index. */
void value_fetch_write(const struct value_fetch *fetch, size_t index, const struct machine *machine,
		       struct text *out);
/* A value for which nothing is fetched. A copy of the remark is shown in its place. */
struct value_fetch value_fetch_absent(const char *remark);
/* Frees the strings and the description. */
void value_fetch_free(struct value_fetch *fetch);

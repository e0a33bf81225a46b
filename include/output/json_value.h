/* Pieces of JSON. Whatever the bytes, the result is valid UTF-8 with no control character. */
#pragma once

#include "model/call.h"

/* In quotes. Returns false if some byte was not UTF-8, and so became U+FFFD. */
bool json_string(struct text *out, const void *bytes, size_t size);
/* A C string, or null. */
void json_name(struct text *out, const char *name);

/* Under -i, a comma and the member "ip". An address of 0 is unknown. */
void json_instruction(struct text *out, uint64_t address, const struct style *style);

/* The members "stack" and "stack_cut" where they apply, each after a comma. */
void json_stack(struct text *out, const struct call *call);

/* Starts as all zeros, and keeps its storage from call to call. */
struct json_scratch {
	struct value value;
	struct text cut;
	struct text hex;
};

/* The members "args", "ret" and "errno" of a call that has ended, and the optional ones. */
void json_call_members(struct text *out, const struct call *call, const struct style *style,
		       struct json_scratch *scratch);
void json_scratch_free(struct json_scratch *scratch);

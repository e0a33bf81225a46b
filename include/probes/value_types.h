/* How a value of a probe is shown: by its own type, or by the cast that the spec gives it. */
#pragma once

#include "probes/expression.h"
#include "wire/probe_notes.h"

/* The most elements that the kernel fetches as one array. */
#define ARRAY_LIMIT 64

/* One value that is being worked out. */
struct value_request {
	struct point_context *here;
	const struct term *operand;
	struct value_fetch *out;
	struct value_description *value; /* that of out */
	struct type_info type;
	bool user_string;
	unsigned raw_shift; /* of a bitfield that the cast describes */
};

/* These two fill in request->value. */
void value_describe_by_type(struct value_request *request);
bool value_describe_by_cast(struct value_request *request, const char *cast, struct error *error);
void value_describe_scalar(struct value_description *value, const struct type_info *type,
			   bool kernel);
/* Whether the kernel fetches numbers of this size. */
bool value_is_width(unsigned long bits);

/* The names that a TYPE can have, ending with NULL. */
extern const char *const value_type_names[];

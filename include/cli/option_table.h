/* The table of options: for each, its spellings, its line of --help and what it does. */
#pragma once
#include "cli/parser.h"

enum option_value {
	VALUE_NEVER,
	VALUE_ALWAYS,
	VALUE_IF_LONG, /* --name=VALUE may have one; the letter never does */
};

struct option_row {
	char letter; /* or 0 */
	const char *name;
	enum option_value takes;
	const char *value_name;
	const char *help; /* NULL keeps it out of --help; with no letter and no name, a heading */

	/* One of these says what it does. */
	bool (*apply)(struct parser *parser, const char *value, struct error *error);
	size_t field; /* 1 + the offset in struct config of a bool to set or a string to keep */
	const char *refusal;
	bool qualifier; /* it can also be written -e NAME=VALUE */
};

/* The row with this index, in the order of --help, or NULL past the last. */
const struct option_row *option_at(size_t index);
/* The row with this long name, or NULL. */
const struct option_row *option_named(const char *name);
/*
 * Does what the option says. letter is 0 if it was given by name, and value NULL if it has none.
 * Fails for a bad value, and for an option of strace's that systrail refuses.
 */
bool option_apply(const struct option_row *row, struct parser *parser, char letter,
		  const char *value, struct error *error);

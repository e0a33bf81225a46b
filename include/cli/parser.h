/* The state of reading one command line. */
#pragma once

#include "model/config.h"

/* One option as it was given. -e NAME=VALUE counts as --NAME=VALUE. */
struct option_use {
	char letter; /* 0 if it was given by its name */
	const char *name;
	const char *value; /* or NULL */
};

struct parser {
	struct config *config;
	/* In order. While an option is being applied, and after it has failed, it is the last. */
	struct option_use *uses;
	size_t use_count;
};

/* The option that is being applied. */
static inline const struct option_use *parser_current(const struct parser *parser)
{
	return &parser->uses[parser->use_count - 1];
}

/* How often this letter has been given so far. */
static inline unsigned parser_count(const struct parser *parser, char letter)
{
	unsigned count = 0;

	for (size_t i = 0; i < parser->use_count; i++)
		count += parser->uses[i].letter == letter;
	return count;
}

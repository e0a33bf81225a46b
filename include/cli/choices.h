/* Reads a word, or a list of words, out of a fixed set. Case does not matter. */
#pragma once

#include "base/error.h"

/* An array of these ends with a NULL word. */
struct choice {
	const char *word;
	unsigned value;
};

/* On failure, each lists the words that there are. */
bool choose_one(const struct choice *choices, const char *word, unsigned *value,
		struct error *error);
/* A list of flags; a leading "!" gives all but those. */
bool choose_many(const struct choice *choices, const char *list, unsigned all, unsigned *flags,
		 struct error *error);

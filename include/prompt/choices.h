/* The words that could complete the one being typed, and the list of them that Tab shows. */
#pragma once

#include "base/text.h"
#include "probes/complete.h"

/* Whole blank-separated words, as readline takes them, sorted and without repeats. */
struct choices {
	char **items;
	size_t count;
};

/*
 * Turns completions into whole words. The word under the cursor begins at offset word of the line.
 * Free the result with choices_free().
 */
struct choices choices_from(const struct completions *completions, const char *line, size_t word);
void choices_free(struct choices *choices);

/* The length of the start that all choices share. There must be at least one. */
size_t choices_common_length(const struct choices *choices);
/*
 * Appends the choices in columns, for a screen of this width. Past a screenful it gives only the
 * number of the rest.
 */
void choices_format(const struct choices *choices, unsigned width, struct text *out);
/* Whether more belongs right behind this choice, with no space, as behind a folder or a binary. */
bool choice_goes_on(const char *choice);

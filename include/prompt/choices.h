/* The words that could complete the one being typed. */
#pragma once

#include "base/text.h"
#include "probes/complete.h"

/* Whole blank-separated words, as readline takes them, sorted and without repeats. */
struct choices {
	char **items;
	size_t count;
};

/* The word under the cursor begins at offset word of the line. */
struct choices choices_from(const struct completions *completions, const char *line, size_t word);
void choices_free(struct choices *choices);

/* The length of the start that all share. There must be at least one. */
size_t choices_common_length(const struct choices *choices);
/* Columns for a screen of this width. Past a screenful it gives only the number of the rest. */
void choices_format(const struct choices *choices, unsigned width, struct text *out);
/* Whether more belongs right behind this choice, as behind a folder or a binary. */
bool choice_goes_on(const char *choice);

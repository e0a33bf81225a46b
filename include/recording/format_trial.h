/* libtraceevent can crash on a malformed event format, so a child process tries a file's first. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* Starts as all zeros. */
struct format_trial {
	struct text *notes; /* payloads of NOTE_FORMAT */
	size_t count;
	bool *fatal;
	size_t asked;
};

/* Keeps a copy of the payload of a NOTE_FORMAT. */
void format_trial_add(struct format_trial *trial, const void *payload, size_t size);
/* Parses all of them in a child, and remembers which it did not survive. */
void format_trial_run(struct format_trial *trial);
/* Answers for each note in turn, in the order added. */
bool format_trial_next_is_safe(struct format_trial *trial);
void format_trial_free(struct format_trial *trial);

/* Makes this child die quietly: no handler, no message, no core, and not after its parent. */
void become_disposable(void);

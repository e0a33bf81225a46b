/* A line on the terminal that says how far a long replay is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
	bool wanted;
	bool shown;
	uint64_t due;
};

/* Nothing is ever shown unless it is wanted and stderr is a terminal. */
void progress_init(struct progress *progress, bool wanted);
/* Redraws the line now and then. A total of 0 is one that is not known; done is then in bytes. */
void progress_update(struct progress *progress, uint64_t done, uint64_t total);
/* Erases the line, if it was shown. */
void progress_clear(struct progress *progress);

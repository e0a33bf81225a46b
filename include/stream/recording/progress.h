/* A line on the terminal that says how far a long replay is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
	bool wanted;
	bool shown;
	uint64_t due;
};

void progress_init(struct progress *progress, bool wanted);
/* A total of 0 is one that is not known; done is then in bytes. */
void progress_update(struct progress *progress, uint64_t done, uint64_t total);
void progress_clear(struct progress *progress);

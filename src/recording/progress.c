#include "recording/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/units.h"

#define INTERVAL_NS (250 * NS_PER_MS)
#define ERASE_LINE "\r\033[K"

void progress_init(struct progress *progress, bool wanted)
{
	*progress = (struct progress){.wanted = wanted && isatty(STDERR_FILENO),
				      .due = monotonic_ns() + 2 * INTERVAL_NS};
}

void progress_update(struct progress *progress, uint64_t done, uint64_t total)
{
	if (!progress->wanted || monotonic_ns() < progress->due)
		return;
	progress->due = monotonic_ns() + INTERVAL_NS;
	progress->shown = true;
	if (total)
		dprintf(STDERR_FILENO, ERASE_LINE "replaying: %.0f%%",
			100.0 * (double)done / (double)total);
	else
		dprintf(STDERR_FILENO, ERASE_LINE "replaying: %.0f MB", (double)done / 1e6);
}

void progress_clear(struct progress *progress)
{
	if (progress->shown)
		dprintf(STDERR_FILENO, ERASE_LINE);
	progress->shown = false;
}

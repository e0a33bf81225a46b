#include "source/perf/late_close.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"

#define LASTING_NS (300 * NS_PER_MS)

static int compare(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

static void close_all_but(int first, int end, int kept)
{
	if (kept >= first && kept < end) {
		close_range((unsigned)kept + 1, (unsigned)end - 1, 0);
		end = kept;
	}
	if (first < end)
		close_range((unsigned)first, (unsigned)end - 1, 0);
}

static void keep_only(const int *sorted, size_t count, int cue)
{
	for (size_t i = 0; i <= count; i++)
		close_all_but(i ? sorted[i - 1] + 1 : 0, i < count ? sorted[i] : INT_MAX, cue);
}

static void close_each(const int *fds, size_t count)
{
	for (size_t i = 0; i < count; i++)
		close(fds[i]);
}

void late_close(const int *fds, size_t count, size_t lasting)
{
	int cue[2];
	char byte;
	/* Before Linux 5.9 there is no quick way to let go of the rest. */
	bool is_late = count && !close_range(INT_MAX, INT_MAX, 0) && !pipe2(cue, O_CLOEXEC);
	int *sorted = is_late ? xmemdup(fds, count * sizeof(*fds)) : NULL;

	if (is_late)
		qsort(sorted, count, sizeof(*sorted), compare);
	if (is_late && !fork()) {
		prctl(PR_SET_NAME, "tracefs-janitor");
		keep_only(sorted, count, cue[0]);
		/* That returns once the parent has closed its own. */
		bool failed = read(cue[0], &byte, 1) != 0;
		uint64_t until = monotonic_ns() + LASTING_NS;

		close_each(fds, count - lasting);
		for (uint64_t now; lasting && (now = monotonic_ns()) < until;)
			usleep((useconds_t)((until - now) / 1000));
		_exit(failed);
	}
	close_each(fds, count);
	close_each(cue, is_late ? COUNT_OF(cue) : 0);
	free(sorted);
}

#include "source/perf/late_close.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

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

/* Keeps only those descriptors, and ends once its parent has closed its own. */
static _Noreturn void hold(const int *fds, size_t count, int cue)
{
	char byte;

	prctl(PR_SET_NAME, "tracefs-janitor");
	for (size_t i = 0; i <= count; i++)
		close_all_but(i ? fds[i - 1] + 1 : 0, i < count ? fds[i] : INT_MAX, cue);
	_exit(read(cue, &byte, 1) != 0);
}

void late_close(int *fds, size_t count)
{
	int cue[2];
	/* Before Linux 5.9 there is no quick way to let go of the rest. */
	bool is_late = count && !close_range(INT_MAX, INT_MAX, 0) && !pipe2(cue, O_CLOEXEC);

	if (is_late) {
		qsort(fds, count, sizeof(*fds), compare);
		if (!fork())
			hold(fds, count, cue[0]);
	}
	for (size_t i = 0; i < count; i++)
		close(fds[i]);
	for (int i = 0; is_late && i < 2; i++)
		close(cue[i]);
}

#include "source/tracefs/kill_listed.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"

/* A fork that was under way when its parent was killed has listed its child by then. */
#define SETTLE_US 20000
#define ROUNDS_MAX 50

/* Sends the signal, unless it is 0, to each id in the file that is not in done. Counts them. */
static size_t signal_new(struct map *done, const char *tracefs, const char *instance,
			 const char *file, int signal)
{
	struct text list = {0};
	size_t before = done->count;

	file_read(&list, "%s/instances/%s/%s", tracefs, instance, file);
	char *at = list.data;

	for (long id; (id = strtol(at, &at, 10)) > 0;) {
		if (signal && !map_get(done, (uint64_t)id))
			kill((pid_t)id, signal);
		map_put(done, (uint64_t)id, done);
	}
	text_free(&list);
	return done->count - before;
}

void kill_listed(const char *tracefs, const char *instance)
{
	struct map done = {0};

	for (int round = 0; round < ROUNDS_MAX; round++) {
		signal_new(&done, tracefs, instance, "set_event_notrace_pid", 0);
		if (!signal_new(&done, tracefs, instance, "set_event_pid", SIGKILL))
			break;
		usleep(SETTLE_US);
	}
	map_free(&done, NULL);
}

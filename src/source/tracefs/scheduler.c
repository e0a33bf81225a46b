#include "source/tracefs/scheduler.h"

#include <stdio.h>
#include <stdlib.h>
#include <tracefs.h>

#include "base/file.h"

/*
 * The low byte of prev_state is not 0 when the thread goes to sleep. The condition also matters
 * for another reason: a trigger without one ignores the pid list.
 */
#define SLEEP_TRIGGER "stacktrace if prev_state & 255"

bool scheduler_enable(struct instance *instance, struct error *error)
{
	struct error no_stacks;

	if (!event_enable(instance, "sched", "sched_waking", error) ||
	    !event_enable(instance, "sched", "sched_switch", error))
		return false;
	/* Without stacks the split is still right, and only lacks the kernel function. */
	if (event_announce(instance, "ftrace", "kernel_stack", &no_stacks) >= 0)
		event_trigger(instance, "sched", "sched_switch", SLEEP_TRIGGER, &no_stacks);
	return true;
}

bool scheduler_disable(struct instance *instance, struct error *error)
{
	event_trigger(instance, "sched", "sched_switch", "!stacktrace", &(struct error){0});
	return event_disable(instance, "sched", "sched_switch", error) &&
	       event_disable(instance, "sched", "sched_waking", error);
}

bool scheduler_saved_name(int32_t kernel_tid, char *name, size_t size)
{
	struct text lines = {0};
	bool found = false;

	file_read(&lines, "%s/saved_cmdlines", tracefs_tracing_dir());
	for (char *rest = lines.data, *line; !found && (line = strsep(&rest, "\n"));) {
		found = strtol(line, &line, 10) == kernel_tid && *line == ' ';
		if (found)
			snprintf(name, size, "%s", line + 1);
	}
	text_free(&lines);
	return found;
}

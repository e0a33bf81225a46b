#include "kernel/scheduler.h"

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

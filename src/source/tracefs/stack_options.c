#include "source/tracefs/stack_options.h"

#include "source/tracefs/abilities.h"

static bool enable(struct instance *instance, const char *option, const char *event,
		   const char *config, struct error *error)
{
	if (!instance_has(instance, option) || !event_exists(instance, "ftrace", event))
		return fail(error, "this kernel cannot record such stacks: it needs %s", config);
	return event_announce(instance, "ftrace", event, error) >= 0 &&
	       instance_write(instance, option, "1", error);
}

bool stack_options_enable(struct instance *instance, bool user, bool kernel, struct error *error)
{
	if (kernel &&
	    !enable(instance, "options/stacktrace", "kernel_stack", "CONFIG_STACKTRACE", error))
		return false;
	if (user && !abilities_walk_user_stacks(instance))
		return fail(error, "-k: this kernel cannot walk user stacks; it needs "
				   "CONFIG_USER_STACKTRACE_SUPPORT");
	return !user || enable(instance, "options/userstacktrace", "user_stack",
			       "CONFIG_USER_STACKTRACE_SUPPORT", error);
}

bool stack_options_switch_user(struct instance *instance, bool on, struct error *error)
{
	return on ? stack_options_enable(instance, true, false, error)
		  : instance_write(instance, "options/userstacktrace", "0", error);
}

#include "source/tracefs/syscall_events.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "source/tracefs/capture/copies.h"
#include "source/tracefs/witnesses.h"
#include "syscalls/set.h"

struct syscall_events {
	struct instance *instance;
	struct syscall_events_options options;
	struct syscall_set copying; /* the calls whose entry events are on */
	struct syscall_set guarded; /* or ever were */
	struct witnesses witnesses; /* with no instance if none are needed */
	bool is_on;
	bool is_filtered;
	bool names_unknown_calls;
};

static bool enable_lives(struct instance *instance, struct error *error)
{
	static const char *const life[][2] = {
		{"task", "task_newtask"},	 {"task", "task_rename"},
		{"sched", "sched_process_exec"}, {"sched", "sched_process_exit"},
		{"signal", "signal_deliver"},	 {"signal", "signal_generate"},
	};

	if (!event_exists(instance, "raw_syscalls", "sys_enter"))
		return fail(error, "this kernel has no syscall events; use one built with "
				   "CONFIG_FTRACE_SYSCALLS");
	for (size_t i = 0; i < COUNT_OF(life); i++)
		if (!event_enable(instance, life[i][0], life[i][1], error))
			return false;
	/* stream/assembly.c tells a new program's ABI from its first mappings instead. */
	if (!abi_renumbers_exec(host_arch.native))
		event_enable(instance, "mmap", "vm_unmapped_area", &(struct error){0});
	return true;
}

struct syscall_events *syscall_events_create(struct instance *instance,
					     const struct syscall_events_options *options,
					     struct error *error)
{
	if (options->gives_calls && !enable_lives(instance, error))
		return NULL;
	struct syscall_events *events = xcalloc(1, sizeof(*events));

	events->instance = instance;
	events->options = *options;
	if (options->gives_calls && !options->knows_abi && host_arch.compat == ABI_I386)
		events->witnesses.instance = instance;
	if (!options->kernel_copies)
		copies_choose(instance, false);
	return events;
}

void syscall_events_destroy(struct syscall_events *events)
{
	free(events);
}

/* A record does not say which ABI its number belongs to, so both ABIs' numbers pass. */
static struct number_set numbers_of(const struct syscall_set *wanted)
{
	struct number_set numbers;

	for (int nr = 0; nr < SYSCALL_NUMBERS_MAX; nr++)
		numbers.has[nr] =
			syscall_set_has(wanted, syscall_by_number(host_arch.native, nr)) ||
			syscall_set_has(wanted, syscall_by_number(host_arch.compat, nr));
	return numbers;
}

static bool put_raw_filter(struct text *out, const struct syscall_set *wanted)
{
	struct number_set numbers = numbers_of(wanted);
	bool all = wanted->unknown && !memchr(numbers.has, false, sizeof(numbers.has));

	number_set_filter(out, &numbers, "id");
	if (wanted->unknown)
		text_printf(out, "||id<0||id>=%d", SYSCALL_NUMBERS_MAX);
	else if (syscall_set_has(wanted, syscall_by_name("rt_sigreturn")) ||
		 syscall_set_has(wanted, syscall_by_name("sigreturn")))
		text_put(out, "||id==-1");
	return !all;
}

static bool select_raw(struct syscall_events *events, const struct syscall_set *wanted,
		       struct error *error)
{
	static const char *const names[] = {"sys_exit", "sys_enter"};
	struct text filter = {0};
	bool filters = put_raw_filter(&filter, wanted);
	bool ok = true;

	for (size_t i = 0; ok && i < COUNT_OF(names); i++)
		ok = (!(filters || events->is_filtered) ||
		      event_filter(events->instance, "raw_syscalls", names[i],
				   filters ? text_string(&filter) : NULL, error)) &&
		     (events->is_on ||
		      event_enable(events->instance, "raw_syscalls", names[i], error));
	events->is_on = true;
	events->is_filtered = filters;
	text_free(&filter);
	return ok;
}

static bool switch_copies(struct syscall_events *events, const struct syscall *syscall, bool on,
			  struct error *error)
{
	struct call_event event;

	if (!call_event_read(&event, events->instance, syscall))
		return true;
	if (!on)
		return event_disable(events->instance, "syscalls", event.entry, error);
	if (!syscall_set_has(&events->guarded, syscall) &&
	    !copies_guard(events->instance, &event, syscall, error))
		return false;
	syscall_set_add(&events->guarded, syscall);
	return event_enable(events->instance, "syscalls", event.entry, error);
}

static bool select_copies(struct syscall_events *events, const struct syscall_set *wanted,
			  const struct syscall_set *copied, struct error *error)
{
	struct syscall_set before = events->copying;

	events->copying = (struct syscall_set){0};
	for (size_t i = 0; i < syscall_count(); i++) {
		const struct syscall *syscall = syscall_at(i);
		bool on = syscall_set_has(wanted, syscall) && syscall_set_has(copied, syscall);

		if (on)
			syscall_set_add(&events->copying, syscall);
		if (on != syscall_set_has(&before, syscall) &&
		    !switch_copies(events, syscall, on, error))
			return false;
	}
	return true;
}

/* Only a record of the kernel's own event can tie its name to a number that has no row. */
static void name_unknown_call(void *instance, const char *entry)
{
	event_enable(instance, "syscalls", entry, &(struct error){0});
}

void syscall_events_begin(const struct syscall_events *events)
{
	if (events->witnesses.has_begun)
		notes_post(instance_notes(events->instance), NOTE_WITNESSES, "", 0);
}

bool syscall_events_name_more(void)
{
	return call_events_without_rows(NULL, NULL);
}

bool syscall_events_select(struct syscall_events *events, const struct syscall_set *wanted,
			   const struct syscall_set *copied, struct error *error)
{
	struct number_set numbers = numbers_of(wanted);
	/* A profile alone must not slow any call. */
	bool gives_calls =
		events->options.gives_calls && (events->is_on || !syscall_set_is_empty(wanted));
	bool has_witnesses = gives_calls && events->witnesses.instance;

	if ((has_witnesses && !witnesses_add(&events->witnesses, &numbers, copied, error)) ||
	    !select_copies(events, wanted, copied, error))
		return false;
	if (wanted->unknown && !events->names_unknown_calls)
		call_events_without_rows(name_unknown_call, events->instance);
	events->names_unknown_calls |= wanted->unknown;
	return (!gives_calls || select_raw(events, wanted, error)) &&
	       (!has_witnesses || witnesses_keep_only(&events->witnesses, &numbers, error));
}

#include "source/tracefs/syscall_events.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/tracefs/capture/copies.h"
#include "tracker/calls/kernel_copies.h"

/* Per-call events are always cheaper to run, but each takes time to set up. */
#define SHORT_LIST_MAX 48
/* The kernel takes about 90 ms to remove each trigger, and all must be gone within 2 s. */
#define MARKED_MAX 6
#define ENTRY_PREFIX "sys_enter_"

struct row_state {
	bool entry_on;
	bool exit_on;
	bool guarded;
};

struct syscall_events {
	struct instance *instance;
	struct syscall_events_options options;
	struct syscall_set wanted;
	struct syscall_set copied;
	struct row_state rows[SYSCALL_ROWS_MAX];
	bool started;
	bool raw;
	bool raw_is_filtered;
	bool raw_is_armed;
	bool names_unknown_calls;
};

static const char *const raw_events[] = {"sys_enter", "sys_exit"};

struct syscall_events *syscall_events_create(struct instance *instance,
					     const struct syscall_events_options *options,
					     struct error *error)
{
	static const char *const life[][2] = {
		{"task", "task_newtask"},	 {"task", "task_rename"},
		{"sched", "sched_process_exec"}, {"sched", "sched_process_exit"},
		{"signal", "signal_deliver"},	 {"signal", "signal_generate"},
	};

	if (!event_exists(instance, "raw_syscalls", "sys_enter")) {
		error_set(error, "this kernel has no syscall events; use one built with "
				 "CONFIG_FTRACE_SYSCALLS");
		return NULL;
	}
	for (size_t i = 0; i < COUNT_OF(life); i++)
		if (!event_enable(instance, life[i][0], life[i][1], error))
			return NULL;
	struct syscall_events *events = xcalloc(1, sizeof(*events));

	events->instance = instance;
	events->options = *options;
	events->raw = options->only_names;
	if (!options->kernel_copies)
		copies_choose(instance, false);
	/* tracker/syscall_calls.c tells a new program's ABI from its first mappings instead. */
	if (!abi_renumbers_exec(host_arch.native))
		event_enable(instance, "mmap", "vm_unmapped_area", &(struct error){0});
	return events;
}

void syscall_events_destroy(struct syscall_events *events)
{
	free(events);
}

/* Whether its per-call event has, or would get, the trigger of copies_guard(). */
static bool needs_mark(const struct syscall_events *events, const struct syscall *syscall)
{
	bool marked = false;
	bool string;

	if (!events->options.kernel_copies || syscall_number(syscall, host_arch.native) < 0 ||
	    !(syscall_set_has(&events->wanted, syscall) ||
	      events->rows[syscall_index(syscall)].guarded))
		return false;
	for (unsigned i = 0; i < syscall_arg_count(syscall) && !marked; i++)
		marked = kernel_copy_is_usable(syscall, i, &string) && string;
	return marked;
}

/* sigreturn ends with no number, so it has no exit event; a call left out of the build has none. */
static bool suits_per_call_events(const struct syscall_events *events)
{
	size_t count = 0;
	size_t marked = 0;

	if (events->wanted.unknown || events->options.raw_only)
		return false;
	for (size_t i = 0; i < syscall_count(); i++) {
		const struct syscall *syscall = syscall_at(i);
		struct call_event event;

		if (needs_mark(events, syscall) && ++marked > MARKED_MAX)
			return false;
		if (!syscall_set_has(&events->wanted, syscall) ||
		    syscall_number(syscall, host_arch.native) < 0)
			continue;
		if (++count > SHORT_LIST_MAX || strstr(syscall_name(syscall), "sigreturn") ||
		    !call_event_find(&event, events->instance, syscall))
			return false;
	}
	return true;
}

/* A record does not say which ABI its number belongs to, so both ABIs' numbers pass. */
static bool put_raw_filter(struct text *out, const struct syscall_set *wanted)
{
	struct number_set numbers;
	bool all = wanted->unknown;

	for (int nr = 0; nr < SYSCALL_NUMBERS_MAX; nr++) {
		numbers.has[nr] =
			syscall_set_has(wanted, syscall_by_number(host_arch.native, nr)) ||
			syscall_set_has(wanted, syscall_by_number(host_arch.compat, nr));
		all &= numbers.has[nr];
	}
	number_set_filter(out, &numbers, "id");
	if (wanted->unknown)
		text_printf(out, "||id<0||id>=%d", SYSCALL_NUMBERS_MAX);
	else if (syscall_set_has(wanted, syscall_by_name("rt_sigreturn")) ||
		 syscall_set_has(wanted, syscall_by_name("sigreturn")))
		text_put(out, "||id==-1");
	return !all;
}

static bool filter_raw(struct syscall_events *events, struct error *error)
{
	struct text filter = {0};
	bool needed = put_raw_filter(&filter, &events->wanted);
	bool ok = true;

	for (size_t i = 0; ok && i < COUNT_OF(raw_events) && (needed || events->raw_is_filtered);
	     i++)
		ok = event_filter(events->instance, "raw_syscalls", raw_events[i],
				  needed ? text_string(&filter) : NULL, error);
	events->raw_is_filtered = needed;
	text_free(&filter);
	return ok;
}

bool syscall_events_are_raw(const struct syscall_events *events)
{
	return events->raw;
}

bool syscall_events_use_raw(struct syscall_events *events, struct error *error)
{
	if (events->raw)
		return true;
	events->raw = true;
	return filter_raw(events, error) &&
	       event_enable(events->instance, "raw_syscalls", "sys_exit", error) &&
	       event_enable(events->instance, "raw_syscalls", "sys_enter", error);
}

/*
 * Has the kernel itself turn raw_syscalls on when a 32-bit program is loaded, which shows in the
 * limit of its first mapping. Waiting events cost each call a little, so this is only for -f.
 */
static void arm_raw(struct syscall_events *events)
{
	struct error ignored;

	for (size_t i = 0; i < COUNT_OF(raw_events) && !events->raw_is_armed; i++) {
		char *trigger = xasprintf(
			"enable_event:raw_syscalls:%s if high_limit <= 0xffffffff", raw_events[i]);

		if (event_announce(events->instance, "raw_syscalls", raw_events[i], &ignored) >=
			    0 &&
		    event_exists(events->instance, "mmap", "vm_unmapped_area"))
			event_trigger(events->instance, "mmap", "vm_unmapped_area", trigger,
				      &ignored);
		free(trigger);
	}
	events->raw_is_armed = true;
}

static bool switch_event(struct syscall_events *events, const char *name, bool *state, bool on,
			 struct error *error)
{
	if (*state == on)
		return true;
	*state = on;
	return (on ? event_enable : event_disable)(events->instance, "syscalls", name, error);
}

static bool select_row(struct syscall_events *events, const struct syscall *syscall, bool raw,
		       struct error *error)
{
	struct row_state *row = &events->rows[syscall_index(syscall)];
	bool wanted = syscall_set_has(&events->wanted, syscall);
	bool entry = wanted && (!raw || syscall_set_has(&events->copied, syscall));
	struct call_event event;

	if ((!entry && !row->entry_on) || !call_event_read(&event, events->instance, syscall))
		return true;
	if (entry && events->options.kernel_copies && !row->guarded &&
	    !copies_guard(events->instance, &event, syscall, !raw, error))
		return false;
	row->guarded |= entry;
	return switch_event(events, event.exit, &row->exit_on, wanted && !raw, error) &&
	       switch_event(events, event.entry, &row->entry_on, entry, error);
}

/* Only a record of the kernel's own event can tie its name to a number that has no row. */
static void name_unknown_calls(struct syscall_events *events)
{
	int fd = instance_open(events->instance, "events/syscalls", O_RDONLY | O_DIRECTORY);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	struct error ignored;

	events->names_unknown_calls = true;
	if (!dir)
		return;
	for (struct dirent *entry; (entry = readdir(dir));)
		if (!strncmp(entry->d_name, ENTRY_PREFIX, strlen(ENTRY_PREFIX)) &&
		    !syscall_by_event(entry->d_name + strlen(ENTRY_PREFIX)))
			event_enable(events->instance, "syscalls", entry->d_name, &ignored);
	closedir(dir);
}

bool syscall_events_select(struct syscall_events *events, const struct syscall_set *wanted,
			   const struct syscall_set *copied, struct error *error)
{
	if (events->options.only_names) {
		if (wanted->unknown)
			name_unknown_calls(events);
		return true;
	}
	events->wanted = *wanted;
	events->copied = *copied;
	bool was_raw = events->raw;
	bool raw = was_raw || !suits_per_call_events(events);

	/* Mid-run, per-call events go off only once raw_syscalls has taken over. */
	if (raw && events->started && !syscall_events_use_raw(events, error))
		return false;
	for (size_t i = 0; i < syscall_count(); i++)
		if (!select_row(events, syscall_at(i), raw, error))
			return false;
	if (wanted->unknown && !events->names_unknown_calls)
		name_unknown_calls(events);
	events->started = true;
	if (raw && !syscall_events_use_raw(events, error))
		return false;
	if ((was_raw || (!raw && events->options.follow)) && !filter_raw(events, error))
		return false;
	if (!raw && events->options.follow)
		arm_raw(events);
	return true;
}

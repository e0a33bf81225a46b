#include "source/perf/watchpoints.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "model/arch.h"
#include "source/perf/stack_samples.h"
#include "source/perf/thread_events.h"

struct watchpoint {
	struct watch_spec spec; /* its name is NULL while the place is free */
	struct event_row row;
	struct watchpoints *all;
	pid_t announced; /* the process in which it was set last */
	bool is_shared;	 /* a plain address, which other processes may write to */
	bool was_set;
	bool was_refused;
};

struct watchpoints {
	struct stack_samples samples;
	struct source *thread_events;
	struct capture *capture;
	struct watchpoint items[WATCHPOINTS_MAX];
};

static bool refused(void *context, struct error *error)
{
	struct watchpoint *watch = context;

	watch->was_refused = true;
	if (errno == ENOSPC)
		return fail(error,
			    "cannot watch '%s': the processor has no watchpoint left; is a "
			    "debugger using them?",
			    watch->spec.name);
	return fail(error, "cannot watch '%s': perf_event_open: %m", watch->spec.name);
}

static bool opened(void *context, int fd)
{
	struct watchpoint *watch = context;
	struct capture *capture = watch->all->capture;

	watch->was_set = true;
	if (capture->ops->follow_watchpoint)
		capture->ops->follow_watchpoint(capture, fd);
	return true;
}

/* bias is how far the file lies from the addresses of its symbols. */
static void announce(const struct watchpoint *watch, uint64_t bias)
{
	const struct watch_spec *spec = &watch->spec;
	uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
	struct note_watch note = {spec->address + bias, (spec->code.address + bias) / page * page,
				  spec->inode, spec->size,
				  watch->is_shared ? WATCH_NO_VALUE : spec->format};
	struct text payload = {0};

	text_add(&payload, &note, sizeof(note));
	text_add(&payload, spec->name, strlen(spec->name) + 1);
	notes_post(watch->all->samples.notes, NOTE_WATCH, payload.data, payload.len);
	text_free(&payload);
}

static uint64_t aim(void *context, const struct source_thread *thread)
{
	struct watchpoint *watch = context;
	const struct watch_spec *spec = &watch->spec;

	if (spec->inode)
		return 0;
	if (thread->pid != watch->announced) {
		/* Nothing tells what a command will map at a plain address. */
		watch->is_shared |= thread->origin == ORIGIN_LAUNCHED ||
				    !maps_is_private(thread->pid, spec->address);
		announce(watch, 0);
	}
	watch->announced = thread->pid;
	return spec->address;
}

static bool set(struct watchpoints *self, struct watchpoint *watch, const struct watch_spec *spec,
		struct error *error)
{
	static const struct row_kind kind = {"watchpoints", ROW_FROM_EXEC, refused, aim,
					     .opened = opened};
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = spec->reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W,
		.bp_len = spec->size,
		.sample_period = 1,
		.remove_on_exec = 1,
		/* On Arm the kernel turns a watchpoint off when it hits one itself. */
		.exclude_kernel = abi_is_arm(host_arch.native),
	};

	*watch = (struct watchpoint){*spec, {&kind, watch, .attributes = attributes}, .all = self};
	stack_samples_take(&self->samples, &watch->row);
	return thread_events_open(self->thread_events, &watch->row, error);
}

static void clear(struct watchpoints *self, struct watchpoint *watch)
{
	thread_events_close(self->thread_events, &watch->row);
	free(watch->spec.name);
	watch->spec.name = NULL;
}

bool watchpoints_add(struct source *source, struct watch_spec *spec, struct error *error)
{
	struct watchpoints *self = (struct watchpoints *)source;
	struct watchpoint *watch = NULL;
	bool twice = false;

	for (struct watchpoint *other = self->items; other < self->items + WATCHPOINTS_MAX;
	     other++) {
		watch = watch || other->spec.name ? watch : other;
		twice |= other->spec.name && other->spec.inode == spec->inode &&
			 other->spec.address == spec->address;
	}
	if (!watch || twice) {
		error_set(error, "cannot watch '%s': %s", spec->name,
			  twice ? "its address is watched already"
				: "the processor has only four watchpoints");
		free(spec->name);
		return false;
	}
	if (set(self, watch, spec, error))
		return true;
	clear(self, watch);
	return false;
}

bool watchpoints_remove(struct source *source, const char *name)
{
	struct watchpoints *self = (struct watchpoints *)source;
	bool found = false;

	for (struct watchpoint *watch = self->items; watch < self->items + WATCHPOINTS_MAX;
	     watch++) {
		if (watch->spec.name && !strcmp(watch->spec.name, name)) {
			clear(self, watch);
			found = true;
		}
	}
	return found;
}

static void set_in_process(const struct watchpoints *self, struct watchpoint *watch, pid_t pid,
			   uint64_t bias, bool in_time, struct text *remarks)
{
	uint64_t address = watch->spec.address + bias;
	struct error error;
	size_t count;

	announce(watch, bias);
	if (!thread_events_open_at(self->thread_events, &watch->row, pid, address, &count, &error))
		text_printf(remarks, "%s\n", error.text);
	else if (count && !in_time)
		text_printf(remarks, "watching %s at %#" PRIx64 " in process %d from now on\n",
			    watch->spec.name, address, pid);
}

void watchpoints_see_mapping(struct source *source, pid_t pid, const struct maps_entry *code,
			     bool in_time, struct text *remarks)
{
	struct watchpoints *self = (struct watchpoints *)source;

	for (struct watchpoint *watch = self->items; watch < self->items + WATCHPOINTS_MAX;
	     watch++) {
		const struct watch_spec *spec = &watch->spec;
		uint64_t skip = spec->code.offset - code->offset;
		uint64_t bias = code->start + skip - spec->code.address;

		if (spec->name && spec->inode && spec->inode == code->inode &&
		    skip < (uint64_t)sysconf(_SC_PAGESIZE))
			set_in_process(self, watch, pid, bias, in_time, remarks);
	}
}

bool watchpoints_have_variable(const struct source *source)
{
	const struct watchpoints *self = (const struct watchpoints *)source;

	for (size_t i = 0; i < WATCHPOINTS_MAX; i++)
		if (self->items[i].spec.name && self->items[i].spec.inode)
			return true;
	return false;
}

bool watchpoints_name_unset(const struct source *source, struct text *remarks)
{
	const struct watchpoints *self = (const struct watchpoints *)source;
	bool all_set = true;

	for (const struct watchpoint *watch = self->items; watch < self->items + WATCHPOINTS_MAX;
	     watch++) {
		all_set &= !watch->spec.name || (watch->was_set && !watch->was_refused);
		if (watch->spec.name && !watch->was_set && !watch->was_refused)
			text_printf(remarks,
				    "%s was never watched: no process had its file loaded for long "
				    "enough\n",
				    watch->spec.name);
	}
	return all_set;
}

static void destroy(struct source *source)
{
	struct watchpoints *self = (struct watchpoints *)source;

	for (size_t i = 0; i < WATCHPOINTS_MAX; i++)
		clear(self, &self->items[i]);
	stack_samples_destroy(&self->samples);
	free(self);
}

struct source *watchpoints_create(struct source *thread_events, const struct notes *notes,
				  struct capture *capture, bool stacks)
{
	static const struct source_ops ops = {
		.drain = stack_samples_drain, .settle = stack_samples_settle, .destroy = destroy};
	struct watchpoints *self = xcalloc(1, sizeof(*self));

	self->samples.source.ops = &ops;
	self->thread_events = thread_events;
	self->capture = capture;
	stack_samples_init(&self->samples, notes, CAPTURED_ACCESS, stacks);
	return &self->samples.source;
}

#include "source/perf/watchpoints.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/map.h"
#include "host/proc.h"
#include "source/perf/stack_samples.h"

struct watchpoint {
	struct watch_spec spec; /* its name is NULL while the place is free */
	struct stack_samples samples;
	struct map processes; /* those in which a variable is watched */
	bool was_set;
};

struct watchpoints {
	struct source source;
	const struct notes *notes;
	struct watchpoint items[WATCHPOINTS_MAX];
};

static bool refused(const struct watchpoint *watch, struct error *error)
{
	if (errno == ENOSPC)
		return fail(error,
			    "cannot watch '%s': the processor has no watchpoint left; is a "
			    "debugger using them?",
			    watch->spec.name);
	return fail(error, "cannot watch '%s': perf_event_open: %m", watch->spec.name);
}

static bool set_in_thread(struct watchpoint *watch, uint64_t address, pid_t tid, bool from_exec,
			  struct error *error)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = watch->spec.reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W,
		.bp_addr = address,
		.bp_len = watch->spec.size,
		.sample_period = 1,
		.enable_on_exec = from_exec,
		.remove_on_exec = !from_exec,
		/* On Arm the kernel turns a watchpoint off when it hits one itself. */
		.exclude_kernel = abi_is_arm(host_arch.native),
	};

	watch->was_set = true;
	return stack_samples_open(&watch->samples, attributes, tid) || refused(watch, error);
}

/* bias is how far the file lies from the addresses of its symbols. */
static void announce(const struct watchpoints *self, const struct watch_spec *spec, uint64_t bias,
		     bool shared)
{
	uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
	struct note_watch note = {spec->address + bias, (spec->code.address + bias) / page * page,
				  spec->inode, spec->size, shared ? WATCH_NO_VALUE : spec->format};
	struct text payload = {0};

	text_add(&payload, &note, sizeof(note));
	text_add(&payload, spec->name, strlen(spec->name) + 1);
	notes_post(self->notes, NOTE_WATCH, payload.data, payload.len);
	text_free(&payload);
}

static bool set_in_threads(const struct watchpoints *self, struct watchpoint *watch,
			   const struct source_threads *threads, struct error *error)
{
	const struct watch_spec *spec = &watch->spec;
	bool shared = false;
	pid_t asked = 0;

	for (const struct source_thread *thread = threads->items;
	     thread < threads->items + threads->count; thread++) {
		bool launched = thread->origin == ORIGIN_LAUNCHED;

		if (thread->origin == ORIGIN_ID_ONLY || spec->inode)
			continue;
		if (thread->pid != asked) {
			/* Nothing tells what a command will map at a plain address. */
			shared |= launched || !maps_is_private(thread->pid, spec->address);
			announce(self, spec, 0, shared);
		}
		asked = thread->pid;
		if (!set_in_thread(watch, spec->address, thread->tid, launched, error))
			return false;
	}
	return true;
}

static void clear(struct watchpoint *watch)
{
	perf_rings_close(&watch->samples.rings);
	map_free(&watch->processes, NULL);
	free(watch->spec.name);
	watch->processes = (struct map){0};
	watch->spec.name = NULL;
	watch->was_set = false;
}

bool watchpoints_add(struct source *source, struct watch_spec *spec,
		     const struct source_threads *threads, struct error *error)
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
	watch->spec = *spec;
	if (set_in_threads(self, watch, threads, error))
		return true;
	clear(watch);
	return false;
}

bool watchpoints_remove(struct source *source, const char *name)
{
	struct watchpoints *self = (struct watchpoints *)source;
	bool found = false;

	for (struct watchpoint *watch = self->items; watch < self->items + WATCHPOINTS_MAX;
	     watch++) {
		if (watch->spec.name && !strcmp(watch->spec.name, name)) {
			clear(watch);
			found = true;
		}
	}
	return found;
}

static void set_in_process(const struct watchpoints *self, struct watchpoint *watch, pid_t pid,
			   uint64_t bias, bool in_time, struct text *remarks)
{
	uint64_t address = watch->spec.address + bias;
	struct ids tids = {0};
	struct error error;
	bool ok = true;

	map_put(&watch->processes, (uint32_t)pid, watch);
	announce(self, &watch->spec, bias, false);
	proc_list(&tids, pid);
	for (size_t i = 0; ok && i < tids.count; i++)
		ok = set_in_thread(watch, address, tids.items[i], false, &error);
	if (!ok)
		text_printf(remarks, "%s\n", error.text);
	else if (tids.count && !in_time)
		text_printf(remarks, "watching %s at %#" PRIx64 " in process %d from now on\n",
			    watch->spec.name, address, pid);
	free(tids.items);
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
		    skip < (uint64_t)sysconf(_SC_PAGESIZE) &&
		    !map_get(&watch->processes, (uint32_t)pid))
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

void watchpoints_forget_process(struct source *source, pid_t pid)
{
	for (size_t i = 0; i < WATCHPOINTS_MAX; i++)
		map_remove(&((struct watchpoints *)source)->items[i].processes, (uint32_t)pid);
}

void watchpoints_name_unset(const struct source *source, struct text *remarks)
{
	const struct watchpoints *self = (const struct watchpoints *)source;

	for (const struct watchpoint *watch = self->items; watch < self->items + WATCHPOINTS_MAX;
	     watch++)
		if (watch->spec.name && !watch->was_set)
			text_printf(remarks,
				    "%s was never watched: no process had its file loaded for long "
				    "enough\n",
				    watch->spec.name);
}

static bool add(struct source *source, const struct source_threads *threads, struct error *error)
{
	struct watchpoints *self = (struct watchpoints *)source;

	for (struct watchpoint *watch = self->items; watch < self->items + WATCHPOINTS_MAX; watch++)
		if (watch->spec.name && !set_in_threads(self, watch, threads, error))
			return false;
	return true;
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	size_t total = 0;

	(void)until;
	for (size_t i = 0; i < WATCHPOINTS_MAX; i++)
		total += stack_samples_drain(&((struct watchpoints *)source)->items[i].samples,
					     outbox);
	return total;
}

static void destroy(struct source *source)
{
	struct watchpoints *self = (struct watchpoints *)source;

	for (size_t i = 0; i < WATCHPOINTS_MAX; i++) {
		clear(&self->items[i]);
		stack_samples_destroy(&self->items[i].samples);
	}
	free(self);
}

static void hand_to_capture(void *context, int fd)
{
	struct capture *capture = context;

	if (capture->ops->follow_watchpoint)
		capture->ops->follow_watchpoint(capture, fd);
}

struct source *watchpoints_create(const struct notes *notes, struct capture *capture, bool stacks)
{
	static const struct source_ops ops = {.drain = drain, .add = add, .destroy = destroy};
	struct watchpoints *self = xcalloc(1, sizeof(*self));

	self->source.ops = &ops;
	self->notes = notes;
	for (unsigned i = 0; i < WATCHPOINTS_MAX; i++) {
		struct stack_samples *samples = &self->items[i].samples;

		stack_samples_init(samples, notes, CAPTURED_ACCESS, FIRST_WATCH_SET + i, stacks);
		samples->rings.opened = hand_to_capture;
		samples->rings.context = capture;
	}
	return &self->source;
}

#include "tracker/stacks.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "model/mappings.h"
#include "probes/symboliser.h"
#include "tracker/probe_calls.h"
#include "wire/probe_notes.h"

struct stack_event {
	struct field callers;
	struct field count;
};

struct stacks {
	struct tracker *tracker;
	struct symboliser *symboliser;
	struct mappings mappings;
	struct map frames; /* by key */
	struct stack_event kernel, user;
};

static uint64_t frame_key(uint64_t file, uint64_t offset, bool returns_here)
{
	return hash_number(hash_number(hash_number(HASH_START, file), offset), returns_here);
}

static const char *keep_string(char **room, const char *string)
{
	char *copy = *room;

	if (!string || !*string)
		return NULL;
	*room = stpcpy(copy, string) + 1;
	return copy;
}

static const struct frame *keep_frame(struct stacks *stacks, uint64_t key, struct frame frame)
{
	const char **strings[] = {&frame.function, &frame.object, &frame.file};
	size_t size = sizeof(frame);

	for (size_t i = 0; i < COUNT_OF(strings); i++)
		size += *strings[i] ? strlen(*strings[i]) + 1 : 0;
	struct frame *kept = xcalloc(1, size);
	char *room = (char *)(kept + 1);

	for (size_t i = 0; i < COUNT_OF(strings); i++)
		*strings[i] = keep_string(&room, *strings[i]);
	*kept = frame;
	map_put(&stacks->frames, key, kept);
	return kept;
}

/* Keeps what was looked up, and hands it to the recording. */
static const struct frame *learn_frame(struct stacks *stacks, uint64_t key, struct frame frame)
{
	const struct notes *lookups = tracker_options(stacks->tracker)->lookups;
	const uint64_t numbers[] = {key, frame.address, frame.offset, frame.line, frame.kernel};
	const char *const strings[] = {frame.function, frame.object, frame.file};

	if (lookups && stacks->symboliser)
		probe_note_post(lookups, PROBE_NOTE_FRAME, 0, numbers, COUNT_OF(numbers), strings,
				COUNT_OF(strings));
	return keep_frame(stacks, key, frame);
}

static bool can_look_up(struct stacks *stacks)
{
	const struct tracker_options *options = tracker_options(stacks->tracker);

	if (options->live && !stacks->symboliser)
		stacks->symboliser = symboliser_create(options->debuginfo);
	return stacks->symboliser;
}

static const struct frame *kernel_frame(struct stacks *stacks, uint64_t address, bool returns_here)
{
	uint64_t key = frame_key(0, address, returns_here);
	const struct frame *known = map_get(&stacks->frames, key);
	struct frame frame = {.address = address, .kernel = true};

	if (known)
		return known;
	if ((int64_t)address < 0 && can_look_up(stacks))
		symboliser_kernel(stacks->symboliser, address, returns_here, &frame);
	return learn_frame(stacks, key, frame);
}

const struct frame *stacks_kernel_frame(struct tracker *tracker, uint64_t address,
					bool returns_here)
{
	return kernel_frame(tracker_decoder_state(tracker, &stacks_decoder), address, returns_here);
}

/* NULL outside executable memory, where code without frame pointers leads the kernel's walk. */
static const struct frame *user_frame(struct stacks *stacks, int32_t pid, uint64_t address,
				      bool returns_here)
{
	const struct mapping *mapping = mappings_find(&stacks->mappings, pid, address);

	if (!mapping)
		return NULL;
	uint64_t offset = address - mapping->start + mapping->offset;
	uint64_t key = frame_key(mapping->file->key, offset, returns_here);
	const struct frame *known = map_get(&stacks->frames, key);
	struct frame frame = {.address = offset, .object = mapping->file->path};

	if (known)
		return known;
	if (can_look_up(stacks))
		symboliser_user(stacks->symboliser, pid, mapping, address, returns_here, &frame);
	return learn_frame(stacks, key, frame);
}

bool stacks_is_machinery(const char *function)
{
	static const char *const prefixes[] = {
		"trace_",
		"traceiter_",
		"ftrace_",
		"kprobe_",
		"kretprobe_",
		"arch_rethook_",
		"rethook_",
		"pre_handler_kretprobe",
		"aggr_pre_",
		"opt_pre_",
		"optimized_callback",
		"event_triggers_",
		"stacktrace_",
		"eprobe_",
		"syscall_trace_",
		"arch_stack_walk",
		"stack_trace_save",
		"do_trace_event_",
	};

	function += strspn(function, "_");
	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (!strncmp(function, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

static void add_frame(struct call *call, const struct frame *frame)
{
	if (call->frame_count == call->frame_capacity) {
		call->frame_capacity = MAX(16, call->frame_capacity * 2);
		call->frames =
			xrealloc(call->frames, call->frame_capacity, sizeof(const struct frame *));
	}
	call->frames[call->frame_count++] = frame;
}

/* 0 past the last. The array of a kernel stack is longer than its format says. */
static uint64_t caller(const struct stack_event *event, const struct record *record, size_t index)
{
	size_t offset = event->callers.offset + index * sizeof(uint64_t);
	uint64_t address;

	if (offset + sizeof(address) > record->size ||
	    (event->count.size && index >= field_number(event->count, record)))
		return 0;
	memcpy(&address, record->data + offset, sizeof(address));
	return address == UINT64_MAX ? 0 : address;
}

static struct call *call_wanting(const struct stacks *stacks, const struct thread *thread,
				 enum start_flag flag)
{
	return thread && tracker_start(stacks->tracker)->flags & flag ? thread->newest : NULL;
}

static void on_kernel_stack(void *context, struct thread *thread, const struct record *record)
{
	struct stacks *stacks = context;
	struct call *call = call_wanting(stacks, thread, START_KERNEL_STACKS);
	uint64_t address;

	/* Under a user probe, the kernel is doing nothing but the probing. */
	if (!call || call->frame_count || (call->kind == CALL_PROBE && !probe_call_in_kernel(call)))
		return;
	for (size_t i = 0; (address = caller(&stacks->kernel, record, i)); i++) {
		/* On x86 a probe sees the address after its one-byte breakpoint. */
		bool is_probe = !i && call->kind == CALL_PROBE;
		bool is_past = is_probe && tracker_start(stacks->tracker)->abi == ABI_X86_64;
		const struct frame *frame = kernel_frame(stacks, address - is_past, !is_probe);
		bool leading = !call->frame_count;

		if (!frame->function ? !leading || call->kind != CALL_PROBE
				     : !stacks_is_machinery(frame->function) ||
					       !strcmp(frame->function, call->name))
			add_frame(call, frame);
	}
}

/* The true return address of the next diverted call from *outer outwards; 0 if none is known. */
static uint64_t undivert(const struct call **outer)
{
	for (; *outer; *outer = (*outer)->parent) {
		uint64_t address = probe_call_return_address(*outer);

		if (probe_call_is_diverted(*outer) && !probe_is_trampoline(address)) {
			*outer = (*outer)->parent;
			return address;
		}
	}
	return 0;
}

static void add_user_frame(struct stacks *stacks, struct call *call, const struct call **outer,
			   uint64_t address)
{
	const struct frame *frame;

	if (probe_is_trampoline(address))
		address = undivert(outer);
	if ((frame = user_frame(stacks, call->task->pid, address, true)))
		add_frame(call, frame);
}

static void on_user_stack(void *context, struct thread *thread, const struct record *record)
{
	struct stacks *stacks = context;
	struct call *call = call_wanting(stacks, thread, START_USER_STACKS);

	if (!call || (call->frame_count && !call->frames[call->frame_count - 1]->kernel))
		return;
	bool in_user = call->kind == CALL_PROBE && !probe_call_in_kernel(call);
	const struct call *outer = call->parent;
	uint64_t address = caller(&stacks->user, record, 0);
	const struct frame *first = user_frame(stacks, call->task->pid, address, !in_user);

	if (first)
		add_frame(call, first);
	/* At its first instruction a function has no frame yet, so the walk skips its caller. */
	if (in_user && probe_call_return_address(call))
		add_user_frame(stacks, call, &outer, probe_call_return_address(call));
	for (size_t i = 1; (address = caller(&stacks->user, record, i)); i++)
		add_user_frame(stacks, call, &outer, address);
}

static void on_format(void *state, struct tep_event *event)
{
	struct stacks *stacks = state;
	bool kernel = !strcmp(event->name, "kernel_stack");

	if (!kernel && strcmp(event->name, "user_stack") != 0)
		return;
	*(kernel ? &stacks->kernel : &stacks->user) =
		(struct stack_event){field_find(event, "caller"), field_find(event, "size")};
	tracker_bind(stacks->tracker, event->id, kernel ? on_kernel_stack : on_user_stack, stacks);
}

static void on_note(void *state, const struct record *note)
{
	struct stacks *stacks = state;
	const char *strings[3];
	uint64_t numbers[5];

	mappings_note(&stacks->mappings, note);
	if (note->value == PROBE_NOTE_FRAME && probe_note_read(note, numbers, 5, strings, 3) &&
	    !map_get(&stacks->frames, numbers[0]))
		keep_frame(stacks, numbers[0],
			   (struct frame){.address = numbers[1],
					  .offset = numbers[2],
					  .line = (uint32_t)numbers[3],
					  .kernel = numbers[4],
					  .function = strings[0],
					  .object = strings[1],
					  .file = strings[2]});
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct stacks *stacks = state;

	if (event->change != TASK_EXEC && tracker_start(stacks->tracker)->flags & START_USER_STACKS)
		mappings_count_thread(&stacks->mappings, thread->task.pid,
				      event->change < TASK_EXEC ? 1 : -1);
}

static void *create(struct tracker *tracker)
{
	struct stacks *stacks = xcalloc(1, sizeof(*stacks));

	stacks->tracker = tracker;
	return stacks;
}

static void destroy(void *state)
{
	struct stacks *stacks = state;

	if (stacks->symboliser)
		symboliser_destroy(stacks->symboliser);
	mappings_free(&stacks->mappings);
	map_free(&stacks->frames, free);
	free(stacks);
}

const struct decoder stacks_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.task = on_task,
	.destroy = destroy,
};

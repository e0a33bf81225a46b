#include "tracker/probes/probe_calls.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"
#include "tracker/probes/goroutines.h"
#include "tracker/probes/nesting.h"
#include "tracker/probes/record_filter.h"

/* The kernel catches the returns of only so many nested user functions of one thread. */
#define TRAMPOLINE_DEPTH 64
/* Frames further apart than these are taken to be on different stacks. */
#define KERNEL_STACK_REACH 8192
#define USER_STACK_REACH ((uint64_t)8 << 20)
#define SIGNAL_STACK_REACH 2048

/* What a probed call keeps in its args. */
enum {
	SLOT_RETURN_ADDRESS,
	SLOT_TRAMPOLINES,  /* open calls with a diverted return, this one included */
	SLOT_SIGNAL_STACK, /* a handler that interrupted it may be on another stack */
	SLOT_REPLACED,	   /* its program is gone */
};

struct site {
	struct shown_values shown;
	struct site_description description;
	struct field entry_sp, return_address, return_sp, tail;
	struct field goroutine[2], top[2]; /* at the entry and at the return */
	struct record_filter filter;	   /* on the entry if there is one */
	struct probe_counts counts;
	uint64_t unreported_misses;
	bool removed;
};

struct probe_event {
	struct probes *probes;
	struct field site;
};

struct probes {
	struct tracker *tracker;
	struct map sites;   /* by id */
	struct map events;  /* by id */
	struct map threads; /* those that have had a probed call, by serial */
	struct goroutines goroutines;
	bool watching_exits;
	bool have_misses;
};

static const struct site *site_of(const struct call *call)
{
	return call && call->kind == CALL_PROBE ? call->site : NULL;
}

bool probe_call_in_kernel(const struct call *call)
{
	return site_of(call) && site_of(call)->description.flags & SITE_KERNEL;
}

uint64_t probe_call_return_address(const struct call *call)
{
	return site_of(call) ? call->args[SLOT_RETURN_ADDRESS] : 0;
}

static bool uses_user_trampoline(const struct site *site)
{
	return (site->description.flags & (SITE_KERNEL | SITE_TRAMPOLINE)) == SITE_TRAMPOLINE;
}

bool probe_call_is_diverted(const struct call *call)
{
	return site_of(call) && uses_user_trampoline(site_of(call)) &&
	       call->args[SLOT_TRAMPOLINES] <= TRAMPOLINE_DEPTH;
}

/* Whether an open call must be over, given that its thread is at site with these registers. */
static bool is_over(const struct call *call, const struct site *site, uint64_t sp, uint64_t ra)
{
	bool kernel = site->description.flags & SITE_KERNEL;
	uint64_t reach = kernel ? KERNEL_STACK_REACH : USER_STACK_REACH;

	if (probe_call_in_kernel(call) != kernel)
		return !kernel;
	if (call->args[SLOT_SIGNAL_STACK])
		reach = SIGNAL_STACK_REACH;
	if (sp != call->stack_pointer)
		return sp - call->stack_pointer < reach;
	/* One frame serves a tail call, a second probe on a function, and a call made anew. */
	if (!ra || (!kernel && probe_is_trampoline(ra)))
		return false;
	return call->site == site || (!kernel && ra != call->args[SLOT_RETURN_ADDRESS]);
}

static void leave_returned(struct probes *probes, struct thread *thread, struct call *call)
{
	call->error = probe_values_error(call);
	tracker_leave(probes->tracker, thread, call, CALL_RETURNED, call->finish);
}

/* Ends the innermost calls that have had their return, or never will. */
static void settle(struct probes *probes, struct thread *thread, uint64_t time)
{
	for (struct call *call; site_of(call = thread->top);) {
		if (call->return_record.len)
			leave_returned(probes, thread, call);
		else if (call->args[SLOT_REPLACED])
			tracker_leave(probes->tracker, thread, call, CALL_NO_RETURN, time);
		else if (site_of(call)->removed)
			tracker_leave(probes->tracker, thread, call, CALL_DETACHED, time);
		else
			break;
	}
}

static void unwind(struct probes *probes, struct thread *thread, const struct site *site,
		   uint64_t sp, uint64_t ra, uint64_t time)
{
	struct call *outermost = NULL;

	for (struct call *call = thread->top; site_of(call); call = call->parent) {
		if (is_over(call, site, sp, ra))
			outermost = call;
		else if (call->stack_pointer != sp)
			break;
	}
	if (outermost)
		tracker_leave(probes->tracker, thread, outermost, CALL_UNWOUND, time);
	settle(probes, thread, time);
}

static struct call *push(struct probes *probes, struct thread *thread, struct site *site,
			 const struct record *record)
{
	struct call *call = tracker_push(probes->tracker, thread, CALL_PROBE, record);

	call->name = site->description.name;
	call->printer = &probe_values_printer;
	call->site = site;
	call->entry_record.len = 0;
	call->return_record.len = 0;
	memset(call->args, 0, sizeof(call->args));
	return call;
}

static void count_trampoline(struct probes *probes, struct site *site, struct call *call)
{
	const struct call *outer = call->parent;

	while (outer && !site_of(outer))
		outer = outer->parent;
	call->args[SLOT_TRAMPOLINES] = outer ? outer->args[SLOT_TRAMPOLINES] : 0;
	if (uses_user_trampoline(site) && ++call->args[SLOT_TRAMPOLINES] > TRAMPOLINE_DEPTH) {
		site->counts.misses++;
		site->unreported_misses++;
		probes->have_misses = true;
	}
}

static void on_entry(struct probes *probes, struct thread *thread, struct site *site,
		     const struct record *record)
{
	uint64_t sp = field_number(site->entry_sp, record);
	uint64_t ra = field_number(site->return_address, record);

	unwind(probes, thread, site, sp, ra, record->time);
	struct call *call = push(probes, thread, site, record);

	site->counts.hits++;
	text_add(&call->entry_record, record->data, record->size);
	call->stack_pointer = sp;
	call->args[SLOT_RETURN_ADDRESS] = ra;
	if (!site->description.return_event) {
		tracker_point(probes->tracker, thread, call);
		return;
	}
	count_trampoline(probes, site, call);
	if (!map_get(&probes->threads, thread->task.serial))
		map_put(&probes->threads, thread->task.serial, thread);
	tracker_enter(probes->tracker, call);
}

static void report_misses(struct probes *probes, uint64_t time)
{
	size_t cursor = 0;

	for (struct site *site;
	     probes->have_misses && (site = map_next(&probes->sites, &cursor));) {
		if (site->unreported_misses)
			tracker_missed(probes->tracker, site->description.name,
				       site->unreported_misses, time);
		site->unreported_misses = 0;
	}
	probes->have_misses = false;
}

static struct call *find_entry(struct thread *thread, const struct site *site, uint64_t sp)
{
	for (struct call *call = thread->top; call; call = call->parent) {
		uint64_t rise = sp - call->stack_pointer;

		if (site_of(call) == site && !call->return_record.len &&
		    rise >= site->description.rise_min && rise <= site->description.rise_max)
			return call;
	}
	return NULL;
}

/* A return whose entry was not asked for, was lost, or was made by the parent of a fork. */
static void show_lone_return(struct probes *probes, struct thread *thread, struct site *site,
			     const struct record *record)
{
	struct call *call = push(probes, thread, site, record);

	site->counts.hits++;
	text_add(&call->return_record, record->data, record->size);
	call->finish = record->time;
	tracker_enter(probes->tracker, call);
	leave_returned(probes, thread, call);
}

static void on_return(struct probes *probes, struct thread *thread, struct site *site,
		      const struct record *record)
{
	uint64_t sp = field_number(site->return_sp, record);
	struct call *call = find_entry(thread, site, sp);
	bool tail = field_number(site->tail, record);
	bool certain =
		(site->description.flags & (SITE_FILTERED | SITE_TRAMPOLINE)) == SITE_TRAMPOLINE;

	if (!call) {
		unwind(probes, thread, site, sp - site->description.rise_max, 0, record->time);
		if (!tail && (certain || !site->description.entry_event))
			show_lone_return(probes, thread, site, record);
		return;
	}
	if (tail) {
		tracker_leave(probes->tracker, thread, call, CALL_UNWOUND, record->time);
		return;
	}
	text_add(&call->return_record, record->data, record->size);
	call->finish = record->time;
	/* Calls that share a frame return together, in any order: the outer waits for the inner. */
	if (thread->top == call || !site_of(thread->top) ||
	    thread->top->stack_pointer != call->stack_pointer)
		leave_returned(probes, thread, call);
	settle(probes, thread, record->time);
	report_misses(probes, record->time);
}

/* Shows a goroutine's innermost call, whole. leave is the record of its return, or NULL. */
static void end_go_call(struct probes *probes, struct thread *thread, struct goroutine *goroutine,
			enum call_end end, uint64_t time, const struct record *leave)
{
	const struct go_call *open = &goroutine->calls[goroutine->count - 1];
	const struct site *site = open->site;
	struct call *call = push(probes, thread, open->site,
				 &(struct record){.time = open->start, .cpu = open->cpu});

	text_add(&call->entry_record, open->record.data, open->record.len);
	if (leave)
		text_add(&call->return_record, leave->data, leave->size);
	tracker_enter(probes->tracker, call);
	tracker_leave(probes->tracker, thread, call, site->removed ? CALL_DETACHED : end, time);
	goroutine_pop(goroutine);
}

/* The place of the site's open call at this depth, counted from 1; or 0. */
static size_t find_go_call(const struct goroutine *goroutine, const struct site *site,
			   uint64_t depth)
{
	for (size_t i = goroutine->count; i && goroutine->calls[i - 1].depth == depth; i--)
		if (goroutine->calls[i - 1].site == site)
			return i;
	return 0;
}

static void on_go_record(struct probes *probes, struct thread *thread, struct site *site,
			 const struct record *record, bool is_return)
{
	struct goroutine *goroutine =
		goroutines_get(&probes->goroutines, thread->task.pid,
			       field_number(site->goroutine[is_return], record));
	uint64_t depth = field_number(site->top[is_return], record) -
			 field_number(is_return ? site->return_sp : site->entry_sp, record);
	bool returns = is_return && !field_number(site->tail, record);

	while (goroutine->count && goroutine->calls[goroutine->count - 1].depth > depth)
		end_go_call(probes, thread, goroutine, CALL_UNWOUND, record->time, NULL);
	size_t found = find_go_call(goroutine, site, depth);

	/* Several probes on one function share a frame, and return in any order. */
	if (found) {
		struct go_call call = goroutine->calls[found - 1];

		goroutine->calls[found - 1] = goroutine->calls[goroutine->count - 1];
		goroutine->calls[goroutine->count - 1] = call;
		end_go_call(probes, thread, goroutine, returns ? CALL_RETURNED : CALL_UNWOUND,
			    record->time, returns ? record : NULL);
	} else if (returns && !(site->description.flags & SITE_FILTERED)) {
		show_lone_return(probes, thread, site, record);
	}
	if (!is_return) {
		struct go_call call = {site, depth, record->time, record->cpu, {0}};

		text_add(&call.record, record->data, record->size);
		ARRAY_PUSH(goroutine->calls, goroutine->count, call);
		site->counts.hits++;
	}
	goroutines_tidy(&probes->goroutines, goroutine);
}

static void end_goroutines(struct probes *probes, struct thread *thread,
			   const struct task_event *event)
{
	struct goroutine **all;
	size_t count = goroutines_of(&probes->goroutines, thread->task.pid, &all);

	for (size_t i = 0; i < count; i++) {
		while (all[i]->count)
			end_go_call(probes, thread, all[i],
				    event->change == TASK_DETACHED ? CALL_DETACHED : CALL_NO_RETURN,
				    event->time, NULL);
		goroutines_tidy(&probes->goroutines, all[i]);
	}
	free(all);
}

static void on_record(void *context, struct thread *thread, const struct record *record)
{
	struct probe_event *event = context;
	struct site *site = map_get(&event->probes->sites, field_number(event->site, record));
	uint16_t id;

	if (!thread || thread->hidden || !site || site->removed)
		return;
	/* A point stays open while it waits for its stack. */
	if (thread->top && thread->top->end == CALL_POINT)
		tracker_leave(event->probes->tracker, thread, thread->top, CALL_POINT,
			      record->time);
	memcpy(&id, record->data, sizeof(id));
	if ((id == site->description.entry_event || !site->description.entry_event) &&
	    !record_filter_passes(&site->filter, thread, record))
		return;
	if (site->description.flags & SITE_GOROUTINE)
		on_go_record(event->probes, thread, site, record,
			     id != site->description.entry_event);
	else if (id == site->description.entry_event)
		on_entry(event->probes, thread, site, record);
	else if (id == site->description.return_event)
		on_return(event->probes, thread, site, record);
}

static void on_syscall_exit(void *context, struct thread *thread, const struct record *record)
{
	if (thread)
		settle(context, thread, record->time);
}

static void on_signal(void *context, struct thread *thread, const struct record *record)
{
	(void)context;
	if (!thread || !(record_head(record)->value & SIGNAL_MAY_CHANGE_STACK))
		return;
	for (struct call *call = thread->top; call; call = call->parent) {
		if (site_of(call) && !probe_call_in_kernel(call)) {
			call->args[SLOT_SIGNAL_STACK] = true;
			break;
		}
	}
}

static struct field find_field(struct tep_event *event, const char *name)
{
	return event ? field_find(event, name) : (struct field){0};
}

static void show_role(struct site *site, enum value_role role, struct tep_event *event)
{
	for (size_t i = 0; i < site->description.value_count; i++) {
		if (site->description.values[i].role != role)
			continue;
		if (role == ROLE_RESULT)
			site->shown.result = probe_values_locate(&site->description, i, event);
		else
			ARRAY_PUSH(site->shown.arguments, site->shown.count,
				   probe_values_locate(&site->description, i, event));
	}
}

static struct tep_event *bind_event(struct probes *probes, uint32_t id)
{
	struct tep_event *format = id ? tracker_event(probes->tracker, (int)id) : NULL;

	if (format && !map_get(&probes->events, id)) {
		struct probe_event *event = xcalloc(1, sizeof(*event));

		*event = (struct probe_event){probes, field_find(format, "site")};
		map_put(&probes->events, id, event);
		tracker_bind(probes->tracker, (int)id, on_record, event);
	}
	return format;
}

static void free_site(void *item)
{
	struct site *site = item;

	site_description_free(&site->description);
	record_filter_clear(&site->filter);
	free(site->shown.arguments);
	free(site);
}

static void add_site(struct probes *probes, const struct record *note)
{
	struct site *site = xcalloc(1, sizeof(*site));

	if (!site_description_read(&site->description, note) ||
	    map_get(&probes->sites, site->description.id)) {
		free_site(site);
		return;
	}
	struct tep_event *entry = bind_event(probes, site->description.entry_event);
	struct tep_event *leave = bind_event(probes, site->description.return_event);

	site->shown.tracker = probes->tracker;
	site->entry_sp = find_field(entry, "sp");
	site->return_address = find_field(entry, "ra");
	site->return_sp = find_field(leave, "sp");
	for (int i = 0; i < 2; i++) {
		site->goroutine[i] = find_field(i ? leave : entry, "goroutine");
		site->top[i] = find_field(i ? leave : entry, "top");
	}
	site->tail = find_field(leave, "tail");
	record_filter_set(&site->filter, site->description.filter, entry ? entry : leave,
			  &site->description);
	show_role(site, ROLE_ARGUMENT, entry);
	show_role(site, ROLE_LATE_ARGUMENT, leave);
	show_role(site, ROLE_RESULT, leave);
	map_put(&probes->sites, site->description.id, site);
}

/* A call with a syscall open inside it can end only after that. Until then, exits cost nothing. */
static void watch_exits(struct probes *probes)
{
	if (probes->watching_exits)
		return;
	tracker_take_events(probes->tracker, EVENT_EXIT, on_syscall_exit, probes);
	tracker_take_events(probes->tracker, EVENT_CALL, on_syscall_exit, probes);
	probes->watching_exits = true;
}

static void remove_probe(struct probes *probes, uint64_t number, uint64_t time)
{
	size_t cursor = 0;

	for (struct site *site; (site = map_next(&probes->sites, &cursor));)
		site->removed |= site->description.number == number;
	cursor = 0;
	for (struct thread *thread; (thread = map_next(&probes->threads, &cursor));)
		settle(probes, thread, time);
	watch_exits(probes);
}

static void on_note(void *state, const struct record *note)
{
	struct probes *probes = state;
	uint64_t numbers[2];

	if (note->value == PROBE_NOTE_SITE) {
		add_site(probes, note);
	} else if (note->value == PROBE_NOTE_REMOVED &&
		   probe_note_read(note, numbers, 1, NULL, 0)) {
		remove_probe(probes, numbers[0], note->time);
	} else if (note->value == PROBE_NOTE_MISSED && probe_note_read(note, numbers, 2, NULL, 0)) {
		struct site *site = map_get(&probes->sites, numbers[0]);

		if (!site)
			return;
		site->counts.misses += numbers[1];
		tracker_missed(probes->tracker, site->description.name, numbers[1], note->time);
	} else if (note->value == NOTE_END) {
		report_misses(probes, note->time);
	}
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct probes *probes = state;

	if (probes->goroutines.all.count &&
	    (event->change == TASK_EXEC || event->change == TASK_DETACHED ||
	     (event->change == TASK_EXITED && thread->task.tid == thread->task.pid)))
		end_goroutines(probes, thread, event);
	if (event->change == TASK_EXEC && map_get(&probes->threads, thread->task.serial)) {
		for (struct call *call = thread->top; call; call = call->parent)
			if (site_of(call) && !probe_call_in_kernel(call))
				call->args[SLOT_REPLACED] = true;
		settle(probes, thread, event->time);
		watch_exits(probes);
	} else if (event->change >= TASK_SUPERSEDED) {
		map_remove(&probes->threads, thread->task.serial);
		report_misses(probes, event->time);
	}
}

struct probe_counts probe_calls_counts(const struct tracker *tracker, uint32_t number)
{
	const struct probes *probes = tracker_decoder_state(tracker, &probe_calls_decoder);
	struct probe_counts counts = {0};
	size_t cursor = 0;

	for (const struct site *site; (site = map_next(&probes->sites, &cursor));) {
		if (site->description.number == number) {
			counts.hits += site->counts.hits;
			counts.misses += site->counts.misses;
		}
	}
	return counts;
}

static void *create(struct tracker *tracker)
{
	struct probes *probes = xcalloc(1, sizeof(*probes));

	probes->tracker = tracker;
	tracker_take_events(tracker, EVENT_SIGNAL, on_signal, probes);
	return probes;
}

static void destroy(void *state)
{
	struct probes *probes = state;

	goroutines_free(&probes->goroutines);
	map_free(&probes->sites, free_site);
	map_free(&probes->events, free);
	map_free(&probes->threads, NULL);
	free(probes);
}

const struct decoder probe_calls_decoder = {
	.create = create,
	.note = on_note,
	.task = on_task,
	.destroy = destroy,
};

#include "tracker/probes/probe_calls.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "tracker/nesting.h"
#include "tracker/probes/goroutines.h"
#include "tracker/probes/pairing.h"

struct probe_event {
	struct probes *probes;
	struct field site;
};

/* An entry that waits for the exit at the same place, which the kernel serves next. */
struct early_entry {
	struct site *site;
	struct record record;
};

struct probes {
	struct tracker *tracker;
	struct probe_sites sites;
	struct map events;  /* by id */
	struct map threads; /* those that have had a probed call, by serial */
	struct map early;   /* by the thread's serial */
	struct goroutines goroutines;
	struct pairing pairing;
	bool watching_exits;
};

static void report_misses(struct probes *probes, uint64_t time)
{
	size_t cursor = 0;

	for (struct site *site;
	     probes->pairing.has_misses && (site = map_next(&probes->sites.by_id, &cursor));) {
		if (site->unreported_misses)
			tracker_missed(probes->tracker, site->description.name,
				       site->unreported_misses, time);
		site->unreported_misses = 0;
	}
	probes->pairing.has_misses = false;
}

static void free_early(void *item)
{
	free((void *)((struct early_entry *)item)->record.data);
	free(item);
}

static void release_early(struct probes *probes, struct thread *thread)
{
	struct early_entry *early =
		probes->early.count ? map_remove(&probes->early, thread->task.serial) : NULL;

	if (early) {
		pairing_enter(&probes->pairing, thread, early->site, &early->record);
		free_early(early);
	}
}

struct call *probe_calls_held_stack(struct tracker *tracker, const struct thread *thread)
{
	struct probes *probes = tracker_decoder_state(tracker, &probe_calls_decoder);

	return goroutines_stack(&probes->goroutines, thread);
}

static void on_entry(struct probes *probes, struct thread *thread, struct site *site,
		     const struct record *record)
{
	if (!(site->description.flags & SITE_QUIET_ENTRY) &&
	    !record_filter_passes(&site->filter, thread, record))
		return;
	if (site->description.flags & SITE_GOROUTINE) {
		goroutines_enter(&probes->goroutines, thread, site, record);
		return;
	}
	if (!map_get(&probes->threads, thread->task.serial))
		map_put(&probes->threads, thread->task.serial, thread);
	release_early(probes, thread);
	if (!pairing_comes_early(thread, site, record)) {
		pairing_enter(&probes->pairing, thread, site, record);
		return;
	}
	struct early_entry early = {site, *record};

	early.record.data = xmemdup(record->data, record->size);
	map_put(&probes->early, thread->task.serial, xmemdup(&early, sizeof(early)));
}

static void on_exit_place(struct probes *probes, struct thread *thread,
			  const struct exit_users *users, const struct record *record)
{
	if (!(users->items->site->description.flags & SITE_GOROUTINE))
		pairing_exit(&probes->pairing, thread, users, record);
	else
		for (size_t i = 0; i < users->count; i++)
			if (!users->items[i].site->removed)
				goroutines_leave(&probes->goroutines, thread, users->items[i],
						 record);
	release_early(probes, thread);
	report_misses(probes, record->time);
}

/* The return of a site without exits: of a kernel function, or from an older recording. */
static void on_return(struct probes *probes, struct thread *thread, struct site *site,
		      const struct record *record)
{
	struct exit_user user = {site, site->description.flags & SITE_TRAMPOLINE ? EXIT_OWN_RETURN
										 : EXIT_RETURN};

	if (field_number(site->tail, record))
		user.kind = EXIT_UNWOUND;
	on_exit_place(probes, thread, &(struct exit_users){&user, 1}, record);
}

static void on_record(void *context, struct thread *thread, const struct record *record)
{
	struct probes *probes = ((struct probe_event *)context)->probes;
	uint64_t id = field_number(((struct probe_event *)context)->site, record);
	struct site *site = map_get(&probes->sites.by_id, id);
	const struct exit_users *users = site ? NULL : map_get(&probes->sites.exits, id);
	uint16_t event;

	if (!thread || thread->hidden || (site ? site->removed : !users))
		return;
	tracker_close_point(probes->tracker, thread);
	memcpy(&event, record->data, sizeof(event));
	if (!site)
		on_exit_place(probes, thread, users, record);
	else if (event == site->description.entry_event)
		on_entry(probes, thread, site, record);
	else if (event == site->description.return_event)
		on_return(probes, thread, site, record);
}

static void on_syscall_exit(void *context, struct thread *thread, const struct record *record)
{
	if (thread)
		pairing_settle(&((struct probes *)context)->pairing, thread, record->time);
}

static void on_signal(void *context, struct thread *thread, const struct record *record)
{
	(void)context;
	if (thread && record_head(record)->value & SIGNAL_MAY_CHANGE_STACK)
		pairing_see_signal_stack(thread);
}

static void bind_event(struct probes *probes, uint32_t id)
{
	struct tep_event *format = id ? tracker_event(probes->tracker, (int)id) : NULL;

	if (format && !map_get(&probes->events, id)) {
		struct probe_event *event = xcalloc(1, sizeof(*event));

		*event = (struct probe_event){probes, field_find(format, "site")};
		map_put(&probes->events, id, event);
		tracker_bind(probes->tracker, (int)id, on_record, event);
	}
}

static void add_site(struct probes *probes, const struct record *note)
{
	const struct site *site = probe_sites_add(&probes->sites, probes->tracker, note);

	if (site) {
		bind_event(probes, site->description.entry_event);
		bind_event(probes, site->description.return_event);
		bind_event(probes, site->description.after_event);
	}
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

	for (struct site *site; (site = map_next(&probes->sites.by_id, &cursor));)
		site->removed |= site->description.number == number;
	cursor = 0;
	for (struct thread *thread; (thread = map_next(&probes->threads, &cursor));)
		pairing_settle(&probes->pairing, thread, time);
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
		struct site *site = map_get(&probes->sites.by_id, numbers[0]);

		if (!site)
			return;
		site->misses += numbers[1];
		tracker_missed(probes->tracker, site->description.name, numbers[1], note->time);
	} else if (note->value == NOTE_END) {
		report_misses(probes, note->time);
	}
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct probes *probes = state;
	enum call_end end = event->change == TASK_DETACHED ? CALL_DETACHED : CALL_NO_RETURN;

	release_early(probes, thread);
	if (event->change == TASK_EXEC || event->change == TASK_DETACHED ||
	    (event->change == TASK_EXITED && thread->task.tid == thread->task.pid)) {
		goroutines_end(&probes->goroutines, thread, end, event->time);
		parked_end_all(&probes->pairing.parked, thread, end, event->time);
	}
	if (event->change == TASK_EXEC && map_get(&probes->threads, thread->task.serial)) {
		pairing_see_exec(thread);
		pairing_settle(&probes->pairing, thread, event->time);
		watch_exits(probes);
	} else if (event->change >= TASK_SUPERSEDED) {
		map_remove(&probes->threads, thread->task.serial);
		probe_sites_forget_outputs(&probes->sites, thread);
		report_misses(probes, event->time);
	}
}

void probe_calls_take_outputs(struct tracker *tracker, const struct thread *thread,
			      const struct capture_record *head, struct span pieces)
{
	struct probes *probes = tracker_decoder_state(tracker, &probe_calls_decoder);

	probe_sites_keep_outputs(&probes->sites, thread, head, pieces);
}

struct probe_counts probe_calls_counts(const struct tracker *tracker, uint32_t number)
{
	const struct probes *probes = tracker_decoder_state(tracker, &probe_calls_decoder);
	struct probe_counts counts = {0};
	size_t cursor = 0;

	for (const struct site *site; (site = map_next(&probes->sites.by_id, &cursor));) {
		if (site->description.number == number) {
			counts.hits += site->hits;
			counts.misses += site->misses;
		}
	}
	return counts;
}

static void *create(struct tracker *tracker)
{
	struct probes *probes = xcalloc(1, sizeof(*probes));

	probes->tracker = probes->pairing.tracker = tracker;
	tracker_take_events(tracker, EVENT_SIGNAL, on_signal, probes);
	return probes;
}

static void destroy(void *state)
{
	struct probes *probes = state;

	goroutines_free(&probes->goroutines);
	parked_free(&probes->pairing.parked);
	probe_sites_free(&probes->sites);
	map_free(&probes->early, free_early);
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

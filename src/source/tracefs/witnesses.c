#include "source/tracefs/witnesses.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "source/tracefs/capture/copies.h"
#include "wire/witness.h"

/*
 * The events of one tracepoint fire in the order in which the first of each system was turned on.
 * These two never go off, so every witness stays ahead of its record of raw_syscalls.
 */
#define ANCHOR "exit_group"

struct batch {
	struct instance *instance;
	struct note_witness *notes;
	char **names;
	size_t count;
};

/* False if the kernel has no such event. */
static bool enlist(struct batch *batch, const char *name, struct note_witness note)
{
	int id = event_find_id(batch->instance, "syscalls", name);
	size_t named = batch->count;

	if (id < 0)
		return false;
	note.event_id = (uint16_t)id;
	ARRAY_PUSH(batch->notes, batch->count, note);
	ARRAY_PUSH(batch->names, named, xstrdup(name));
	return true;
}

static void enlist_unnamed(void *context, const char *name)
{
	enlist(context, name, (struct note_witness){.nr = -1, .kind = WITNESS_ENTRY});
}

static void enlist_call(struct witnesses *witnesses, struct batch *batch, int16_t nr,
			const struct syscall_set *copied)
{
	const struct syscall *syscall = syscall_by_number(host_arch.native, nr);
	struct call_event event;

	if (!syscall)
		return;
	uint8_t guarded = syscall_set_has(copied, syscall) ? copies_guarded_args(syscall) : 0;

	call_event_name(&event, syscall);
	if (!witnesses->entries.has[nr])
		witnesses->entries.has[nr] =
			enlist(batch, event.entry, (struct note_witness){0, nr, WITNESS_ENTRY, 0});
	if (!witnesses->exits.has[nr] && (guarded || syscall == syscall_by_name(ANCHOR)))
		witnesses->exits.has[nr] = enlist(
			batch, event.exit, (struct note_witness){0, nr, WITNESS_EXIT, guarded});
}

static void post(const struct batch *batch)
{
	if (batch->count)
		notes_post(instance_notes(batch->instance), NOTE_WITNESSES, batch->notes,
			   batch->count * sizeof(*batch->notes));
}

/* The first note makes their records known, and the second says from when none can be missing. */
bool witnesses_add(struct witnesses *witnesses, const struct number_set *numbers,
		   const struct syscall_set *copied, struct error *error)
{
	struct batch batch = {.instance = witnesses->instance};
	bool ok = true;

	if (!witnesses->has_begun)
		call_events_without_rows(enlist_unnamed, &batch);
	witnesses->has_begun = true;
	for (int16_t nr = 0; nr < SYSCALL_NUMBERS_MAX; nr++)
		if (numbers->has[nr])
			enlist_call(witnesses, &batch, nr, copied);
	post(&batch);
	for (size_t i = 0; i < batch.count; i++) {
		ok = ok && event_enable_quietly(batch.instance, "syscalls", batch.names[i], error);
		free(batch.names[i]);
	}
	post(&batch);
	free(batch.names);
	free(batch.notes);
	return ok;
}

bool witnesses_keep_only(struct witnesses *witnesses, const struct number_set *numbers,
			 struct error *error)
{
	struct instance *instance = witnesses->instance;

	for (int nr = 0; nr < SYSCALL_NUMBERS_MAX; nr++) {
		const struct syscall *syscall = syscall_by_number(host_arch.native, nr);
		struct call_event event;

		if (numbers->has[nr] || !witnesses->entries.has[nr] ||
		    syscall == syscall_by_name(ANCHOR))
			continue;
		call_event_name(&event, syscall);
		if (!event_disable(instance, "syscalls", event.entry, error) ||
		    (witnesses->exits.has[nr] &&
		     !event_disable(instance, "syscalls", event.exit, error)))
			return false;
		witnesses->entries.has[nr] = witnesses->exits.has[nr] = false;
	}
	return true;
}

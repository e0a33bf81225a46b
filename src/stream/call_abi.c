#include "stream/call_abi.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "wire/witness.h"

/* The longest that a thread is taken to lose its CPU between a witness and the record after it. */
#define PREEMPTED_MAX_NS NS_PER_SEC
/* All lines are held up meanwhile. */
#define EXIT_WAIT_NS (250 * NS_PER_MS)
/* No string lies below this. */
#define LOWEST_ADDRESS 4096

struct witness {
	struct note_witness noted; /* all zeros if only its format has come */
	bool is_wanted;
};

static struct witness *witness_for(struct call_abi *self, uint16_t event_id)
{
	struct witness *witness = map_get(&self->witnesses, event_id);

	if (!witness)
		map_put(&self->witnesses, event_id, witness = xcalloc(1, sizeof(*witness)));
	return witness;
}

static void learn(struct call_abi *self, const struct record *note)
{
	struct note_witness item;

	self->changed_at = note->time;
	for (size_t at = 0; at + sizeof(item) <= note->size; at += sizeof(item)) {
		memcpy(&item, note->data + at, sizeof(item));
		witness_for(self, item.event_id)->noted = item;
		if (item.nr < 0 || item.nr >= SYSCALL_NUMBERS_MAX)
			continue;
		self->calls[item.nr].is_witnessed = true;
		self->calls[item.nr].guarded_args |= item.guarded_args;
	}
}

static void want(void *context, struct tep_event *event)
{
	witness_for(context, (uint16_t)event->id)->is_wanted = true;
}

void call_abi_see_note(struct call_abi *self, const struct record *note)
{
	if (note->value == NOTE_WITNESSES)
		learn(self, note);
	else if (note->value == NOTE_FORMAT &&
		 !strncmp((const char *)note->data, "syscalls", note->size))
		format_visit(record_from(note, 0), want, self);
}

bool call_abi_take(const struct call_abi *self, struct assembly *assembly,
		   const struct record *record)
{
	const struct witness *witness =
		self->changed_at ? map_get(&self->witnesses, record_format(record)) : NULL;

	if (witness && witness->noted.kind == WITNESS_ENTRY)
		assembly_see_witness(assembly, record_thread(record), witness->noted.nr);
	return witness && !witness->is_wanted;
}

/* The thread's first record that tells of the call's exit. */
struct exit_search {
	const struct call_abi *self;
	const struct raw_entry *entry;
	bool is_found;
	bool is_witness;
	bool met_gap;
	uint64_t time;
	int32_t nr;
	int64_t result;
};

static bool seek_exit(void *context, const struct record *record)
{
	struct exit_search *search = context;
	const struct raw_entry *entry = search->entry;

	search->met_gap |= record->kind == RECORD_LOST;
	if (search->met_gap || (search->is_found && record->time >= search->time))
		return false;
	if (record_thread(record) != entry->at.kernel_tid)
		return true;
	const struct witness *witness = map_get(&search->self->witnesses, record_format(record));

	if (witness ? witness->noted.kind != WITNESS_EXIT
		    : record_format(record) != entry->exit_event)
		return true;
	search->is_found = true;
	search->is_witness = witness;
	search->time = record->time;
	search->nr = (int32_t)field_number(entry->exit_nr, record);
	search->result = (int64_t)field_number(entry->exit_result, record);
	return false;
}

static bool has_string(const struct raw_entry *entry, unsigned guarded_args)
{
	for (unsigned i = 0; guarded_args >> i; i++)
		if (guarded_args >> i & 1 && entry->args[i] >= LOWEST_ADDRESS)
			return true;
	return false;
}

/*
 * Two kinds of 64-bit call lack a witness too. One that the kernel does not have fails at once with
 * ENOSYS. One whose entry was held back for a string has a witness of its exit.
 */
static enum abi_verdict judge_by_exit(const struct call_abi *self, const struct raw_entry *entry)
{
	struct exit_search exit = {self, .entry = entry};
	bool exists = self->calls[entry->nr].is_witnessed;

	if (exists && !has_string(entry, self->calls[entry->nr].guarded_args))
		return CALL_IS_COMPAT;
	merge_look_ahead(entry->merge, seek_exit, &exit);
	if (exit.met_gap)
		return CALL_IS_NATIVE;
	if (!exit.is_found && merge_put_back(entry->merge, entry->at.time + EXIT_WAIT_NS))
		return CALL_IS_PUT_BACK;
	/* The trace may have ended inside the call. A bare number is then never wrong. */
	if (!exists && !exit.is_found)
		return syscall_by_number(host_arch.native, entry->nr) ? CALL_IS_COMPAT
								      : CALL_IS_NATIVE;
	if (!exists)
		return exit.result == -ENOSYS ? CALL_IS_NATIVE : CALL_IS_COMPAT;
	/* An exec of a 32-bit program ends under another number, and with no witness. */
	return !exit.is_found || exit.is_witness || exit.nr != entry->nr ? CALL_IS_NATIVE
									 : CALL_IS_COMPAT;
}

enum abi_verdict call_abi_judge(const struct call_abi *self, struct assembly *assembly,
				const struct raw_entry *entry)
{
	struct witness_gap gap;

	if (!syscall_by_number(host_arch.compat, entry->nr) ||
	    !assembly_lacks_witness(assembly, entry->at.kernel_tid,
				    self->calls[entry->nr].is_witnessed ? entry->nr : -1, &gap))
		return CALL_IS_NATIVE;
	/* A call that began just as recording did may have only the second of its records. */
	uint64_t whole_from = MAX(gap.recorded_from, self->changed_at);

	if (gap.last_record <= whole_from && entry->at.time <= whole_from + PREEMPTED_MAX_NS)
		return CALL_IS_NATIVE;
	return judge_by_exit(self, entry);
}

void call_abi_free(struct call_abi *self)
{
	map_free(&self->witnesses, free);
}

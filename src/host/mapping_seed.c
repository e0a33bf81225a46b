#include "host/mapping_seed.h"

#include "base/alloc.h"
#include "wire/probe_notes.h"

struct recipient {
	const struct notes *notes;
	pid_t pid;
};

void mapping_post(const struct notes *notes, pid_t pid, const struct maps_entry *entry,
		  uint64_t time)
{
	const uint64_t numbers[] = {(uint32_t)pid, entry->start, entry->end,
				    entry->inode ? entry->offset : 0, entry->inode};

	probe_note_post(notes, PROBE_NOTE_MAPPING, time, numbers, COUNT_OF(numbers), &entry->path,
			1);
}

static bool post_present(void *context, const struct maps_entry *entry)
{
	const struct recipient *recipient = context;

	mapping_post(recipient->notes, recipient->pid, entry, 0);
	return false;
}

void mapping_seed(const struct notes *notes, pid_t pid)
{
	maps_find(pid, post_present, &(struct recipient){notes, pid});
}

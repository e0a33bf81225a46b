#include "source/tracefs/own_moves.h"

#include "source/tracefs/call_event.h"
#include "wire/field.h"

void own_moves_watch(struct own_moves *moves, struct instance *instance,
		     const struct syscall_set *calls)
{
	size_t count = 0;

	if (moves->count)
		return;
	for (size_t i = 0; i < syscall_count() && count < OWN_MOVES_MAX; i++) {
		struct call_event event;
		struct error ignored;

		if (syscall_set_has(calls, syscall_at(i)) &&
		    call_event_find(&event, instance, syscall_at(i)) &&
		    event_enable(instance, "syscalls", event.entry, &ignored))
			moves->events[count++] =
				(uint16_t)event_find_id(instance, "syscalls", event.entry);
	}
	moves->count = count;
}

void own_moves_see(struct own_moves *moves, const struct record *record)
{
	for (size_t i = moves->count; i--;)
		if (moves->events[i] == record_format(record) && record->time > moves->latest)
			moves->latest = record->time;
}

#include "stream/spares.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "wire/probe_notes.h"

static void add_event(void *context, struct tep_event *event)
{
	struct spares *spares = context;
	struct field spare = field_find(event, SPARE_FIELD);

	if (field_find(event, "site").size && !map_get(&spares->events, (uint64_t)event->id))
		map_put(&spares->events, (uint64_t)event->id, xmemdup(&spare, sizeof(spare)));
}

void spares_see_note(struct spares *spares, const struct record *note)
{
	static const char field[] = " " SPARE_FIELD ";";

	if (note->value == NOTE_FORMAT && memmem(note->data, note->size, field, strlen(field)))
		format_visit(record_from(note, 0), add_event, spares);
}

/* No other probe fires on a CPU between the two. */
bool spares_is_needless(struct spares *spares, const struct record *record)
{
	struct field *spare =
		spares->events.count ? map_get(&spares->events, record_format(record)) : NULL;

	if (!spare)
		return false;
	if (field_number(*spare, record))
		return map_remove(&spares->whole_hits, record->cpu) == spare;
	map_put(&spares->whole_hits, record->cpu, spare);
	return false;
}

void spares_free(struct spares *spares)
{
	map_free(&spares->events, free);
	map_free(&spares->whole_hits, NULL);
}

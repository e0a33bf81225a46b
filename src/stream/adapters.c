#include "stream/adapters.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "stream/bpf_adapter.h"
#include "stream/spares.h"
#include "stream/tracefs_adapter.h"

/* BPF tells of a thread's end just before tracefs writes its record of the same tracepoint. */
#define END_RECORD_DELAY_NS (10 * NS_PER_MS)

struct adapters {
	struct assembly assembly;
	struct tracefs_adapter tracefs;
	struct bpf_adapter bpf;
	struct spares spares;
	bool losses_are_noted;
};

struct adapters *adapters_create(struct record_sink out)
{
	struct adapters *adapters = xcalloc(1, sizeof(*adapters));

	adapters->assembly.out = adapters->bpf.out = out;
	adapters->assembly.start.abi = host_arch.native;
	adapters->tracefs.assembly = &adapters->assembly;
	return adapters;
}

static void pass(const struct adapters *adapters, const struct record *record)
{
	adapters->assembly.out.record(adapters->assembly.out.context, record);
}

static void take_note(struct adapters *adapters, const struct record *note)
{
	assembly_see_note(&adapters->assembly, note);
	tracefs_adapter_see_note(&adapters->tracefs, note);
	spares_see_note(&adapters->spares, note);
	if (note->value != NOTE_WITNESSES)
		pass(adapters, note);
}

/* A reader notes where each gap began. Without one, only the mark on a page tells of it. */
static void take_marked_loss(struct adapters *adapters, const struct record *mark)
{
	struct note_lost lost = {mark->value ? mark->value : LOST_UNCOUNTED, mark->time, mark->cpu,
				 0};

	if (!adapters->losses_are_noted)
		take_note(adapters, &(struct record){mark->time, (const uint8_t *)&lost, NOTE_LOST,
						     sizeof(lost), .kind = RECORD_NOTE});
}

static void take_from_bpf(struct adapters *adapters, const struct record *record)
{
	const struct capture_record *head = record_head(record);

	if (!is_event_kind(head->kind)) {
		if (!assembly_keep(&adapters->assembly, record))
			pass(adapters, record);
		return;
	}
	if (head->kind == EVENT_END && tracefs_adapter_shows_ends(&adapters->tracefs)) {
		bpf_adapter_defer(&adapters->bpf, record, record->time + END_RECORD_DELAY_NS);
		return;
	}
	if (head->kind > EVENT_CALL)
		assembly_see_bpf_event(&adapters->assembly, head);
	bpf_adapter_take(&adapters->bpf, record, record->value);
}

static void take_from_tracefs(struct adapters *adapters, const struct record *record)
{
	if (spares_is_needless(&adapters->spares, record))
		return;
	bool ends = adapters->bpf.deferred && tracefs_adapter_shows_end(&adapters->tracefs, record);

	tracefs_adapter_take(&adapters->tracefs, record);
	if (ends)
		bpf_adapter_release(&adapters->bpf, record_thread(record));
}

static void take(void *context, const struct record *record)
{
	struct adapters *adapters = context;
	struct note_lost lost;

	if (adapters->bpf.deferred)
		bpf_adapter_catch_up(&adapters->bpf, record->time);
	if (record->kind == RECORD_CAPTURE) {
		take_from_bpf(adapters, record);
	} else if (record->kind == RECORD_TRACEFS) {
		take_from_tracefs(adapters, record);
	} else if (record->kind == RECORD_NOTE) {
		adapters->losses_are_noted |= note_read(record, NOTE_LOST, &lost, sizeof(lost)) &&
					      lost.count != LOST_UNCOUNTED;
		take_note(adapters, record);
	} else {
		take_marked_loss(adapters, record);
	}
}

static void advance(void *context, uint64_t time)
{
	struct adapters *adapters = context;

	bpf_adapter_catch_up(&adapters->bpf, time);
	adapters->assembly.out.advance(adapters->assembly.out.context, time);
}

struct record_sink adapters_input(struct adapters *adapters)
{
	return (struct record_sink){take, advance, adapters};
}

void adapters_set_merge(struct adapters *adapters, struct merge *merge)
{
	adapters->tracefs.merge = merge;
}

struct assembly *adapters_assembly(struct adapters *adapters)
{
	return &adapters->assembly;
}

void adapters_finish(struct adapters *adapters)
{
	bpf_adapter_catch_up(&adapters->bpf, UINT64_MAX);
}

void adapters_destroy(struct adapters *adapters)
{
	if (!adapters)
		return;
	bpf_adapter_free(&adapters->bpf);
	tracefs_adapter_free(&adapters->tracefs);
	spares_free(&adapters->spares);
	assembly_free(&adapters->assembly);
	free(adapters);
}

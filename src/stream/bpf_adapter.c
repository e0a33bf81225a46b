#include "stream/bpf_adapter.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "model/memory.h"

struct deferred_event {
	struct deferred_event *next;
	uint64_t until;
	struct text bytes;
};

static const struct capture_record *head_in(const struct text *bytes)
{
	return (const struct capture_record *)(const void *)bytes->data;
}

static void give(const struct bpf_adapter *adapter, const struct text *bytes)
{
	struct record record = record_of_event(head_in(bytes), bytes->len);

	adapter->out.record(adapter->out.context, &record);
}

/* Returns the room for it, which is empty. Each CPU has at most one call that waits here. */
static struct text *defer(struct bpf_adapter *adapter, uint64_t until)
{
	struct deferred_event *event = adapter->spare ? adapter->spare : xcalloc(1, sizeof(*event));
	struct deferred_event **link = &adapter->deferred;

	adapter->spare = event->next;
	while (*link && (*link)->until <= until)
		link = &(*link)->next;
	event->next = *link;
	event->until = until;
	event->bytes.len = 0;
	*link = event;
	return &event->bytes;
}

void bpf_adapter_defer(struct bpf_adapter *adapter, const struct record *event, uint64_t until)
{
	text_add(defer(adapter, until), event->data, event->size);
}

static void give_deferred(struct bpf_adapter *adapter, struct deferred_event **link)
{
	struct deferred_event *event = *link;

	*link = event->next;
	give(adapter, &event->bytes);
	event->next = adapter->spare;
	adapter->spare = event;
}

void bpf_adapter_catch_up(struct bpf_adapter *adapter, uint64_t time)
{
	while (adapter->deferred && adapter->deferred->until <= time)
		give_deferred(adapter, &adapter->deferred);
}

void bpf_adapter_release(struct bpf_adapter *adapter, int32_t kernel_tid)
{
	for (struct deferred_event **link = &adapter->deferred; *link;)
		if (head_in(&(*link)->bytes)->kernel_tid == kernel_tid)
			give_deferred(adapter, link);
		else
			link = &(*link)->next;
}

static void split(struct bpf_adapter *adapter, const struct record *call)
{
	const struct capture_record *head = record_head(call);
	const struct call_result *end = event_call_result(head);
	size_t entry_size = (uint16_t)head->number;
	struct span outputs = record_from(call, entry_size + sizeof(*end));
	struct event_exit exit = {*head, end->result, head->time};
	struct text *bytes = defer(adapter, end->time);
	struct capture_record *entry = memcpy(text_reserve(bytes, entry_size), head, entry_size);

	entry->kind = EVENT_ENTRY;
	entry->number = 0;
	bytes->len = entry_size;
	give(adapter, bytes);
	exit.head.kind = EVENT_EXIT;
	exit.head.number = 0;
	exit.head.time = end->time;
	bytes->len = 0;
	text_add(bytes, &exit, sizeof(exit));
	text_add(bytes, outputs.data, outputs.size);
}

static void take_whole(struct bpf_adapter *adapter, const struct capture_record *head, size_t size,
		       uint64_t next)
{
	struct record event = record_of_event(head, size);

	if (!event_is_whole(head, size))
		return;
	if (adapter->deferred && adapter->deferred->until < next)
		next = adapter->deferred->until;
	if (head->kind == EVENT_CALL && event_call_result(head)->time >= next)
		split(adapter, &event);
	else
		adapter->out.record(adapter->out.context, &event);
}

static void free_text(void *text)
{
	if (text)
		text_free(text);
	free(text);
}

/* The parts of one event have the same time. One whose rest was lost has been counted as lost. */
static void take_part(struct bpf_adapter *adapter, const struct record *part, uint64_t next)
{
	const struct capture_record *head = record_head(part);
	struct text *joined = map_remove(&adapter->unfinished, (uint32_t)head->kernel_tid);
	bool continues = head->flags & CAPTURED_CONTINUES;
	struct span bytes = record_from(part, continues ? sizeof(*head) : 0);

	if (!continues ||
	    (joined && (head_in(joined)->time != head->time || joined->len > MEMORY_BYTES_MAX))) {
		free_text(joined);
		joined = continues ? NULL : xcalloc(1, sizeof(*joined));
	}
	if (!joined)
		return;
	text_add(joined, bytes.data, bytes.size);
	if (head->flags & CAPTURED_UNFINISHED) {
		map_put(&adapter->unfinished, (uint32_t)head->kernel_tid, joined);
		return;
	}
	((struct capture_record *)(void *)joined->data)->flags &= ~CAPTURED_UNFINISHED;
	take_whole(adapter, head_in(joined), joined->len, next);
	free_text(joined);
}

void bpf_adapter_take(struct bpf_adapter *adapter, const struct record *record, uint64_t next)
{
	if (record_head(record)->flags & (CAPTURED_CONTINUES | CAPTURED_UNFINISHED))
		take_part(adapter, record, next);
	else
		take_whole(adapter, record_head(record), record->size, next);
}

static void free_events(struct deferred_event *event)
{
	for (struct deferred_event *next; event; event = next) {
		next = event->next;
		text_free(&event->bytes);
		free(event);
	}
}

void bpf_adapter_free(struct bpf_adapter *adapter)
{
	map_free(&adapter->unfinished, free_text);
	free_events(adapter->deferred);
	free_events(adapter->spare);
}

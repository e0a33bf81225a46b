#include "tracker/decoder.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "tracker/tracker_state.h"

const struct tracker_options *tracker_options(const struct tracker *tracker)
{
	return &tracker->options;
}

const struct note_start *tracker_start(const struct tracker *tracker)
{
	return &tracker->start;
}

const struct stream_position *tracker_position(const struct tracker *tracker)
{
	return &tracker->position;
}

void *tracker_decoder_state(const struct tracker *tracker, const struct decoder *decoder)
{
	for (size_t i = 0; tracker->options.decoders[i]; i++)
		if (tracker->options.decoders[i] == decoder)
			return tracker->states[i];
	return NULL;
}

struct tep_event *tracker_event(const struct tracker *tracker, int id)
{
	return tep_find_event(tracker->formats, id);
}

void *tracker_own(struct tracker *tracker, void *allocation)
{
	ARRAY_PUSH(tracker->owned, tracker->owned_count, allocation);
	return allocation;
}

static void append(struct tracker *tracker, struct binding **link, struct binding binding)
{
	while (*link)
		link = &(*link)->next;
	*link = tracker_own(tracker, xmemdup(&binding, sizeof(binding)));
}

void tracker_bind(struct tracker *tracker, int id, record_handler *handler, void *context)
{
	if (id >= 0 && id < EVENT_IDS)
		append(tracker, &tracker->bindings[id], (struct binding){handler, context, NULL});
}

void tracker_take_events(struct tracker *tracker, enum event_kind kind, record_handler *handler,
			 void *context)
{
	append(tracker, &tracker->takers[kind - EVENT_ENTRY],
	       (struct binding){handler, context, NULL});
}

size_t tracker_reserve_room(struct tracker *tracker, size_t size)
{
	size_t room = roundup(tracker->thread_size, _Alignof(max_align_t));

	tracker->thread_size = room + size;
	return room;
}

void tracker_task_event(struct tracker *tracker, struct thread *thread, struct task_event event)
{
	event.task = &thread->task;
	EACH_DECODER(tracker, task, thread, &event);
	SINK_CALL(tracker->options.sink, task, &event);
}

void tracker_missed(struct tracker *tracker, const char *probe, uint64_t count, uint64_t time)
{
	struct lost_event event = {.time = time, .count = count, .probe = probe};

	SINK_CALL(tracker->options.sink, lost, &event);
}

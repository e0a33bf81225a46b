#include "tracker/processes/containers.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "base/map.h"
#include "tracker/saver.h"
#include "tracker/threads.h"

struct container_names {
	struct tracker *tracker;
	struct map names;   /* by their hashes, so that one container has one pointer */
	struct map awaited; /* of threads that the stream has yet to show, by the kernel's id */
};

static const char *kept(struct container_names *self, const char *name, size_t size)
{
	uint64_t key = hash_more(HASH_START, name, size);

	if (size && !map_get(&self->names, key))
		map_put(&self->names, key, xmemdup(name, size));
	return size ? map_get(&self->names, key) : NULL;
}

static void post(const struct notes *notes, const struct thread *thread)
{
	struct text note = {0};

	text_add(&note, &thread->kernel_tid, sizeof(thread->kernel_tid));
	text_put(&note, thread->task.container ?: "");
	notes_post(notes, NOTE_CONTAINER, note.data, note.len);
	text_free(&note);
}

static void on_note(void *state, const struct record *note)
{
	struct container_names *self = state;
	int32_t kernel_tid;

	if (!note_read(note, NOTE_CONTAINER, &kernel_tid, sizeof(kernel_tid)))
		return;
	struct thread *thread = threads_find(self->tracker, kernel_tid);
	const char *name = kept(self, (const char *)note->data + sizeof(kernel_tid),
				note->size - sizeof(kernel_tid));

	if (thread)
		thread->task.container = name;
	else if (name)
		map_put(&self->awaited, (uint32_t)kernel_tid, (void *)name);
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct container_names *self = state;
	const struct tracker_options *options = tracker_options(self->tracker);
	const char *before = thread->task.container;

	if (event->change != TASK_FOUND && event->change != TASK_EXEC)
		return;
	thread->task.container = map_remove(&self->awaited, (uint32_t)thread->kernel_tid) ?: before;
	char *name = options->names_containers && options->oracle
			     ? options->oracle->container(options->oracle->context, &thread->task)
			     : NULL;

	if (!name)
		return;
	thread->task.container = kept(self, name, strlen(name));
	if (thread->task.container != before)
		post(options->annotations, thread);
	free(name);
}

static void save(void *state, struct saver *saver)
{
	const struct container_names *self = state;
	size_t cursor = 0;

	for (const struct thread *thread; (thread = threads_next(self->tracker, &cursor));)
		if (thread->task.container)
			post(&saver->notes, thread);
}

static void *create(struct tracker *tracker)
{
	return xmemdup(&(struct container_names){.tracker = tracker},
		       sizeof(struct container_names));
}

static void destroy(void *state)
{
	struct container_names *self = state;

	map_free(&self->names, free);
	map_free(&self->awaited, NULL);
	free(self);
}

const struct decoder containers_decoder = {
	.create = create,
	.note = on_note,
	.task = on_task,
	.save = save,
	.destroy = destroy,
};

#include "recording/upgrade/old_threads.h"

#include <stdlib.h>

#include "base/alloc.h"

struct old_thread *old_thread(struct old_stream *stream, int32_t kernel_tid)
{
	struct old_thread *thread = map_get(&stream->threads, (uint32_t)kernel_tid);

	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->kernel_tid = kernel_tid;
		map_put(&stream->threads, (uint32_t)kernel_tid, thread);
	}
	return thread;
}

static void free_thread(void *thread)
{
	if (thread)
		text_free(&((struct old_thread *)thread)->sifted);
	free(thread);
}

void old_thread_forget(struct old_stream *stream, int32_t kernel_tid)
{
	free_thread(map_remove(&stream->threads, (uint32_t)kernel_tid));
}

void old_threads_free(struct old_stream *stream)
{
	map_free(&stream->threads, free_thread);
}

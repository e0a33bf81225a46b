#include "source/source.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"

bool sources_keep(struct sources *sources, struct source *source)
{
	if (source)
		ARRAY_PUSH(sources->items, sources->count, source);
	return source;
}

void sources_keep_first(struct sources *sources, struct source *source)
{
	sources_keep(sources, source);
	memmove(sources->items + 1, sources->items, (sources->count - 1) * sizeof(*sources->items));
	sources->items[0] = source;
}

bool sources_add(const struct sources *sources, const struct source_threads *threads,
		 struct error *error)
{
	for (size_t i = 0; i < sources->count; i++) {
		struct source *source = sources->items[i];

		if (source->ops->add && !source->ops->add(source, threads, error))
			return false;
	}
	return true;
}

bool sources_remove(const struct sources *sources, const struct source_threads *threads,
		    struct error *error)
{
	for (size_t i = sources->count; i--;) {
		struct source *source = sources->items[i];

		if (source->ops->remove && !source->ops->remove(source, threads, error))
			return false;
	}
	return true;
}

uint64_t sources_changed_at(const struct sources *sources)
{
	uint64_t latest = 0;

	for (size_t i = 0; i < sources->count; i++)
		latest = MAX(latest, sources->items[i]->changed_at);
	return latest;
}

void sources_destroy(struct sources *sources)
{
	for (size_t i = sources->count; i--;)
		sources->items[i]->ops->destroy(sources->items[i]);
	free(sources->items);
	*sources = (struct sources){0};
}

void source_threads_add_id(struct source_threads *threads, int32_t kernel_tid)
{
	ARRAY_PUSH(threads->items, threads->count,
		   (struct source_thread){.kernel_tid = kernel_tid, .origin = ORIGIN_ID_ONLY});
}

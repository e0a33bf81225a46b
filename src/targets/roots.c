/* The processes that were launched or attached, and telling the sources of threads. */
#include "targets/targets.h"

bool targets_has_root(const struct targets *targets, pid_t pid)
{
	return ids_contain(&targets->roots, pid);
}

bool targets_drop_root(struct targets *targets, pid_t pid)
{
	struct ids *roots = &targets->roots;
	size_t kept = 0;

	for (size_t i = 0; i < roots->count; i++)
		if (roots->items[i] != pid)
			roots->items[kept++] = roots->items[i];
	bool dropped = kept < roots->count;

	roots->count = kept;
	return dropped;
}

bool targets_add_threads(const struct targets *targets, const struct source_threads *threads,
			 struct error *error)
{
	return targets->run.config->target.all || sources_add(targets->run.sources, threads, error);
}

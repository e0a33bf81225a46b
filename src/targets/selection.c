#include "targets/selection.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/carriers.h"
#include "host/process_search.h"

bool selection_add_name(struct selection *selection, const char *glob, struct error *error)
{
	struct name_selector selector;

	if (strchr(glob, '/'))
		return fail(error, "'%s' is a path; give only the program's name", glob);
	if (selection->names.count == NAME_SELECTORS_MAX)
		return fail(error, "at most %d names can be traced; a glob can stand for several",
			    NAME_SELECTORS_MAX);
	if (!name_selector_compile(&selector, glob, error))
		return false;
	ARRAY_PUSH(selection->names.items, selection->names.count, xstrdup(glob));
	return true;
}

bool selection_add_cgroup(struct selection *selection, const char *word, struct error *error)
{
	size_t before = selection->cgroups.count;

	return cgroups_resolve(&selection->cgroups, word, error) &&
	       cgroups_keep_within_limit(&selection->cgroups, before, error);
}

bool selection_is_open(const struct selection *selection)
{
	return selection->names.count || selection->cgroups.count ||
	       selection->containers.words.count;
}

void selection_find_ours(struct selection *selection)
{
	struct ids *ours = &selection->ours;

	if (ours->count)
		return;
	carriers_find(ours, selection->outputs, selection->output_count);
	ARRAY_PUSH(ours->items, ours->count, getpid());
	if (selection->janitor)
		ARRAY_PUSH(ours->items, ours->count, selection->janitor);
}

/* Appends those of found that are not ours, and frees it. */
static void keep_others(struct selection *selection, struct ids found, struct ids *processes)
{
	if (found.count)
		selection_find_ours(selection);
	for (size_t i = 0; i < found.count; i++)
		if (!ids_contain(&selection->ours, found.items[i]))
			ARRAY_PUSH(processes->items, processes->count, found.items[i]);
	free(found.items);
}

void selection_find_trees(struct selection *selection, struct ids *processes)
{
	struct ids found = {0};

	processes_below(&selection->trees, &found);
	keep_others(selection, found, processes);
}

void selection_find_matches(struct selection *selection, struct ids *processes)
{
	struct ids found = {0};

	for (size_t i = 0; i < selection->names.count; i++)
		processes_named(selection->names.items[i], &found);
	for (size_t i = 0; i < selection->cgroups.count; i++)
		cgroups_list(&selection->cgroups.items[i], &found);
	keep_others(selection, found, processes);
}

void selection_await(struct selection *selection, struct call_source *source)
{
	struct name_selector name;

	while (selection->told_names < selection->names.count)
		if (name_selector_compile(&name, selection->names.items[selection->told_names++],
					  &(struct error){0}))
			source->ops->want_name(source, &name);
	while (selection->told_cgroups < selection->cgroups.count)
		source->ops->want_cgroup(
			source, &selection->cgroups.items[selection->told_cgroups++].selector);
}

void selection_free(struct selection *selection)
{
	for (size_t i = 0; i < selection->names.count; i++)
		free(selection->names.items[i]);
	free(selection->names.items);
	free(selection->trees.items);
	free(selection->ours.items);
	chosen_containers_free(&selection->containers);
	cgroups_free(&selection->cgroups);
}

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
	struct cgroup_places *places = &selection->cgroups;
	size_t before = places->count;

	if (!cgroups_resolve(places, word, error))
		return false;
	if (places->count <= CGROUP_SELECTORS_MAX)
		return true;
	while (places->count > before)
		free(places->items[--places->count].path);
	return fail(error, "at most %d cgroups can be traced; give one that holds them",
		    CGROUP_SELECTORS_MAX);
}

bool selection_is_open(const struct selection *selection)
{
	return selection->names.count || selection->cgroups.count;
}

void selection_find_ours(struct selection *selection)
{
	struct ids *ours = &selection->ours;

	if (ours->count)
		return;
	carriers_find(ours, selection->outputs, selection->output_count);
	ARRAY_PUSH(ours->items, ours->count, getpid());
	ARRAY_PUSH(ours->items, ours->count, selection->janitor);
}

void selection_find(struct selection *selection, struct ids *processes)
{
	struct ids found = {0};

	processes_below(&selection->trees, &found);
	for (size_t i = 0; i < selection->names.count; i++)
		processes_named(selection->names.items[i], &found);
	for (size_t i = 0; i < selection->cgroups.count; i++)
		cgroups_list(&selection->cgroups.items[i], &found);
	if (found.count)
		selection_find_ours(selection);
	for (size_t i = 0; i < found.count; i++)
		if (!ids_contain(&selection->ours, found.items[i]))
			ARRAY_PUSH(processes->items, processes->count, found.items[i]);
	free(found.items);
}

bool selection_await(struct selection *selection, struct source *arrivals, struct error *error)
{
	struct name_selector name;

	if (selection->polls)
		return true;
	if (!selection->kernel)
		selection->kernel = arrivals_start(arrivals, error);
	selection->polls = !selection->kernel;
	if (selection->polls)
		return false;
	while (selection->told_names < selection->names.count)
		if (name_selector_compile(&name, selection->names.items[selection->told_names++],
					  error))
			selection->kernel->want_name(arrivals, &name);
	while (selection->told_cgroups < selection->cgroups.count)
		selection->kernel->want_cgroup(
			arrivals, &selection->cgroups.items[selection->told_cgroups++].selector);
	return true;
}

void selection_free(struct selection *selection)
{
	for (size_t i = 0; i < selection->names.count; i++)
		free(selection->names.items[i]);
	free(selection->names.items);
	free(selection->trees.items);
	free(selection->ours.items);
	cgroups_free(&selection->cgroups);
}

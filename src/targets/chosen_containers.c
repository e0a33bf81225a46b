#include "targets/chosen_containers.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "base/nearest.h"

static uint64_t key_of(const char *id)
{
	return hash_more(HASH_START, id, CONTAINER_ID_SIZE);
}

static void ask(struct chosen_containers *chosen)
{
	containers_free(&chosen->known);
	map_free(&chosen->asked_about, NULL);
	containers_find_running(&chosen->known);
	for (size_t i = 0; i < chosen->known.count; i++)
		map_put(&chosen->asked_about, key_of(chosen->known.items[i].id), chosen);
	containers_ask_runtimes(&chosen->known);
}

static bool is_named(const struct container *container, const char *word)
{
	return container->name && !strcmp(container->name, word);
}

static void add_cgroups(struct cgroup_places *places, const struct container *container)
{
	if (container->cgroup) {
		cgroups_add_anywhere(places, container->cgroup);
		return;
	}
	for (const char *const *prefix = container->prefixes; *prefix; prefix++) {
		for (int is_scope = 0; is_scope <= !!**prefix; is_scope++) {
			char *name = xasprintf("%s%s%s", *prefix, container->id,
					       is_scope ? ".scope" : "");

			cgroups_add_anywhere(places, name);
			free(name);
		}
	}
}

static bool take(struct chosen_containers *chosen, const struct container *container,
		 struct cgroup_places *places, struct error *error)
{
	struct container copy = {.name = container->name ? xstrdup(container->name) : NULL};
	size_t before = places->count;

	memcpy(copy.id, container->id, sizeof(copy.id));
	ARRAY_PUSH(chosen->taken.items, chosen->taken.count, copy);
	add_cgroups(places, container);
	return (places->count > before || fail(error, "no cgroup file system is mounted")) &&
	       cgroups_keep_within_limit(places, before, error);
}

static bool is_new(const struct chosen_containers *chosen, const struct container *container)
{
	return !containers_with_id(&chosen->taken, container->id);
}

static bool wait_for_name(struct chosen_containers *chosen, const char *word, struct voice voice,
			  struct error *error)
{
	struct nearest nearest;

	if (!chosen->known.has_runtime)
		return fail(error,
			    "no running container has the id '%s', and no docker, podman or crictl "
			    "answers for the names",
			    word);
	nearest_init(&nearest, word);
	for (size_t i = 0; i < chosen->known.count; i++)
		if (chosen->known.items[i].name)
			nearest_offer(&nearest, chosen->known.items[i].name);
	voice_say(voice, "there is no container '%s' yet%s", word, nearest_hint(&nearest));
	return true;
}

/* As for the runtimes, a name goes before the start of an id. Several pods may have one name. */
bool chosen_containers_add(struct chosen_containers *chosen, const char *word,
			   struct cgroup_places *places, struct voice voice, struct error *error)
{
	const struct container *by_id = NULL;
	size_t named = 0, ids = 0;

	ask(chosen);
	for (const struct container *container = chosen->known.items;
	     container < chosen->known.items + chosen->known.count; container++) {
		named += is_named(container, word);
		if (is_named(container, word) && is_new(chosen, container) &&
		    !take(chosen, container, places, error))
			return false;
		if (!strncmp(container->id, word, strlen(word)) && ++ids)
			by_id = container;
	}
	if (!named && ids > 1)
		return fail(error, "the ids of %zu containers begin with '%s'", ids, word);
	if (!named && by_id)
		return !is_new(chosen, by_id) || take(chosen, by_id, places, error);
	if (!named && !wait_for_name(chosen, word, voice, error))
		return false;
	ARRAY_PUSH(chosen->words.items, chosen->words.count, xstrdup(word));
	return true;
}

/* The runtimes are slow to answer, so they are asked only once a new cgroup has appeared. */
static bool has_news(const struct chosen_containers *chosen)
{
	struct containers running = {0};
	bool found = false;

	containers_find_running(&running);
	for (size_t i = 0; i < running.count; i++)
		found |= !map_get(&chosen->asked_about, key_of(running.items[i].id)) &&
			 is_new(chosen, &running.items[i]);
	containers_free(&running);
	return found;
}

bool chosen_containers_renew(struct chosen_containers *chosen, struct cgroup_places *places,
			     struct voice voice)
{
	size_t before = places->count;
	struct error error;

	if (!chosen->words.count || !has_news(chosen))
		return false;
	ask(chosen);
	for (const struct container *container = chosen->known.items;
	     container < chosen->known.items + chosen->known.count; container++) {
		for (size_t i = 0; i < chosen->words.count; i++) {
			if (!is_named(container, chosen->words.items[i]) ||
			    !is_new(chosen, container))
				continue;
			if (take(chosen, container, places, &error))
				voice_say(voice,
					  "container %s is new, as %.*s; its first calls may be "
					  "missing",
					  container->name, CONTAINER_SHORT_ID_SIZE, container->id);
			else
				voice_say(voice, "cannot follow container %s: %s", container->name,
					  error.text);
		}
	}
	return places->count > before;
}

char *chosen_containers_label(const struct chosen_containers *chosen, const char *id)
{
	const struct container *container = containers_with_id(&chosen->taken, id);

	return container && container->name ? xstrdup(container->name)
					    : xmemdup(id, CONTAINER_SHORT_ID_SIZE);
}

void chosen_containers_free(struct chosen_containers *chosen)
{
	for (size_t i = 0; i < chosen->words.count; i++)
		free(chosen->words.items[i]);
	free(chosen->words.items);
	containers_free(&chosen->taken);
	containers_free(&chosen->known);
	map_free(&chosen->asked_about, NULL);
}

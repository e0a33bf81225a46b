#include "host/cgroups.h"

#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"

struct cgroup_mount {
	char *path;
	int32_t hierarchy;
};

struct cgroup_mounts {
	struct cgroup_mount *items;
	size_t count;
};

/* A line of /proc/self/cgroup is "ID:CONTROLLER,...:PATH". Version 2 has the id 0. */
static int32_t hierarchy_of(const struct mntent *entry)
{
	struct text lines = {0};
	int32_t found = ANY_HIERARCHY;

	if (!strcmp(entry->mnt_type, "cgroup2"))
		return 0;
	if (strcmp(entry->mnt_type, "cgroup") != 0)
		return found;
	file_read(&lines, "/proc/self/cgroup");
	for (char *rest = lines.data, *line; (line = strsep(&rest, "\n"));) {
		int32_t id = (int32_t)strtol(strsep(&line, ":"), NULL, 10);
		const char *controller = strsep(&line, ",:");

		if (id && controller && hasmntopt(entry, controller))
			found = id;
	}
	text_free(&lines);
	return found;
}

static struct cgroup_mounts read_mounts(void)
{
	struct cgroup_mounts mounts = {0};
	FILE *table = setmntent("/proc/self/mounts", "re");

	for (const struct mntent *entry; table && (entry = getmntent(table));) {
		int32_t hierarchy = hierarchy_of(entry);

		if (hierarchy != ANY_HIERARCHY)
			ARRAY_PUSH(mounts.items, mounts.count,
				   (struct cgroup_mount){xstrdup(entry->mnt_dir), hierarchy});
	}
	if (table)
		endmntent(table);
	return mounts;
}

static void free_mounts(struct cgroup_mounts *mounts)
{
	for (size_t i = 0; i < mounts->count; i++)
		free(mounts->items[i].path);
	free(mounts->items);
}

static uint64_t hash_of(const char *name, size_t size, uint64_t level)
{
	uint64_t words[CGROUP_NAME_WORDS] = {0};

	memcpy(words, name, size < sizeof(words) ? size : sizeof(words) - 1);
	return cgroup_name_hash(words, level);
}

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* With no links and no dots. NULL unless it is a folder, or with may_lack could be made one. */
static char *real_folder(const char *path, bool may_lack)
{
	struct stat status;

	if (!stat(path, &status))
		return S_ISDIR(status.st_mode) ? realpath(path, NULL) : NULL;
	char *start = xstrdup(path);
	char *end = xstrdup(path);
	char *parent = may_lack ? realpath(dirname(start), NULL) : NULL;
	char *real = parent && is_folder(parent) ? xasprintf("%s/%s", parent, basename(end)) : NULL;

	free(parent);
	free(start);
	free(end);
	return real;
}

/* Adds the folder if it is the mount's own, or lies below it. */
static void add_place(struct cgroup_places *places, const struct cgroup_mount *mount,
		      const char *path, bool may_lack)
{
	struct cgroup_place place = {real_folder(path, may_lack), {.hierarchy = mount->hierarchy}};
	size_t stem = strlen(mount->path);
	struct stat anchor;

	if (!place.path || strncmp(place.path, mount->path, stem) != 0 ||
	    (place.path[stem] && place.path[stem] != '/') || stat(mount->path, &anchor)) {
		free(place.path);
		return;
	}
	place.selector.anchor = anchor.st_ino;
	for (const char *name = place.path + stem; *name++; name += strcspn(name, "/"))
		place.selector.hash += hash_of(name, strcspn(name, "/"), ++place.selector.depth);
	ARRAY_PUSH(places->items, places->count, place);
}

static bool resolve_path(struct cgroup_places *places, const struct cgroup_mounts *mounts,
			 const char *word, struct error *error)
{
	size_t before = places->count;

	for (size_t i = 0; i < mounts->count && places->count == before; i++)
		add_place(places, &mounts->items[i], word, true);
	/* A folder elsewhere that is no cgroup is a mistake, and will not come to be one. */
	for (int may_lack = 0; may_lack <= !is_folder(word) && places->count == before;
	     may_lack++) {
		for (size_t i = 0; i < mounts->count; i++) {
			char *path = xasprintf("%s/%s", mounts->items[i].path, word);

			add_place(places, &mounts->items[i], path, may_lack);
			free(path);
		}
	}
	return places->count > before ||
	       fail(error,
		    "'%s' is not a cgroup, and would not lie in one; /proc/PID/cgroup shows the "
		    "paths of a process",
		    word);
}

/* As for systemctl, a name with no type is a service's. */
static char *unit_name(const char *word)
{
	static const char *const types[] = {".service", ".scope", ".slice",
					    ".socket",	".mount", ".swap"};
	const char *dot = strrchr(word, '.');
	const char *type = types[0];

	for (size_t i = 0; dot && i < COUNT_OF(types); i++)
		type = strcmp(dot, types[i]) ? type : "";
	return xasprintf("%s%s", word, type);
}

/* Outside a container, the top of every hierarchy has the same id, and one place serves them all.
 */
static void add_named(struct cgroup_places *places, const struct cgroup_mounts *mounts,
		      const char *word, int32_t where)
{
	size_t first = places->count;
	struct stat top;

	for (size_t i = 0; i < mounts->count; i++) {
		bool needless = stat(mounts->items[i].path, &top);

		for (size_t j = first; !needless && j < places->count; j++)
			needless = places->items[j].selector.anchor == top.st_ino;
		if (needless)
			continue;
		char *name = where == ANY_PLACE ? xstrdup(word) : unit_name(word);
		struct cgroup_selector selector = {top.st_ino, hash_of(name, strlen(name), 0),
						   .hierarchy = where};

		ARRAY_PUSH(places->items, places->count, (struct cgroup_place){name, selector});
	}
}

bool cgroups_resolve(struct cgroup_places *places, const char *word, struct error *error)
{
	struct cgroup_mounts mounts = read_mounts();
	bool ok = mounts.count || fail(error, "no cgroup file system is mounted");

	if (ok && strchr(word, '/'))
		ok = resolve_path(places, &mounts, word, error);
	else if (ok)
		add_named(places, &mounts, word, ANY_HIERARCHY);
	free_mounts(&mounts);
	return ok;
}

bool cgroups_keep_within_limit(struct cgroup_places *places, size_t before, struct error *error)
{
	if (places->count <= CGROUP_SELECTORS_MAX)
		return true;
	while (places->count > before)
		free(places->items[--places->count].path);
	return fail(error, "at most %d cgroups can be traced; give one that holds them",
		    CGROUP_SELECTORS_MAX);
}

void cgroups_add_anywhere(struct cgroup_places *places, const char *name)
{
	struct cgroup_mounts mounts = read_mounts();

	add_named(places, &mounts, name, ANY_PLACE);
	free_mounts(&mounts);
}

static FTS *walk_from(char *root)
{
	return fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
}

void cgroups_each_name(void (*visit)(void *context, const char *name), void *context)
{
	struct cgroup_mounts mounts = read_mounts();

	for (size_t i = 0; i < mounts.count; i++) {
		FTS *walk = walk_from(mounts.items[i].path);

		for (FTSENT *entry; walk && (entry = fts_read(walk));)
			if (entry->fts_info == FTS_D)
				visit(context, entry->fts_name);
		if (walk)
			fts_close(walk);
	}
	free_mounts(&mounts);
}

/* A threaded cgroup has only threads. One of another pid namespace is listed as 0. */
static void list_folder(const char *path, struct ids *processes)
{
	struct text list = {0};

	if (!file_read(&list, "%s/cgroup.procs", path))
		file_read(&list, "%s/cgroup.threads", path);
	for (char *at = list.data, *end;; at = end) {
		pid_t pid = (pid_t)strtol(at, &end, 10);

		if (end == at)
			break;
		if (pid > 0)
			ARRAY_PUSH(processes->items, processes->count, pid);
	}
	text_free(&list);
}

static bool is_slice(const char *name)
{
	const char *type = strrchr(name, '.');

	return type && !strcmp(type, ".slice");
}

/*
 * Of all the folders from root down; or given a name, of those from that unit down. Inside another
 * unit lie those of a user or a container, who can call them what they like.
 */
static void list_tree(char *root, const char *name, bool is_unit, struct ids *processes)
{
	FTS *walk = walk_from(root);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (entry->fts_info != FTS_D)
			continue;
		entry->fts_number =
			!name || entry->fts_parent->fts_number || !strcmp(entry->fts_name, name);
		if (entry->fts_number)
			list_folder(entry->fts_path, processes);
		else if (is_unit && entry->fts_level && !is_slice(entry->fts_name))
			fts_set(walk, entry, FTS_SKIP);
	}
	if (walk)
		fts_close(walk);
}

void cgroups_list(const struct cgroup_place *place, struct ids *processes)
{
	if (place->selector.hierarchy > ANY_HIERARCHY) {
		list_tree(place->path, NULL, false, processes);
		return;
	}
	struct cgroup_mounts mounts = read_mounts();

	for (size_t i = 0; i < mounts.count; i++)
		list_tree(mounts.items[i].path, place->path,
			  place->selector.hierarchy == ANY_HIERARCHY, processes);
	free_mounts(&mounts);
}

void cgroups_free(struct cgroup_places *places)
{
	for (size_t i = 0; i < places->count; i++)
		free(places->items[i].path);
	free(places->items);
	*places = (struct cgroup_places){0};
}

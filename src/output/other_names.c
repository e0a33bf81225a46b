#include "output/other_names.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "base/units.h"
#include "model/sink.h"

static uint64_t key_of(struct note_other_name when, const char *name)
{
	return hash_more(hash_number(hash_number(HASH_START, when.tick), when.inode), name,
			 strlen(name));
}

static int root_of(const struct other_names *names)
{
	return names->container ? names->root : AT_FDCWD;
}

/* A root is held only while calls come, so that a container can be removed. */
static void leave_root(struct other_names *names)
{
	if (names->container)
		close(names->root);
	names->container = NULL;
}

static void enter_root(struct other_names *names, const struct task *task)
{
	char *link = task->container ? xasprintf("/proc/%d/root", task->tid) : NULL;

	leave_root(names);
	names->root = link ? open(link, O_PATH | O_CLOEXEC) : -1;
	names->container = task->container;
	free(link);
}

/* A file that has lost its name is still the one that was asked for, until another takes that. */
static void find_files(struct other_names *names)
{
	struct file_place now;

	for (struct sought_file *file = names->files; file < names->files + names->count; file++) {
		file_place_find(&now, root_of(names), file->path, true, NULL);
		file->missed_at = now.file.inode ? 0 : file->missed_at ?: monotonic_ns();
		if (file->missed_at && file->place.file.birth_ns)
			now.file = file->place.file;
		file->place = now;
	}
}

void other_names_look_up(struct other_names *names, const struct filter_config *config,
			 const struct notes *lookups)
{
	if (config->literal_paths || !config->paths.count)
		return;
	names->looks_up = true;
	names->goes_inside = config->paths_are_inside;
	names->lookups = lookups;
	for (size_t i = 0; i < config->paths.count; i++)
		if (*config->paths.items[i] == '/')
			ARRAY_PUSH(names->files, names->count,
				   (struct sought_file){.path = config->paths.items[i]});
	if (!names->goes_inside)
		find_files(names);
}

void other_names_learn(struct other_names *names, const uint8_t *payload, size_t size)
{
	struct note_other_name note;

	if (size < sizeof(note) + 2 || payload[size - 1])
		return;
	memcpy(&note, payload, sizeof(note));
	const char *name = (const char *)payload + sizeof(note);
	const char *real = name + strlen(name) + 1;
	uint64_t key = key_of(note, name);

	if (real < (const char *)payload + size && !map_get(&names->known, key))
		map_put(&names->known, key, xstrdup(real));
}

/*
 * The name of an open file may be gone, or be that of another mount namespace. Its number then
 * tells, for as long as that cannot have passed to a new file.
 */
static bool is_same_file(const struct sought_file *file, const struct file_place *place,
			 uint64_t inode, uint64_t time)
{
	if (!inode || inode == place->file.inode)
		return file_identity_is(&file->place.file, &place->file);
	return inode == file->place.file.inode &&
	       (!file->missed_at || (file->place.file.links > 1 && time < file->missed_at));
}

static const char *match(const struct other_names *names, const struct file_place *place,
			 const char *real, uint64_t inode)
{
	for (const struct sought_file *file = names->files; file < names->files + names->count;
	     file++) {
		if (is_same_file(file, place, inode, names->tick * SINK_TICK_NS) ||
		    (file_identity_is(&file->place.folder, &place->folder) &&
		     (!strcmp(file->place.base, place->base) ||
		      !fnmatch(file->place.base, place->base, 0))))
			return file->path;
		if (!fnmatch(file->path, real, 0))
			return real;
	}
	return "";
}

static void post(const struct other_names *names, const char *name, uint64_t inode,
		 const char *real)
{
	struct text note = {0};

	text_add(&note, &(struct note_other_name){names->tick, inode},
		 sizeof(struct note_other_name));
	text_add(&note, name, strlen(name) + 1);
	text_add(&note, real, strlen(real) + 1);
	notes_post(names->lookups, NOTE_OTHER_NAME, note.data, note.len);
	text_free(&note);
}

/* While the call is open, the file system may be the very thing that hangs. */
static char *look_up(const struct other_names *names, const struct call *call, const char *name,
		     uint64_t inode)
{
	struct file_place place;
	struct text real = {0};
	char *found = NULL;

	if (file_place_find(&place, root_of(names), name, call->end == CALL_RETURNED, &real)) {
		text_printf(&real, "/%s", place.base);
		found = xstrdup(match(names, &place, place.folder.inode ? text_string(&real) : name,
				      inode));
	}
	if (found && *found && names->lookups)
		post(names, name, inode, found);
	text_free(&real);
	return found;
}

const char *other_names_find(struct other_names *names, const struct call *call, const char *name,
			     uint64_t inode)
{
	uint64_t tick = call->start / SINK_TICK_NS;

	if (*name != '/' || (!names->looks_up && !names->known.count))
		return NULL;
	if (names->looks_up &&
	    (tick != names->tick ||
	     (names->goes_inside && call->task->container != names->container))) {
		if (names->goes_inside)
			enter_root(names, call->task);
		map_free(&names->known, free);
		names->known = (struct map){0};
		names->tick = tick;
		find_files(names);
	}
	/* A name that leads nowhere may still be that of an open file. */
	uint64_t key = key_of((struct note_other_name){tick, inode}, name);
	char *real = map_get(&names->known, key);

	if (!real && names->looks_up && (real = look_up(names, call, name, inode)))
		map_put(&names->known, key, real);
	return real && *real ? real : NULL;
}

void other_names_rest(struct other_names *names)
{
	leave_root(names);
}

void other_names_free(struct other_names *names)
{
	leave_root(names);
	map_free(&names->known, free);
	free(names->files);
}

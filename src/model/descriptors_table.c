#include "model/descriptors_table.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>

#include "base/alloc.h"

struct description *description_create(char *name)
{
	struct description *description = xcalloc(1, sizeof(*description));

	description->references = 1;
	description->name = name;
	return description;
}

struct description *description_hold(struct description *description)
{
	if (description)
		description->references++;
	return description;
}

void description_release(struct description *description)
{
	if (!description || --description->references)
		return;
	free(description->name);
	free(description->detail);
	free(description->local);
	free(description->peer);
	free(description->ends);
	free(description);
}

/* ".." takes back the name before it only if that is known not to be a symbolic link. */
static void walk(struct text *path, size_t *resolved, const char *name, size_t size, bool plain)
{
	bool was_resolved = *resolved == path->len;

	if (!size || (size == 1 && name[0] == '.'))
		return;
	if (size == 2 && !memcmp(name, "..", 2) && was_resolved) {
		while (path->len && path->data[--path->len] != '/')
			continue;
		*resolved = path->len;
		return;
	}
	text_char(path, '/');
	text_add(path, name, size);
	if (plain && was_resolved)
		*resolved = path->len;
}

struct description *description_of_path(const struct description *base, struct span path,
					bool follows_link)
{
	const char *at = (const char *)path.data;
	struct text joined = {0};
	size_t resolved = 0;

	if (!at)
		return NULL;
	if (!path.size || *at != '/') {
		if (!base || base->name[0] != '/')
			return NULL;
		text_put(&joined, base->name[1] ? base->name : "");
		resolved = base->resolved < joined.len ? base->resolved : joined.len;
	}
	for (const char *end = at + path.size; at < end;) {
		const char *slash = memchr(at, '/', (size_t)(end - at));

		walk(&joined, &resolved, at, (size_t)((slash ? slash : end) - at),
		     !slash && !follows_link);
		at = slash ? slash + 1 : end;
	}
	if (joined.len >= PATH_MAX) {
		text_free(&joined);
		return NULL;
	}
	text_put(&joined, joined.len ? "" : "/");
	struct description *description = description_create(text_string(&joined));

	description->resolved = resolved;
	return description;
}

static void free_slot(void *pointer)
{
	struct slot *slot = pointer;

	description_release(slot->description);
	free(slot);
}

static struct slots *slots_create(void)
{
	struct slots *slots = xcalloc(1, sizeof(*slots));

	slots->references = 1;
	return slots;
}

static void slots_release(struct slots *slots)
{
	if (--slots->references)
		return;
	map_free(&slots->by_fd, free_slot);
	free(slots);
}

static struct slots *slots_inherit(struct slots *parent, bool share)
{
	if (share) {
		parent->references++;
		return parent;
	}
	struct slots *copy = slots_create();
	const struct slot *slot;

	for (size_t cursor = 0; (slot = map_next(&parent->by_fd, &cursor));) {
		if (description_hold(slot->description))
			map_put(&copy->by_fd, (uint32_t)slot->fd, xmemdup(slot, sizeof(*slot)));
	}
	return copy;
}

static void slots_unshare(struct slots **slots)
{
	struct slots *shared = *slots;

	if (shared->references == 1)
		return;
	*slots = slots_inherit(shared, false);
	slots_release(shared);
}

static struct slots *slots_of(const struct descriptors *descriptors, int fd)
{
	return fd == AT_FDCWD ? descriptors->directory : descriptors->files;
}

struct descriptors *descriptors_create(void)
{
	struct descriptors *descriptors = xcalloc(1, sizeof(*descriptors));

	descriptors->files = slots_create();
	descriptors->directory = slots_create();
	return descriptors;
}

struct descriptors *descriptors_clone(struct descriptors *parent, uint64_t clone_flags)
{
	if (!parent)
		return descriptors_create();
	struct descriptors *child = xcalloc(1, sizeof(*child));

	child->files = slots_inherit(parent->files, clone_flags & CLONE_FILES);
	child->directory = slots_inherit(parent->directory, clone_flags & CLONE_FS);
	return child;
}

void descriptors_release(struct descriptors *descriptors)
{
	if (!descriptors)
		return;
	slots_release(descriptors->files);
	slots_release(descriptors->directory);
	free(descriptors);
}

void descriptors_unshare(struct descriptors *descriptors, uint64_t flags)
{
	if (flags & CLONE_FILES)
		slots_unshare(&descriptors->files);
	if (flags & CLONE_FS)
		slots_unshare(&descriptors->directory);
}

struct slot *descriptors_slot(const struct descriptors *descriptors, int fd)
{
	return descriptors ? map_get(&slots_of(descriptors, fd)->by_fd, (uint32_t)fd) : NULL;
}

void descriptors_set(struct descriptors *descriptors, int fd, struct description *description,
		     bool close_on_exec, uint64_t time)
{
	struct slot *slot = descriptors_slot(descriptors, fd);

	if (!slot) {
		slot = xcalloc(1, sizeof(*slot));
		map_put(&slots_of(descriptors, fd)->by_fd, (uint32_t)fd, slot);
	}
	description_release(slot->description);
	*slot = (struct slot){description, time, fd, close_on_exec};
}

void descriptors_exec(struct task *task)
{
	struct slot *slot;

	if (!task->descriptors)
		return;
	descriptors_unshare(task->descriptors, CLONE_FILES);
	struct slots *files = task->descriptors->files;

	files->sealed = true;
	for (size_t cursor = 0; (slot = map_next(&files->by_fd, &cursor));) {
		if (slot->close_on_exec) {
			description_release(slot->description);
			slot->description = NULL;
		}
	}
}

static void slots_forget(struct slots *slots)
{
	map_free(&slots->by_fd, free_slot);
	slots->by_fd = (struct map){0};
	/* A seed that is still on its way may be older than what was lost. */
	slots->sealed = true;
}

void descriptors_forget(struct descriptors *descriptors)
{
	if (!descriptors)
		return;
	slots_forget(descriptors->files);
	slots_forget(descriptors->directory);
}

void descriptors_each(const struct descriptors *descriptors, descriptor_visitor *visit,
		      void *context)
{
	for (int i = 0; descriptors && i < 2; i++) {
		const struct slots *slots = i ? descriptors->directory : descriptors->files;
		const struct slot *slot;

		for (size_t cursor = 0; (slot = map_next(&slots->by_fd, &cursor));)
			if (slot->description)
				visit(context, slot->fd, slot->description, slot->close_on_exec);
	}
}

void descriptors_unseal(struct descriptors *descriptors)
{
	if (descriptors)
		descriptors->files->sealed = descriptors->directory->sealed = false;
}

bool description_is_printable(const char *string)
{
	for (; *string; string++)
		if (*string < ' ' || *string > '~')
			return false;
	return true;
}

void descriptors_seed(struct descriptors *descriptors, const uint8_t *payload, size_t size)
{
	struct note_descriptor note;

	if (!descriptors || size < sizeof(note) + 2 || payload[size - 1])
		return;
	memcpy(&note, payload, sizeof(note));
	const char *name = (const char *)payload + sizeof(note);
	const char *detail = name + strlen(name) + 1;

	if (detail == (const char *)payload + size || !*name || !description_is_printable(detail) ||
	    slots_of(descriptors, note.fd)->sealed || descriptors_slot(descriptors, note.fd))
		return;
	struct description *description = description_create(xstrdup(name));

	description->resolved = strlen(name);
	description->deleted = note.flags & DESCRIPTOR_DELETED;
	description->detail = *detail ? xstrdup(detail) : NULL;
	descriptors_set(descriptors, note.fd, description, note.flags & DESCRIPTOR_CLOSE_ON_EXEC,
			0);
}

#include "model/descriptors_table.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"

#define PAGE_SLOTS 128U

struct slot_page {
	unsigned references;
	uint32_t number; /* of its first descriptor, over PAGE_SLOTS */
	struct slot slots[PAGE_SLOTS];
};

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
	bool is_relative = !path.size || *at != '/';

	if (is_relative) {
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
	if (is_relative) {
		description->named_until = base->named_until;
		description->doubted_call = base->doubted_call;
	}
	return description;
}

static void page_release(void *pointer)
{
	struct slot_page *page = pointer;

	if (!page || --page->references)
		return;
	for (size_t i = 0; i < PAGE_SLOTS; i++)
		description_release(page->slots[i].description);
	free(page);
}

/* The page with this number, which no other table has. */
static struct slot_page *page_to_write(struct slots *slots, uint32_t number)
{
	struct slot_page *old = map_get(&slots->pages, number);

	if (old && old->references == 1)
		return old;
	struct slot_page *page = old ? xmemdup(old, sizeof(*old)) : xcalloc(1, sizeof(*page));

	page->references = 1;
	page->number = number;
	for (size_t i = 0; i < PAGE_SLOTS; i++)
		description_hold(page->slots[i].description);
	page_release(old);
	map_put(&slots->pages, number, page);
	return page;
}

static bool page_is_blank(const struct slot_page *page)
{
	for (size_t i = 0; i < PAGE_SLOTS; i++)
		if (page->slots[i].description || page->slots[i].close_on_exec)
			return false;
	return true;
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
	map_free(&slots->pages, page_release);
	free(slots);
}

static struct slots *slots_inherit(struct slots *parent, bool share)
{
	if (share) {
		parent->references++;
		return parent;
	}
	struct slots *copy = slots_create();
	struct slot_page *page;

	for (size_t cursor = 0; (page = map_next(&parent->pages, &cursor));) {
		page->references++;
		map_put(&copy->pages, page->number, page);
	}
	/* No seed is on its way to a new table. */
	copy->sealed = true;
	return copy;
}

static void slots_unshare(struct slots **slots)
{
	struct slots *shared = *slots;

	if (shared->references == 1)
		return;
	*slots = slots_inherit(shared, false);
	(*slots)->sealed = shared->sealed;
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

static struct slot_page *page_of(const struct descriptors *descriptors, int fd)
{
	return descriptors ? map_get(&slots_of(descriptors, fd)->pages, (uint32_t)fd / PAGE_SLOTS)
			   : NULL;
}

const struct slot *descriptors_slot(const struct descriptors *descriptors, int fd)
{
	const struct slot_page *page = page_of(descriptors, fd);
	const struct slot *slot = page ? &page->slots[(uint32_t)fd % PAGE_SLOTS] : NULL;

	return slot && slot->known ? slot : NULL;
}

/* Closed slots serve only to keep seeds out, and a sealed table takes none. */
static void drop_if_blank(struct slots *slots, const struct slot_page *page)
{
	if (slots->sealed && page_is_blank(page))
		page_release(map_remove(&slots->pages, page->number));
}

void descriptors_set(struct descriptors *descriptors, int fd, struct description *description,
		     bool close_on_exec, uint64_t time)
{
	struct slots *slots = slots_of(descriptors, fd);
	struct slot_page *page = page_to_write(slots, (uint32_t)fd / PAGE_SLOTS);
	struct slot *slot = &page->slots[(uint32_t)fd % PAGE_SLOTS];

	if (description && description->references == 1 && !description->checked_at)
		description->named_until = MIN(description->named_until ?: time, time);
	description_release(slot->description);
	*slot = (struct slot){description, time, close_on_exec, true};
	if (!description)
		drop_if_blank(slots, page);
}

enum sweeping {
	CLOSE_ALL,
	CLOSE_MARKED,
	MARK_ALL,
};

static void sweep_page(struct descriptors *descriptors, uint32_t number, uint32_t first,
		       uint32_t last, enum sweeping how)
{
	struct slot_page *page = NULL;

	for (uint32_t i = 0; i < PAGE_SLOTS; i++) {
		uint32_t fd = number * PAGE_SLOTS + i;
		const struct slot *old = descriptors_slot(descriptors, (int)fd);

		if (!old || (int)fd == AT_FDCWD || fd < first || fd > last ||
		    (how != CLOSE_ALL && old->close_on_exec != (how == CLOSE_MARKED)))
			continue;
		page = page_to_write(descriptors->files, number);
		page->slots[i].close_on_exec = how == MARK_ALL;
		if (how == MARK_ALL)
			continue;
		description_release(page->slots[i].description);
		page->slots[i].description = NULL;
	}
	if (page)
		drop_if_blank(descriptors->files, page);
}

static void sweep(struct descriptors *descriptors, uint32_t first, uint32_t last, enum sweeping how)
{
	struct slots *files = descriptors->files;
	uint32_t *numbers = NULL;
	size_t count = 0;
	const struct slot_page *page;

	files->sealed = true;
	for (size_t cursor = 0; (page = map_next(&files->pages, &cursor));)
		if (page->number >= first / PAGE_SLOTS && page->number <= last / PAGE_SLOTS)
			ARRAY_PUSH(numbers, count, page->number);
	for (size_t i = 0; i < count; i++)
		sweep_page(descriptors, numbers[i], first, last, how);
	free(numbers);
}

void descriptors_close_range(struct descriptors *descriptors, uint32_t first, uint32_t last,
			     bool only_marks)
{
	sweep(descriptors, first, last, only_marks ? MARK_ALL : CLOSE_ALL);
}

void descriptors_exec(struct task *task)
{
	if (!task->descriptors)
		return;
	descriptors_unshare(task->descriptors, CLONE_FILES);
	sweep(task->descriptors, 0, UINT32_MAX, CLOSE_MARKED);
}

static void slots_forget(struct slots *slots)
{
	map_free(&slots->pages, page_release);
	slots->pages = (struct map){0};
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
		const struct slot_page *page;

		for (size_t cursor = 0; (page = map_next(&slots->pages, &cursor));)
			for (uint32_t at = 0; at < PAGE_SLOTS; at++)
				if (page->slots[at].description)
					visit(context, (int)(page->number * PAGE_SLOTS + at),
					      page->slots[at].description,
					      page->slots[at].close_on_exec);
	}
}

struct move {
	const char *from, *to;
	bool swaps;
	struct map done; /* duplicates share a description */
};

static bool move_name(struct description *description, const char *from, const char *to)
{
	size_t length = strlen(from);

	if (strncmp(description->name, from, length) != 0 ||
	    !strchr("/", description->name[length]))
		return false;
	char *name = xasprintf("%s%s", to, description->name + length);

	free(description->name);
	description->name = name;
	description->resolved = 0;
	description->checked_at = 0;
	return true;
}

static void move_one(void *context, int fd, const struct description *seen, bool close_on_exec)
{
	struct move *move = context;
	struct description *description = (struct description *)seen;

	(void)fd;
	(void)close_on_exec;
	if (description->deleted || map_get(&move->done, (uintptr_t)seen))
		return;
	if (move->to && (move_name(description, move->from, move->to) ||
			 (move->swaps && move_name(description, move->to, move->from))))
		map_put(&move->done, (uintptr_t)seen, description);
	else
		description->deleted = !strcmp(description->name, move->to ?: move->from);
}

void descriptors_move(struct descriptors *descriptors, const char *from, const char *to, bool swaps)
{
	struct move move = {from, to, .swaps = to && swaps};

	descriptors_each(descriptors, move_one, &move);
	map_free(&move.done, NULL);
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

static bool is_described_as(const struct description *known, const char *name, const char *detail,
			    bool deleted)
{
	return known && !known->protocol && known->deleted == deleted &&
	       !strcmp(known->name, name) && !strcmp(known->detail ? known->detail : "", detail);
}

static void share_if_equal(struct descriptors *descriptors, const struct descriptors *like, int fd)
{
	struct slot_page *own = page_of(descriptors, fd);
	struct slot_page *other = page_of(like, fd);

	/* Seeds come in rising order, so any difference is found soonest from the end. */
	for (size_t i = PAGE_SLOTS; i--;) {
		const struct slot *a = &own->slots[i];
		const struct slot *b = &other->slots[i];

		if (a->description != b->description || a->since != b->since ||
		    a->close_on_exec != b->close_on_exec || a->known != b->known)
			return;
	}
	other->references++;
	map_put(&slots_of(descriptors, fd)->pages, other->number, other);
	page_release(own);
}

void descriptors_seed(struct descriptors *descriptors, const struct descriptors *like,
		      const uint8_t *payload, size_t size)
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
	const struct slot *same = descriptors_slot(like, note.fd);
	bool deleted = note.flags & DESCRIPTOR_DELETED;
	bool closes = note.flags & DESCRIPTOR_CLOSE_ON_EXEC;

	if (same && is_described_as(same->description, name, detail, deleted)) {
		descriptors_set(descriptors, note.fd, description_hold(same->description), closes,
				0);
		share_if_equal(descriptors, like, note.fd);
		return;
	}
	struct description *description = description_create(xstrdup(name));

	description->resolved = strlen(name);
	description->deleted = deleted;
	description->accepted = note.flags & DESCRIPTOR_ACCEPTED;
	description->detail = *detail ? xstrdup(detail) : NULL;
	descriptors_set(descriptors, note.fd, description, closes, 0);
}

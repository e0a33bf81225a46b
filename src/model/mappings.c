#include "model/mappings.h"

#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "wire/probe_notes.h"

/* Trees of search.h, in which no two mappings overlap: those of files, and the others. */
struct address_space {
	void *trees[2];
	int threads;
};

/* Two that overlap are equal. */
static int compare_places(const void *left, const void *right)
{
	const struct mapping *a = left;
	const struct mapping *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static void clear(struct address_space *process)
{
	for (size_t i = 0; i < COUNT_OF(process->trees); i++) {
		tdestroy(process->trees[i], free);
		process->trees[i] = NULL;
	}
}

static struct address_space *process_of(struct mappings *mappings, uint64_t pid)
{
	struct address_space *process = map_get(&mappings->processes, (uint32_t)pid);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		map_put(&mappings->processes, (uint32_t)pid, process);
	}
	return process;
}

static void free_process(void *item)
{
	clear(item);
	free(item);
}

struct mapped_file *mapped_file_create(const char *path, const char *version, uint64_t inode,
				       uint64_t start)
{
	size_t size = strlen(path) + 1;
	/* 32-bit programs have a vdso of their own. */
	bool narrow = !inode && start <= UINT32_MAX && !strcmp(path, MAPPED_VDSO);
	struct mapped_file *file = xcalloc(1, sizeof(*file) + size + strlen(version) + 1);

	file->key = hash_number(hash_more(HASH_START, path, size), inode + narrow);
	file->key = hash_more(file->key, version, strlen(version));
	file->inode = inode;
	file->version = memcpy(file->path + size, version, strlen(version) + 1);
	memcpy(file->path, path, size);
	return file;
}

static const struct mapped_file *file_of(struct mappings *mappings, const char *path,
					 const char *version, uint64_t inode, uint64_t start)
{
	struct mapped_file *file = mapped_file_create(path, version, inode, start);
	const struct mapped_file *known = map_get(&mappings->files, file->key);

	if (known) {
		free(file);
		return known;
	}
	map_put(&mappings->files, file->key, file);
	return file;
}

static void insert(void *process, const struct mapping *mapping)
{
	if (mapping->start < mapping->end)
		tsearch(xmemdup(mapping, sizeof(*mapping)),
			&((struct address_space *)process)->trees[!mapping->file->inode],
			compare_places);
}

static struct mapping *overlap(const struct address_space *process, uint64_t start, uint64_t end)
{
	const struct mapping place = {start, end, 0, NULL};
	struct mapping *const *found = NULL;

	for (size_t i = 0; process && start < end && !found && i < COUNT_OF(process->trees); i++)
		found = tfind(&place, &process->trees[i], compare_places);
	return found ? *found : NULL;
}

static void add_mapping(struct address_space *process, struct mapping new)
{
	for (struct mapping *old; (old = overlap(process, new.start, new.end)); free(old)) {
		tdelete(old, &process->trees[!old->file->inode], compare_places);
		insert(process, &(struct mapping){old->start, new.start, old->offset, old->file});
		insert(process, &(struct mapping){new.end, old->end,
						  old->offset + (new.end - old->start), old->file});
	}
	insert(process, &new);
}

struct mapping_visit {
	void (*visit)(void *context, const struct mapping *mapping);
	void *context;
};

static void visit_node(const void *node, VISIT order, void *closure)
{
	const struct mapping_visit *visit = closure;

	if (order == postorder || order == leaf)
		visit->visit(visit->context, *(const struct mapping *const *)node);
}

static void visit_all(const struct address_space *process, struct mapping_visit visit)
{
	for (size_t i = 0; process && i < COUNT_OF(process->trees); i++)
		twalk_r(process->trees[i], visit_node, &visit);
}

static void copy_mappings(struct address_space *child, const struct address_space *parent)
{
	if (child == parent)
		return;
	clear(child);
	visit_all(parent, (struct mapping_visit){insert, child});
}

static void forget_mappings(struct mappings *mappings)
{
	size_t cursor = 0;

	for (struct address_space *process; (process = map_next(&mappings->processes, &cursor));)
		clear(process);
}

void mappings_note(struct mappings *mappings, const struct record *note)
{
	uint64_t numbers[5];
	const char *names[2];

	if (note->value == PROBE_NOTE_MAPPING && (probe_note_read(note, numbers, 5, names, 2) ||
						  probe_note_read(note, numbers, 5, names, 1)))
		add_mapping(process_of(mappings, numbers[0]),
			    (struct mapping){
				    numbers[1], numbers[2], numbers[3],
				    file_of(mappings, names[0], names[1], numbers[4], numbers[1])});
	else if (note->value == PROBE_NOTE_FORK && probe_note_read(note, numbers, 2, NULL, 0))
		copy_mappings(process_of(mappings, numbers[0]),
			      map_get(&mappings->processes, (uint32_t)numbers[1]));
	else if (note->value == PROBE_NOTE_EXEC && probe_note_read(note, numbers, 1, NULL, 0))
		clear(process_of(mappings, numbers[0]));
	else if (note->value == NOTE_MAPPINGS_LOST)
		forget_mappings(mappings);
}

void mappings_count_thread(struct mappings *mappings, int32_t pid, int change)
{
	struct address_space *process = process_of(mappings, (uint32_t)pid);

	process->threads += change;
	if (process->threads <= 0)
		free_process(map_remove(&mappings->processes, (uint32_t)pid));
}

const struct mapping *mappings_find(const struct mappings *mappings, int32_t pid, uint64_t address)
{
	return overlap(map_get(&mappings->processes, (uint32_t)pid), address, address + 1);
}

struct descent {
	uint64_t address;
	const struct mapping **closest;
};

/* It finds nothing, but the last one that it passes on the right is the closest below. */
static int pass_closest(const void *key, const void *item)
{
	const struct descent *descent = key;
	const struct mapping *mapping = item;

	if (descent->address < mapping->start)
		return -1;
	*descent->closest = mapping;
	return 1;
}

const struct mapping *mappings_below(const struct mappings *mappings, int32_t pid, uint64_t address)
{
	const struct address_space *process = map_get(&mappings->processes, (uint32_t)pid);
	const struct mapping *closest = NULL;

	if (process)
		tfind(&(struct descent){address, &closest}, &process->trees[0], pass_closest);
	return closest;
}

static void match_file(void *context, const struct mapping *mapping)
{
	const char **glob = context;
	const char *slash = strrchr(mapping->file->path, '/');

	if (*glob && slash && !fnmatch(*glob, slash + 1, 0))
		*glob = NULL;
}

bool mappings_have_file(const struct mappings *mappings, int32_t pid, const char *glob)
{
	visit_all(map_get(&mappings->processes, (uint32_t)pid),
		  (struct mapping_visit){match_file, &glob});
	return !glob;
}

bool mapping_is_anonymous(const struct mapping *mapping)
{
	return !mapping->file->inode && strcmp(mapping->file->path, MAPPED_VDSO) != 0;
}

struct posting {
	const struct notes *notes;
	int32_t pid;
};

static void post_mapping(void *context, const struct mapping *mapping)
{
	const struct posting *posting = context;

	probe_note_post(posting->notes, PROBE_NOTE_MAPPING, 0,
			(uint64_t[]){(uint32_t)posting->pid, mapping->start, mapping->end,
				     mapping->offset, mapping->file->inode},
			5, (const char *[]){mapping->file->path, mapping->file->version}, 2);
}

void mappings_post(const struct mappings *mappings, int32_t pid, const struct notes *notes)
{
	visit_all(map_get(&mappings->processes, (uint32_t)pid),
		  (struct mapping_visit){post_mapping, &(struct posting){notes, pid}});
}

void mappings_free(struct mappings *mappings)
{
	map_free(&mappings->processes, free_process);
	map_free(&mappings->files, free);
}

#include "model/mappings.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "wire/probe_notes.h"

struct address_space {
	struct mapping *items; /* a later one hides what it overlaps */
	size_t count;
	int threads;
};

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
	struct address_space *process = item;

	free(process->items);
	free(process);
}

static const struct mapped_file *file_of(struct mappings *mappings, const char *path,
					 const char *version, uint64_t inode, uint64_t start)
{
	size_t size = strlen(path) + 1;
	/* 32-bit programs have a vdso of their own. */
	bool narrow = !inode && start <= UINT32_MAX && !strcmp(path, MAPPED_VDSO);
	uint64_t key = hash_number(hash_more(HASH_START, path, size), inode + narrow);

	key = hash_more(key, version, strlen(version));
	struct mapped_file *file = map_get(&mappings->files, key);

	if (!file) {
		file = xcalloc(1, sizeof(*file) + size);
		file->key = key;
		file->inode = inode;
		file->version = xstrdup(version);
		memcpy(file->path, path, size);
		map_put(&mappings->files, key, file);
	}
	return file;
}

static void free_file(void *file)
{
	free(((struct mapped_file *)file)->version);
	free(file);
}

static void add_mapping(struct address_space *process, struct mapping mapping)
{
	size_t kept = 0;

	for (size_t i = 0; i < process->count; i++)
		if (process->items[i].start < mapping.start || process->items[i].end > mapping.end)
			process->items[kept++] = process->items[i];
	process->items = xrealloc(process->items, kept + 1, sizeof(mapping));
	process->items[kept] = mapping;
	process->count = kept + 1;
}

static void copy_mappings(struct address_space *child, const struct address_space *parent)
{
	if (child == parent)
		return;
	free(child->items);
	child->count = parent ? parent->count : 0;
	child->items =
		child->count ? xmemdup(parent->items, child->count * sizeof(*child->items)) : NULL;
}

static void forget_mappings(struct mappings *mappings)
{
	size_t cursor = 0;

	for (struct address_space *process; (process = map_next(&mappings->processes, &cursor));)
		process->count = 0;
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
		process_of(mappings, numbers[0])->count = 0;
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
	const struct address_space *process = map_get(&mappings->processes, (uint32_t)pid);

	for (size_t i = process ? process->count : 0; i--;)
		if (address >= process->items[i].start && address < process->items[i].end)
			return &process->items[i];
	return NULL;
}

const struct mapping *mappings_below(const struct mappings *mappings, int32_t pid, uint64_t address)
{
	const struct address_space *process = map_get(&mappings->processes, (uint32_t)pid);
	const struct mapping *closest = NULL;

	for (size_t i = 0; process && i < process->count; i++) {
		const struct mapping *mapping = &process->items[i];

		if (mapping->file->inode && mapping->start <= address &&
		    (!closest || mapping->start >= closest->start))
			closest = mapping;
	}
	return closest;
}

void mappings_post(const struct mappings *mappings, int32_t pid, const struct notes *notes)
{
	const struct address_space *process = map_get(&mappings->processes, (uint32_t)pid);

	for (size_t i = 0; process && i < process->count; i++) {
		const struct mapping *mapping = &process->items[i];

		probe_note_post(notes, PROBE_NOTE_MAPPING, 0,
				(uint64_t[]){(uint32_t)pid, mapping->start, mapping->end,
					     mapping->offset, mapping->file->inode},
				5, (const char *[]){mapping->file->path, mapping->file->version},
				2);
	}
}

void mappings_free(struct mappings *mappings)
{
	map_free(&mappings->processes, free_process);
	map_free(&mappings->files, free_file);
}

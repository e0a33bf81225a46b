/* Which file each process has at each executable address, followed through the notes. */
#pragma once

#include "base/map.h"
#include "wire/record.h"

struct mapped_file {
	uint64_t key; /* stands for the path and the inode */
	uint64_t inode;
	char path[];
};

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	const struct mapped_file *file;
};

/* Starts as all zeros. */
struct mappings {
	struct map processes;
	struct map files;
};

/* Ignores notes that are about something else. */
void mappings_note(struct mappings *mappings, const struct record *note);
/* A process is forgotten when its last thread has gone. */
void mappings_count_thread(struct mappings *mappings, int32_t pid, int change);
const struct mapping *mappings_find(const struct mappings *mappings, int32_t pid, uint64_t address);
void mappings_free(struct mappings *mappings);

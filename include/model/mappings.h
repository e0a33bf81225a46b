/* Which file each process has at each executable address, followed through the notes. */
#pragma once

#include "base/map.h"
#include "wire/note.h"

#define MAPPED_VDSO "[vdso]"

struct mapped_file {
	uint64_t key; /* stands for all the rest */
	uint64_t inode;
	char *version; /* tells a file that is overwritten in place from what it was; may be "" */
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

/* The file of a mapping that begins at start, for the caller to free. */
struct mapped_file *mapped_file_create(const char *path, const char *version, uint64_t inode,
				       uint64_t start);

/* Applies a note of a mapping, a fork, an exec or a loss of those. Ignores any other. */
void mappings_note(struct mappings *mappings, const struct record *note);
/* Adds 1 or -1 to the threads of a process, which is forgotten when its last one has gone. */
void mappings_count_thread(struct mappings *mappings, int32_t pid, int change);
/* The mapping that holds address, valid until the next change; or NULL. */
const struct mapping *mappings_find(const struct mappings *mappings, int32_t pid, uint64_t address);
/* The same for the mapping of a file that starts closest below address. */
const struct mapping *mappings_below(const struct mappings *mappings, int32_t pid,
				     uint64_t address);
/* Whether the process has code from a file whose own name matches this glob. */
bool mappings_have_file(const struct mappings *mappings, int32_t pid, const char *glob);
/* Whether the code there is the process's own, and of no file. */
bool mapping_is_anonymous(const struct mapping *mapping);
/* Posts the notes that would give a process its mappings again. */
void mappings_post(const struct mappings *mappings, int32_t pid, const struct notes *notes);
void mappings_free(struct mappings *mappings);

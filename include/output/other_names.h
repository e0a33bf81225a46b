/*
 * The other names that lead to the files of -P: hard links, linked folders and bind mounts. A live
 * run looks each name up as it is used, and a replay goes by the notes that this leaves.
 */
#pragma once

#include "base/map.h"
#include "host/file_identity.h"
#include "model/call.h"
#include "model/config.h"

/* Starts as all zeros, and then knows only what notes tell it. */
struct other_names {
	struct map known; /* the real name, by a hash of the other one, its tick and inode */
	struct sought_file {
		const char *path;
		struct file_place place; /* as it was last found */
		uint64_t missed_at;	 /* when its name was first found to be gone, or 0 */
	} * files;
	size_t count;
	bool looks_up;
	bool goes_inside;      /* names are looked up under the root of the caller's container */
	const char *container; /* whose root is open, or NULL */
	int root;
	const struct notes *lookups;
	uint64_t tick;
};

/* From now on names are looked up. What is found also goes to lookups, which may be NULL. */
void other_names_look_up(struct other_names *names, const struct filter_config *config,
			 const struct notes *lookups);
/* Takes the payload of a NOTE_OTHER_NAME. */
void other_names_learn(struct other_names *names, const uint8_t *payload, size_t size);
/*
 * The path by which -P may know the file that the call names so; or NULL. inode is that of an open
 * file, or 0. The result is valid until the next use.
 */
const char *other_names_find(struct other_names *names, const struct call *call, const char *name,
			     uint64_t inode);
/* Lets go of a container's root. Call it at each tick. */
void other_names_rest(struct other_names *names);
void other_names_free(struct other_names *names);

/* The mappings of a running process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct maps_entry {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t inode;
	bool executable;
	bool shared;
	const char *path; /* as the process sees it, less any " (deleted)"; empty if anonymous */
};

/* Calls visit for each executable one until it returns true, and returns whether it did. */
bool maps_find(pid_t pid, bool (*visit)(void *context, const struct maps_entry *entry),
	       void *context);
/* Whether the address lies in a mapping whose changes no other process would see. */
bool maps_is_private(pid_t pid, uint64_t address);
/* A file with a copy of the process's vdso, which no file system has; -1 on failure. */
int maps_copy_vdso(pid_t pid, const struct maps_entry *entry);
/* Whether the other process maps the shared memory that this one has at address. */
bool maps_share(pid_t pid, uint64_t address, pid_t other);
/* Opens the very file, even if it is deleted or in another mount namespace; -1 on failure. */
int maps_open(pid_t pid, const struct maps_entry *entry);
/* The same by its path under this root folder, once its process has gone. */
int maps_open_under(const char *root, const struct maps_entry *entry);
/* Finds the last mapping of the start of a file that ends below address. Free its path. */
bool maps_file_below(pid_t pid, uint64_t address, struct maps_entry *found);

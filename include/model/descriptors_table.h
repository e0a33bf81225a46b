/* The tables behind model/descriptors.h. */
#pragma once

#include "base/map.h"
#include "model/descriptors.h"

/* What a descriptor refers to. Duplicates and children share it, as they do in the kernel. */
struct description {
	unsigned references;
	char *name;	 /* a path, or a name such as "pipe:[812]" */
	size_t resolved; /* this much of a path is known to pass through no symbolic link */
	bool deleted;
	/* For -yy; these are printable ASCII, and each may be NULL. */
	char *detail; /* all that /proc told: "TCP:[10.0.0.1:22]", or "char 1:3" for a path */
	const char *protocol; /* of a socket made during the trace */
	char *local;
	char *peer;
};

/* A slot outlives its description, to show that the stream knows better than a seed. */
struct slot {
	struct description *description; /* NULL if closed or unknown */
	uint64_t since;
	int fd;
	bool close_on_exec;
};

struct slots {
	unsigned references;
	struct map by_fd;
	bool sealed; /* slots were closed wholesale, so a seed may be out of date */
};

/* The working directory is the one slot, AT_FDCWD, of a table of its own. */
struct descriptors {
	struct slots *files;
	struct slots *directory;
};

#define PINS_MAX 8

struct call_descriptors {
	unsigned count;
	struct {
		int fd;
		int argument; /* -1 for a working directory that no argument names */
		struct description *description;
	} pins[PINS_MAX];
};

/* The payload of NOTE_DESCRIPTOR: this, the name and a NUL, the detail and a NUL. */
struct note_descriptor {
	int32_t kernel_tid;
	int32_t fd; /* AT_FDCWD for the working directory */
	uint32_t flags;
};

enum note_descriptor_flag {
	DESCRIPTOR_CLOSE_ON_EXEC = 1 << 0,
	DESCRIPTOR_DELETED = 1 << 1,
};

/* Takes over name. */
struct description *description_create(char *name);
/* path as seen from base, which may be NULL; NULL if that cannot be told. */
struct description *description_of_path(const struct description *base, struct span path,
					bool follows_link);
/* These two accept NULL. */
struct description *description_hold(struct description *description);
void description_release(struct description *description);

struct slot *descriptors_slot(const struct descriptors *descriptors, int fd);
/* Takes over the reference to description. */
void descriptors_set(struct descriptors *descriptors, int fd, struct description *description,
		     bool close_on_exec, uint64_t time);
/* Gives the thread its own copy of what the CLONE_FILES and CLONE_FS in flags name. */
void descriptors_unshare(struct descriptors *descriptors, uint64_t flags);

/* What fd referred to when the call began, or NULL. */
struct description *descriptors_before(const struct call *call, int fd);

/* Each process's descriptors and working directory, as far as the stream has told them. */
#pragma once

#include "base/map.h"
#include "model/call.h"

#define EVENTFD_NAME "anon_inode:[eventfd]"
#define SIGNALFD_NAME "anon_inode:[signalfd]"

/* What a descriptor refers to. Duplicates and children share it, as they do in the kernel. */
struct description {
	unsigned references;
	char *name;	      /* a path, or a name such as "pipe:[812]" */
	size_t resolved;      /* this much of a path is known to pass through no symbolic link */
	uint64_t inode;	      /* as the BPF capture last saw it, or 0 */
	uint64_t tls_session; /* of a socket that is known to carry one; else 0 */
	/* Without the BPF capture; see tracker/descriptors/renames.h. */
	uint64_t named_until; /* it is known to have had this name */
	uint64_t checked_at;
	uint64_t doubted_call; /* the start of the last call at which it may have had another */
	bool deleted;
	bool accepted; /* a socket whose peer called */
	/* For -yy; these are printable ASCII, and each may be NULL. */
	char *detail; /* all that /proc told: "TCP:[10.0.0.1:22]", or "char 1:3" for a path */
	const char *protocol; /* of a socket made during the trace */
	uint64_t state_time;  /* when the detail of an eventfd or a signalfd was true, or 0 */
	char *local;
	char *peer;
	char *ends; /* a socket as the BPF capture last saw it, which goes before all those */
	uint64_t ends_source; /* the hash of the record that gave ends, or 0 */
};

/* A slot outlives its description, to show that the stream knows better than a seed. */
struct slot {
	struct description *description; /* NULL if closed or unknown */
	uint64_t since;
	bool close_on_exec;
	bool known; /* false where a page has no slot */
};

struct slots {
	unsigned references;
	struct map pages; /* of slots; a child shares each with its parent until one writes to it */
	bool is_captured; /* the BPF capture describes them anew for each call */
	bool sealed;	  /* slots were closed wholesale, so a seed may be out of date */
};

/* The working directory is the one slot, AT_FDCWD, of a table of its own. */
struct descriptors {
	struct slots *files;
	struct slots *directory;
};

/* A description with one reference. Takes over name. */
struct description *description_create(char *name);
/* path as seen from base, which may be NULL; NULL if that cannot be told. */
struct description *description_of_path(const struct description *base, struct span path,
					bool follows_link);
/* Adds a reference and returns its argument, which may be NULL. */
struct description *description_hold(struct description *description);
/* Drops a reference, and frees the description with its last one. Accepts NULL. */
void description_release(struct description *description);

/* Whether a string may be one of those for -yy. */
bool description_is_printable(const char *string);

/* A table that knows nothing. */
struct descriptors *descriptors_create(void);
/* The table of a new thread or child: shared or copied, as the clone flags say. */
struct descriptors *descriptors_clone(struct descriptors *parent, uint64_t clone_flags);
/* Frees a thread's table. What it shares with others lives on. */
void descriptors_release(struct descriptors *descriptors);

/* NULL if nothing was ever known of fd. AT_FDCWD stands for the working directory. */
const struct slot *descriptors_slot(const struct descriptors *descriptors, int fd);
/*
 * Has fd refer to description from this time on; NULL if closed or unknown. Takes over the
 * reference.
 */
void descriptors_set(struct descriptors *descriptors, int fd, struct description *description,
		     bool close_on_exec, uint64_t time);
typedef void descriptor_visitor(void *context, int fd, const struct description *description,
				bool close_on_exec);
/* Visits each that is open and known, and the working directory. Accepts NULL. */
void descriptors_each(const struct descriptors *descriptors, descriptor_visitor *visit,
		      void *context);
/*
 * What was at the path from, or below it, is now at to; with a to of NULL it has been removed. What
 * was at to is gone, unless the two have swapped places.
 */
void descriptors_move(struct descriptors *descriptors, const char *from, const char *to,
		      bool swaps);
/* Closes the descriptors from first to last, or with only_marks has the next exec close them. */
void descriptors_close_range(struct descriptors *descriptors, uint32_t first, uint32_t last,
			     bool only_marks);
/* Gives the thread its own copy of what the CLONE_FILES and CLONE_FS in flags name. */
void descriptors_unshare(struct descriptors *descriptors, uint64_t flags);
/* After a successful exec, before its call is left: closes what is marked close-on-exec. */
void descriptors_exec(struct task *task);
/* After lost records: nothing is known any more. */
void descriptors_forget(struct descriptors *descriptors);
/* Has the table take seeds again, as none of those to come was read before now. Accepts NULL. */
void descriptors_unseal(struct descriptors *descriptors);
/*
 * Applies the payload of a NOTE_DESCRIPTOR, unless the stream has told something newer. What is the
 * same in the table like, which may be NULL, is shared with that.
 */
void descriptors_seed(struct descriptors *descriptors, const struct descriptors *like,
		      const uint8_t *payload, size_t size);

/* What a tracker is given when it is created: its decoders, its sink, and whom it may ask. */
#pragma once

#include "model/sink.h"

struct decoder;

struct name_question {
	const struct task *task;
	int fd;
	const char *name;
	uint64_t since; /* it is known to have had the name then */
	bool is_new;	/* the stream has shown its opening, and nothing has been asked of it yet */
};

/* What the running system can tell, where the rings cannot. */
struct tracker_oracle {
	/* The wait status of a process that has just been killed, or -1. */
	int (*exit_status)(void *context, const struct task *task);
	/* A syscall has been open for a while and lacks inputs: post them as NOTE_MEMORY. */
	void (*blocked)(void *context, const struct call *call, int32_t kernel_tid);
	/* A new program made calls unseen, as an untraced thread began it. */
	void (*unseen_program)(void *context, const struct task *task);
	/* The name of any thread, traced or not, which may have ended. False if none is known. */
	bool (*thread_name)(int32_t kernel_tid, char *name, size_t size);
	/* The name of its container, or "", to be freed; NULL if that cannot be told. */
	char *(*container)(void *context, const struct task *task);
	/* If the descriptor has another name by now, post a NOTE_RENAMED. */
	void (*check_name)(void *context, const struct task *task, struct note_renamed question,
			   const char *name);
	/*
	 * Until when the descriptor has kept its name, or has lost it only through a target's own
	 * call. Sets *now to the time of the answer.
	 */
	uint64_t (*name_held_until)(void *context, const struct name_question *question,
				    uint64_t *now);
	void *context;
};

struct tracker_options {
	/* In the order in which they see things, with NULL after the last. */
	const struct decoder *const *decoders;
	const struct tracker_oracle *oracle; /* NULL in a replay */
	struct sink *sink;
	bool descriptors; /* keep descriptor tables, if the stream allows it */
	bool pids;	  /* give each task the directory of process ids */
	/* The stream is this machine's, now: addresses may be looked up in its files and kernel. */
	bool live;
	/* Takes what was looked up. A replay is given these notes before any record. Or NULL. */
	const struct notes *lookups;
	const struct notes *annotations; /* go into the recording, just before the record at hand */
	bool names_containers;
	struct text *remarks;	     /* takes lines for the user; or NULL */
	uint32_t frame_limit;	     /* of a user stack; 0 for none */
	const char *debuginfo;	     /* --debuginfo, or NULL */
	bool frames_have_parameters; /* of C++ functions, as in strace */
};

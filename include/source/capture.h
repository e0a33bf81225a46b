/*
 * A capture copies what the syscalls' pointers point at. There is one by BPF, one by tracefs's own
 * probes, and one that copies nothing. Once the session has chosen, it never asks which it has.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "model/syscall_set.h"
#include "source/source.h"

struct capture;
struct output_recipe;

/* Which syscalls get a user stack. */
struct stack_choice {
	bool hits;	  /* of the probes and tracepoints that are followed */
	uint64_t signals; /* bit 0 is for signal 1 */
	struct syscall_set calls;
	bool only_failed;
	uint64_t only_slower_ns;
};

/* What a capture that copies user stacks can do. */
struct stack_ops {
	void (*choose)(struct capture *capture, const struct stack_choice *choice);
	/* These two copy one at each hit, until the descriptor that they return is closed; or -1.
	 */
	int (*follow_probe)(struct capture *capture, int event_id);
	int (*follow_tracepoint)(struct capture *capture, const char *name);
	/* The same for a probe's perf event that is already open. It does nothing the second time.
	 */
	void (*follow_hits)(void *capture, int fd);
	/* The saved registers of a blocked thread, as for a CAPTURED_REGISTERS piece. */
	bool (*ask_registers)(struct capture *capture, pid_t tid, uint64_t *registers);
};

/* What a capture that copies the outputs of functions can do; see wire/outputs.h. */
struct output_ops {
	/* The number of the recipe, from 1; or 0 if there is no room for another. */
	uint32_t (*learn)(struct capture *capture, const struct output_recipe *recipe);
	/*
	 * Serves the hits of a probe's perf event, or with an fd of -1 of the event with this id,
	 * until the descriptor that it returns is closed; or -1.
	 */
	int (*follow)(struct capture *capture, int fd, int event_id, uint32_t hit);
};

/* Each but destroy may be NULL. */
struct capture_ops {
	/*
	 * Captures for the calls in this set from now on. It runs before their events are turned
	 * on, and adds to *copied those whose own entry event it needs for the kernel's copies.
	 */
	bool (*prepare)(struct capture *capture, const struct syscall_set *calls,
			struct syscall_set *copied, struct error *error);
	/* Runs after the events are on, for what must come behind them in the rings. */
	bool (*complete)(struct capture *capture, struct error *error);
	/* Whether a call that names this path would have it captured whole. */
	bool (*keeps_path)(const struct capture *capture, const char *path);
	/* Takes over the hits of this perf breakpoint, and adds the values. */
	void (*follow_watchpoint)(struct capture *capture, int fd);
	/* Adds what the samples of this perf event lack, such as the frames of an interpreter. */
	void (*follow_samples)(struct capture *capture, int fd);
	/*
	 * The style that it was made with has changed, and with describes_all every descriptor is
	 * to be described. It takes effect with the next prepare().
	 */
	bool (*restyle)(struct capture *capture, bool describes_all, struct error *error);
	/* Starts or stops the records of io_uring's operations. */
	bool (*follow_uring)(struct capture *capture, bool on, struct error *error);
	void (*destroy)(struct capture *capture);
};

/* The first member of each capture's own struct. */
struct capture {
	const struct capture_ops *ops;
	const struct stack_ops *stacks;	  /* NULL unless it copies them in this run */
	const struct output_ops *outputs; /* likewise */
	uint32_t start_flags; /* the enum start_flag bits that tell the tracker what to expect */
	bool sees_kernel;     /* it tells return addresses, namespaces and the states of files */
	bool reads_late;      /* the inputs of a call that blocks may be read from the process */
};

/* The capture of --capture=none. */
struct capture *no_capture(void);

/*
 * A capture copies what the syscalls' pointers point at. There is one by BPF, one by tracefs's own
 * probes, and one that copies nothing. Once the session has chosen, it never asks which it has.
 */
#pragma once

#include "base/error.h"
#include "model/syscall_set.h"
#include "source/source.h"

struct capture;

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
	void (*destroy)(struct capture *capture);
};

/* The first member of each capture's own struct. */
struct capture {
	const struct capture_ops *ops;
	/* Where its records come from, if not from the instance's rings. The session destroys it.
	 */
	struct source *source;
	uint32_t start_flags; /* the enum start_flag bits that tell the tracker what to expect */
	bool reads_late;      /* the inputs of a call that blocks may be read from the process */
	bool needs_raw;	      /* per-call events alone would garble its records */
};

/* The capture of --capture=none. */
struct capture *no_capture(void);

/* All that the command line asked for. */
#pragma once

#include "base/error.h"
#include "model/descriptor_set.h"
#include "model/style.h"
#include <sys/types.h>

enum mode {
	MODE_TRACE,
	MODE_REPLAY,
	MODE_DIFF,
	MODE_LIST,
	MODE_LINES,
	MODE_VARS,
	MODE_DOCTOR,
	MODE_HELP,
	MODE_VERSION,
};

enum status_flag {
	STATUS_SUCCESSFUL = 1 << 0,
	STATUS_FAILED = 1 << 1,
	STATUS_UNFINISHED = 1 << 2,
	STATUS_UNAVAILABLE = 1 << 3,
	STATUS_DETACHED = 1 << 4,
	STATUS_ALL = (1 << 5) - 1,
};

enum quiet_flag {
	QUIET_ATTACH = 1 << 0,
	QUIET_EXIT = 1 << 1,
	QUIET_PATH_RESOLUTION = 1 << 2,
	QUIET_PERSONALITY = 1 << 3,
	QUIET_THREAD_EXECVE = 1 << 4,
	QUIET_ALL = (1 << 5) - 1,
};

enum clock_style {
	CLOCK_STYLE_NONE,
	CLOCK_STYLE_TIME, /* 12:34:56 */
	CLOCK_STYLE_UNIX,
};

enum color_mode {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

enum capture_choice {
	CAPTURE_BY_BEST,
	CAPTURE_BY_BPF,
	CAPTURE_BY_TRACEFS,
	CAPTURE_NOTHING,
};

enum source_choice {
	SOURCE_BEST,
	SOURCE_TRACEFS,
	SOURCE_BPF,
};

enum summary_mode {
	SUMMARY_NONE,
	SUMMARY_ONLY, /* -c */
	SUMMARY_ALSO, /* -C */
};

/* -I, with strace's numbers. */
enum interruptible {
	INTERRUPT_DEFAULT,
	INTERRUPT_ANYWHERE, /* a fatal signal ends systrail at once */
	INTERRUPT_WAITING,  /* it ends the trace in order */
	INTERRUPT_NEVER,
	INTERRUPT_NEVER_TSTP,
};

struct words {
	char **items;
	size_t count;
};

struct target_config {
	char **command; /* NULL-terminated, or NULL */
	pid_t *pids;
	size_t pid_count;
	pid_t *trees; /* of the pids, those whose descendants are traced too */
	size_t tree_count;
	struct words names;
	struct words containers;
	struct words cgroups;
	uint64_t duration_ns; /* 0 for no end */
	bool all;
	bool follow;
	bool hold;
	bool kill_on_exit;
	bool detach_on_exec; /* -b execve */
	unsigned daemonize;  /* how many -D */
	enum interruptible interruptible;
	const char *argv0;	  /* or NULL */
	const char *user;	  /* -u */
	struct words environment; /* -E */
};

/* A path of -P that has one of these is a glob too. */
#define PATH_GLOB_MARKS "*?["

/* --since or --until. */
struct slice_edge {
	enum {
		EDGE_NONE,
		EDGE_FROM_START,
		EDGE_FROM_END,
		EDGE_OF_DAY,
	} kind;
	uint64_t ns;
};

struct slice_config {
	struct slice_edge since, until;
	char *text; /* all that slices a replay, for output/slice.h; or NULL */
};

struct filter_config {
	struct syscall_set syscalls;
	const char *syscalls_text; /* as typed; NULL if it was not */
	uint64_t signals;
	unsigned status; /* enum status_flag */
	unsigned quiet;	 /* enum quiet_flag */
	uint64_t slower_than_ns;
	struct words paths;    /* -P, each also as its real path */
	bool paths_are_inside; /* of the containers */
	bool literal_paths;    /* as in strace, a path argument matches only as it was passed */
	bool no_uring;	       /* as in strace, no set has the operations of io_uring */
	bool by_descriptor;    /* --trace-fds was given */
	struct descriptor_set descriptors;
	uint64_t syscall_limit; /* 0 for none */
	char *where;		/* each --where, joined by &&; or NULL */
	bool where_needs_files; /* it or a trigger asks what descriptors refer to */
	struct slice_config slice;
};

struct text_config {
	enum clock_style clock;
	unsigned clock_decimals;
	bool relative;
	unsigned relative_decimals;
	bool durations;
	unsigned duration_decimals;
	unsigned column;
	bool numbers; /* -n */
	bool always_pid;
	bool separate_files;
	enum color_mode color;
};

enum trigger_kind {
	TRIGGER_SLOWER,
	TRIGGER_ERRNO,
	TRIGGER_SIGNAL,
	TRIGGER_PROBE,
	TRIGGER_EXIT,
	TRIGGER_WHERE,
};

struct trigger {
	enum trigger_kind kind;
	uint64_t number;  /* nanoseconds, an errno, or a set of signals */
	const char *text; /* as it was typed */
};

/* --keep-last, --trigger and --rotate. */
struct history_config {
	uint64_t kept_bytes; /* 0 without a flight recorder */
	uint64_t kept_ns;    /* 0 if only the size limits it */
	struct trigger *triggers;
	size_t trigger_count;
	uint64_t part_bytes; /* 0 for one file */
	uint32_t file_count; /* to keep; 0 if that was not said */
	bool is_dump;	     /* this pipeline writes one, so its files are made in mid-run */
};

struct config {
	enum mode mode;
	bool as_strace;
	const char *program;  /* the name that messages start with */
	struct text warnings; /* lines to be said before the run */
	const char *tip;      /* to be said after it, or NULL */
	struct target_config target;
	struct filter_config filter;
	struct style style;
	struct text_config text;
	struct history_config history;

	const char *output;
	bool append;
	bool json;
	const char *record;
	const char *compared[2]; /* the files of --diff */
	struct words replays;	 /* the files, in the order given */
	struct words reports;	 /* the kinds, each once */
	enum summary_mode summary;
	const char *summary_sort;    /* -S, or NULL */
	const char *summary_columns; /* -U, or NULL */
	uint64_t overhead_ns;	     /* -O */
	bool counters;
	struct words counter_names; /* each once; none for the usual ones */
	uint32_t top;		    /* rows of a table; 0 for all */
	bool keeps_descriptors;	    /* the prompt has had -y on */
	bool why_slow;
	bool why_failed;
	bool user_stacks;
	bool kernel_stacks;
	uint32_t sample_hz;   /* 0 for no samples */
	uint32_t frame_limit; /* of a user stack; 0 for none */

	struct words probes;
	struct words probe_files;
	bool tls;
	bool redacts;
	struct words library_calls; /* the glob of each */
	struct words events;
	struct words watches;
	const char *debuginfo;
	const char *subject; /* the KIND of --list, or the POINT of --lines and --vars */
	const char *glob;    /* of --list, or NULL */
	bool interactive;

	enum source_choice source;
	enum capture_choice capture;
	uint64_t buffer_size; /* 0 leaves it to the machine's size */
	uint64_t spool_limit;
};

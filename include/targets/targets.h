/* The threads that a live trace covers: finding them, attaching, detaching, and their ends. */
#pragma once

#include "base/map.h"
#include "host/proc.h"
#include "model/voice.h"
#include "source/capture.h"
#include "source/reader.h"
#include "source/tracefs/own_moves.h"
#include "source/tracefs/pid_list.h"
#include "targets/launch.h"
#include "targets/selection.h"
#include "tracker/tracker.h"

/* What the live run lends to its targets. */
struct surroundings {
	const struct config *config;
	const struct notes *notes;
	struct voice voice;
	struct command *command;
	const struct sources *sources;
	struct pid_list *pids; /* all zeros in a run that has no instance */
	const struct own_moves *own_moves;
	struct reader *reader;
	struct capture *capture;
	struct call_source *calls;    /* NULL unless BPF gives those of some threads */
	struct call_source *selector; /* looks out for names and cgroups; or NULL, for this cause */
	const char *bpf_cause;
	bool calls_by_tracefs;
	pid_t janitor; /* or 0 */
	int output;
	/* These two are set once the stream runs. */
	struct tracker *tracker;
	const struct sink *filter;
};

/* A thread that the stream has shown and not yet seen end. */
struct live_thread {
	pid_t tid;
	pid_t pid;
	int32_t kernel_tid;
	int status_handle; /* of its process; under -f only the leader has one, and the rest -1 */
	bool seemed_gone;  /* at the last sweep */
};

struct targets {
	struct sink sink; /* the watch, which keeps the rest up to date */
	struct tracker_oracle oracle;
	struct surroundings run;
	struct map live;	   /* struct live_thread by tid */
	struct map awaited;	   /* likewise, those of -p until the stream shows them */
	struct ids roots;	   /* the processes that were launched or attached */
	struct note_thread *fresh; /* announced, and not yet asked what they are doing */
	size_t fresh_count;
	struct map fresh_ids;
	struct note_id last_stop; /* of those, the last stopped process and its signal */
	struct selection selection;
	struct note_thread *arrived; /* BPF has told of them, and no other source knows yet */
	size_t arrived_count;
	struct ids maybe_unlisted; /* born while the pid list was being written */
	struct ids strays;	   /* on the pid list, though the stream had not shown them */
	uint64_t strays_listed_at;
	uint64_t changed_until; /* when threads were last being added */
	uint64_t stream_time;
	bool detached_last;
	bool had_loss;
	bool lacks_descriptors; /* since a loss */
	bool lacks_births;	/* likewise */
	bool has_doubts;	/* a thread may have ended with no record */
	bool command_released;	/* by -b execve */
	bool stopping;		/* tracing has been turned off */
	bool finishing;		/* the trace is over, and its end detaches whatever is left */
};

/* Its sink must see the stream. */
void targets_init(struct targets *targets, const struct surroundings *run);
void targets_free(struct targets *targets);

/* Announces the command and the processes of -p, and writes the pid list. */
bool targets_list_initial(struct targets *targets, struct error *error);
/* For --all, just before tracing begins: announces every process but those that would feed back. */
bool targets_list_machine(struct targets *targets, struct error *error);
/* Once tracing is on: finds threads born meanwhile, and what each is blocked in. */
bool targets_settle_initial(struct targets *targets, struct error *error);
bool targets_attach(struct targets *targets, pid_t pid, struct error *error);
/* As --tree, --name, --cgroup and --container, while the trace runs. */
bool targets_add_tree(struct targets *targets, pid_t pid, struct error *error);
bool targets_add_name(struct targets *targets, const char *glob, struct error *error);
bool targets_add_cgroup(struct targets *targets, const char *word, struct error *error);
bool targets_add_container(struct targets *targets, const char *word, struct error *error);
/* Looks for what the kernel cannot tell of. Call it a few times a second. */
void targets_poll(struct targets *targets);
/* Looks in /proc for processes of those names and cgroups that the kernel has not told of. */
void targets_search(struct targets *targets);
/* Tells the other sources of the threads that have arrived. Call it after decoding. */
void targets_admit(struct targets *targets);
bool targets_detach(struct targets *targets, pid_t pid, struct error *error);

/* Keeps the exit status of a process that the stream has yet to show. */
void targets_hold_status(struct targets *targets, pid_t pid);
/* Has every source trace these threads. */
bool targets_add_threads(const struct targets *targets, const struct source_threads *threads,
			 struct error *error);
/* Lists the children that a change of the pid list has dropped. Call it after decoding. */
void targets_relist(struct targets *targets);
/* Tells the stream what became of threads with no record of it. Call it now and then. */
void targets_sweep(struct targets *targets);
/* Tells the stream which descriptors each live process has now. */
void targets_seed_all(const struct targets *targets);
/* Whether the next sweep should come soon. */
bool targets_are_unsettled(const struct targets *targets);
/* Ends the announcing of threads, and with ask set finds out what each of them is doing. */
void targets_finish_fresh(struct targets *targets, bool ask);
/* Tells the stream of threads that are traced already. */
void targets_announce_listed(struct targets *targets, const struct ids *tids);
/* Whether the stream has shown the end of every one. */
bool targets_have_ended(const struct targets *targets);
/* Whether this process was launched or attached, and the stream has not shown it go. */
bool targets_has_root(const struct targets *targets, pid_t pid);
/* Drops a process from the roots; false if it was none. */
bool targets_drop_root(struct targets *targets, pid_t pid);

/* A live trace: what it is made of, and what its parts may ask of it. */
#pragma once

#include "session/clock_watch.h"
#include "session/flight_files.h"
#include "session/lock_search.h"
#include "session/pipeline.h"
#include "session/plan.h"
#include "session/settings.h"
#include "source/capture.h"
#include "source/tracefs/pid_list.h"
#include "source/tracefs/probe_set.h"
#include "stream/adapters.h"
#include "stream/merge.h"
#include "targets/launch.h"
#include "targets/targets.h"

struct session {
	const struct config *config; /* points at now; the pipeline has the one that was given */
	struct config now;	     /* with what the prompt has switched since */
	struct run_plan plan;
	struct settings settings;
	struct pipeline pipeline;
	struct merge *merge;
	struct adapters *adapters;
	struct sink code_watch; /* keeps perf and the probes up with the stream */
	struct flight_files dumps;
	struct prompt *prompt;
	struct command command;
	bool command_has_begun; /* the stream has shown its exec; known while code is named */
	struct targets targets;
	struct lock_watch locks;
	struct clock_watch clock;

	/* The first four are there only if the plan has an instance. */
	struct instance *instance;
	struct own_moves own_moves;
	struct pid_list pids;
	struct syscall_events *syscalls;
	struct probe_set *probes;
	struct map tls_tried; /* the files that have been searched for TLS */
	struct source *hits;  /* reads uprobes, or NULL if the instance does */
	struct capture *capture;
	struct sources sources;
	struct source *thread_events, *sideband;
	struct source *sampler, *watchpoints; /* NULL if never needed */
	struct call_source *calls;	      /* NULL unless BPF gives those of some threads */
	struct error bpf_cause;		      /* why it was passed over; empty unless it was */
	struct stack_choice stacks;
	struct spool *spool;
	struct reader *reader;
	const struct notes *notes;

	int interrupts;
	uint64_t stop_at;   /* a time to stop even if targets remain, or 0 */
	uint64_t leave_at;  /* a time to let go of them all, the command too; or 0 */
	bool has_said_late; /* that probes miss a new target's start */
	int tracing_on;	    /* of the instance, or -1 */
	bool has_left;
	int fatal_signal; /* that systrail got, or 0 */
	bool quit;
};

/* Sets up, and starts the command unless it is to be held. On failure it must still be closed. */
bool session_open(struct session *session, const struct config *config, struct error *error);
/* Turns tracing off. The spool closes once what was traced so far is in it. */
void session_stop(struct session *session);
/* Releases the reader and all that is in the kernel. */
void session_close(struct session *session);

/* For messages from systrail itself, which keep clear of the prompt. */
struct voice session_voice(struct session *session);
/* Ends the trace so long from now. 0 takes the limit away. */
void session_leave_after(struct session *session, uint64_t ns);
/* Changes which syscalls are traced. text is the set as it was typed, or NULL for the default. */
bool session_trace(struct session *session, const struct syscall_set *set, const char *text,
		   struct error *error);
/* Has the flight recorder write out what it holds. False if there is none. */
bool session_dump(struct session *session, const char *cause);
/* Makes the plan, and opens the instance, the capture and the sources of calls that it has. */
bool session_open_sources(struct session *session, struct error *error);
/* From now on, only calls that take this long are shown. */
void session_set_slowness(struct session *session, uint64_t ns);
/* Adds the sources of perf to those that are open. */
bool session_open_perf(struct session *session, struct error *error);
/* Has the stream show the targets' mappings, present and future. */
void session_follow_mappings(struct session *session);
/* Makes the set of probes, and adds those that the options name. */
bool session_add_probes(struct session *session, struct error *error);
/* Probes TLS now, and in each file that a target maps later. */
bool session_add_tls(struct session *session, struct text *remarks, struct error *error);
/* Its two parts: wherever the targets have TLS or are likely to, and in one new mapping. */
bool session_find_tls(struct session *session, struct text *remarks, struct error *error);
void session_see_tls(struct session *session, const struct maps_entry *mapping,
		     const struct probe_scope *scope, struct text *remarks);
/* Returns the sink that acts on new threads, programs and mappings. It goes behind the targets'. */
struct sink *session_watch_code(struct session *session);
/* Tells the capture which calls get a user stack now. */
void session_choose_stacks(struct session *session);
/* Samples at this rate from now on, or with 0 no longer. */
bool session_sample(struct session *session, uint32_t hz, struct error *error);
/* Sets a watchpoint, as --watch does. */
bool session_watch(struct session *session, const char *spec, struct error *error);
/* Starts the held command, with the variables of its program watched from its first instruction. */
void session_release_command(struct session *session);
/* Says the lines, if there are any, and frees them. */
void session_say_remarks(struct session *session, struct text *remarks);
void session_post_setting(struct session *session, const char *name, const char *value);
/* Valid until the targets change. */
struct probe_scope session_scope(struct session *session);
/* Fills in what the prompt may do. */
struct controls session_controls(struct session *session);

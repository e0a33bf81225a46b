/* A live trace: what it is made of, and what its parts may ask of it. */
#pragma once

#include "session/flight_files.h"
#include "session/lock_search.h"
#include "session/pipeline.h"
#include "source/capture.h"
#include "source/tracefs/pid_list.h"
#include "source/tracefs/probe_set.h"
#include "targets/launch.h"
#include "targets/targets.h"

struct session {
	const struct config *config; /* points at now; the pipeline has the one that was given */
	struct config now;	     /* with what the prompt has switched since */
	struct pipeline pipeline;
	struct dumps dumps;
	struct prompt *prompt;
	struct command command;
	bool command_has_begun; /* the stream has shown its exec; known while code is named */
	struct targets targets;
	struct lock_watch locks;

	struct instance *instance;
	struct pid_list pids;
	struct syscall_events *syscalls;
	struct probe_set *probes;
	struct source *hits; /* reads uprobes, or NULL if the instance does */
	struct capture *capture;
	struct sources sources;
	struct source *mappings, *sampler, *watchpoints; /* as in struct opened_sources */
	struct source *arrivals;
	struct stack_choice stacks;
	struct spool *spool;
	struct reader *reader;
	const struct notes *notes;

	int interrupts;
	bool stopping;
	uint64_t stop_at;  /* a time to stop even if targets remain, or 0 */
	uint64_t leave_at; /* a time to let go of them all, the command too; or 0 */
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

/* A message from systrail itself, which keeps clear of the prompt. */
void session_say(struct session *session, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Changes which syscalls are traced. text is the set as it was typed, or NULL for the default. */
bool session_trace(struct session *session, const struct syscall_set *set, const char *text,
		   struct error *error);
/* Has the flight recorder write out what it holds. False if there is none. */
bool session_dump(struct session *session, const char *cause);
/* Has every source trace these threads. */
bool session_add_threads(struct session *session, const struct source_threads *threads,
			 struct error *error);
/* From now on, only calls that take this long are shown. */
void session_set_slowness(struct session *session, uint64_t ns);
/* The threads that are traced, for the caller to free. */
struct source_threads session_threads(struct session *session);
/* Has the stream show the targets' mappings, present and future. */
bool session_follow_mappings(struct session *session, struct error *error);
/* Makes the set of probes, and adds those that the options name. */
bool session_add_probes(struct session *session, struct error *error);
/* Keeps the probes on a thread that is born, or runs a new program. */
void session_keep_probing(struct session *session, const struct task_event *event);
/* Tells the capture which calls get a user stack now. */
void session_choose_stacks(struct session *session);
/* Samples at this rate from now on, or with 0 no longer. */
bool session_sample(struct session *session, uint32_t hz, struct error *error);
/* Sets a watchpoint, as --watch does. */
bool session_watch(struct session *session, const char *spec, struct error *error);
/* Starts the held command, with the variables of its program watched from its first instruction. */
void session_release_command(struct session *session);
/* Acts on a note that has come through the stream: a new mapping, or a loss of those. */
void session_see_note(struct session *session, const struct record *note);
/* Says the lines, if there are any, and frees them. */
void session_say_remarks(struct session *session, struct text *remarks);
void session_post_setting(struct session *session, const char *name, const char *value);
/* Valid until the targets change. */
struct probe_scope session_scope(struct session *session);
/* Fills in what the prompt may do. */
struct controls session_controls(struct session *session);
/* Whether anything will show what pointers point at. */
bool session_captures(const struct config *config);
/* A recording gets the descriptors' calls too, so that -y and -P can be asked of it later. */
bool session_streams_descriptors(const struct config *config);

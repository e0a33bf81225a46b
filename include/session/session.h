/* A live trace: what it is made of, and what its parts may ask of it. */
#pragma once

#include "session/pipeline.h"
#include "session/targets.h"
#include "source/capture.h"
#include "source/launch.h"
#include "source/tracefs/pid_list.h"
#include "source/tracefs/probe_set.h"

struct session {
	const struct config *config;
	struct pipeline pipeline;
	struct prompt *prompt;
	struct command command;
	struct targets targets;

	struct instance *instance;
	struct pid_list pids;
	struct syscall_events *syscalls;
	struct probe_set *probes;
	struct capture *capture;
	struct sources sources;
	struct spool *spool;
	struct reader *reader;
	const struct notes *notes;

	int interrupts;
	bool stopping;
	uint64_t stop_at; /* a time to stop even if targets remain, or 0 */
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
/* Has every source trace these threads. */
bool session_add_threads(struct session *session, const struct source_threads *threads,
			 struct error *error);
void session_post_setting(struct session *session, const char *name, const char *value);
/* Valid until the targets change. */
struct probe_scope session_scope(struct session *session);
/* Fills in what the prompt may do. */
struct controls session_controls(struct session *session);
/* Whether anything will show what pointers point at. */
bool session_captures(const struct config *config);
/* A recording gets the descriptors' calls too, so that -y and -P can be asked of it later. */
bool session_streams_descriptors(const struct config *config);
/* When fatal signals end the trace, with the default settled. */
enum interruptible session_interruptible(const struct config *config);

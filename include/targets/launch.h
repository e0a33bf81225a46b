/* The command to trace: forked early, and held just before its execve until all is ready. */
#pragma once

#include <signal.h>

#include "host/proc.h"
#include "model/config.h"
#include "wire/note.h"

struct command {
	char *path;
	char **argv;
	char **envp;
	pid_t pid;
	int gate; /* it runs when a byte comes through this, and exits if it closes first */
	struct command_failure *failure;
	struct ids
		inherited; /* the descriptors above 2 that we were started with, and still have */
	bool foreign;	   /* under -D it is our grandparent, and cannot be waited for */
	bool as_strace;	   /* errors are in its words */
	bool ended;
	int status;
};

/* Finds the program and the user, so that a mistake is reported before anything is set up. */
bool command_prepare(struct command *command, const struct config *config, struct error *error);
/* Call it before signals, limits or priorities are changed: the command inherits all of those. */
bool command_fork(struct command *command, const struct target_config *config, const int stdio[3],
		  struct error *error);
bool command_is_held(const struct command *command);
/* Posts the execve's strings, which lie at the same addresses in the child. */
void command_post_arguments(const struct command *command, const struct notes *notes,
			    bool environment);
void command_release(struct command *command);
/*
 * The same, but it waits inside the execve, with its program in memory, until command_resume().
 * False if it could not be made to wait, and has just been released.
 */
bool command_release_until_loaded(struct command *command);
void command_resume(const struct command *command);

/* Whether it is our child, released and alive. A signal handler may call this and the next. */
bool command_runs(const struct command *command);
/* Sends a signal to a command that runs, and wakes it if it is stopped. */
void command_signal(const struct command *command, int signal);
/* Whether it has ended, and with which wait status. It stays a zombie, so its id is not reused. */
bool command_has_ended(struct command *command);
/*
 * Reaps our children that have ended, for a target may be waiting to see one go. Beside the command
 * we may have some by inheritance, by CLONE_PARENT, or as the init of a namespace. Returns false if
 * it had to stop at the command, because that is to be kept.
 */
bool command_reap_children(struct command *command, bool keep_command);
/* Waits for its end. False if it could not be started. */
bool command_wait(struct command *command, struct error *error);
/* A command that is still held exits without running. */
void command_free(struct command *command);

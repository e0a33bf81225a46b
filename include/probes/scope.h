/*
 * The processes that a probe is meant for. A spec may say just "libc", and these decide which file
 * that is: the one that they have loaded, or will load.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct probe_scope {
	const pid_t *pids; /* running targets, whose maps and root directory are searched */
	size_t pid_count;
	const char *command;	  /* the path of a command that has not started yet, or NULL */
	const char *debuginfo;	  /* --debuginfo, or NULL */
	char *const *environment; /* the command's NAME=VALUE settings that differ from ours */
	size_t environment_count;
	size_t string_limit; /* how many bytes of a string are shown */
	bool is_inside;	     /* the targets are containers, so none of our own files is meant */
	bool has_symstr;     /* the kernel has this type of fetch, as it does from Linux 6.1 */
	bool has_outputs;    /* the capture can read through an argument at the return */
	bool is_one_of_many; /* the spec shares its events with others */
};

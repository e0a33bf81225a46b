/* Reads from /proc what the stream cannot tell of a process's descriptors. */
#pragma once

#include <sys/types.h>

#include "host/socket_names.h"
#include "wire/note.h"

/* Posts a NOTE_DESCRIPTOR for each descriptor and for the working directory. */
void descriptor_seed(const struct notes *notes, pid_t tid, int32_t kernel_tid,
		     struct socket_names *sockets);
/* Posts a NOTE_RENAMED if the descriptor is a file that no longer has this name. */
void descriptor_check_name(const struct notes *notes, pid_t tid, struct note_renamed question,
			   const char *name);

enum name_fate {
	NAME_HELD,
	NAME_UNUSED, /* the file has kept it, but the descriptor no longer shows it */
	NAME_LOST,
};

/* What has become of the name that a descriptor had at a time of CLOCK_MONOTONIC. */
enum name_fate descriptor_name_fate(pid_t tid, int fd, const char *name, uint64_t since);

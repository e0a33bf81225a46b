/* Reads from /proc the descriptors that a process had before it was traced. */
#pragma once

#include <sys/types.h>

#include "host/socket_names.h"
#include "wire/note.h"

/* Posts a NOTE_DESCRIPTOR for each descriptor and for the working directory. */
void descriptor_seed(const struct notes *notes, pid_t tid, int32_t kernel_tid,
		     struct socket_names *sockets);

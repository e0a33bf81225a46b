/* Other tools' trace.dat files. libtracecmd trusts what it reads, so a child process runs it. */
#pragma once

#include "base/error.h"
#include "recording/progress.h"
#include "recording/reading.h"

/* The child's exit status. */
enum foreign_status {
	FOREIGN_DONE,
	FOREIGN_UNREADABLE,
	FOREIGN_OTHER_MACHINE,
	FOREIGN_OTHER_CALLS, /* it has syscalls of a processor that has no table here */
	FOREIGN_JOINED,
};

#define FOREIGN_IS_JOINED \
	"'%s' has another tool's trace.dat joined to other recordings; give each a --replay of " \
	"its own"

/* Fails in a build without libtracecmd. */
bool foreign_supported(const char *name, struct error *error);
/* Feeds all but the closing mark. */
enum replay_result foreign_run(const char *name, int fd, struct replay_consumer consumer,
			       struct progress *progress, struct error *error);
/* The child's work: writes the file's stream to out, as chunks. */
enum foreign_status foreign_translate(int fd, int out);

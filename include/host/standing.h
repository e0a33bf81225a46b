/* What decides whether the kernel lets a thread do something: its ids, its rights and its limits.
 */
#pragma once

#include <stdint.h>
#include <sys/resource.h>

#include "host/target_files.h"

#define STANDING_GROUPS_MAX 64

struct standing {
	bool has_ids; /* and capabilities */
	uid_t real_uid;
	uid_t uid; /* this and the gid are those that files are checked against */
	gid_t gid;
	gid_t groups[STANDING_GROUPS_MAX];
	size_t group_count; /* more than fit if they are not known */
	uint64_t capabilities;
	bool has_seccomp;
	bool is_apart; /* it may have another root, other mounts or other ids than ours */
	rlim_t limits[RLIM_NLIMITS]; /* the soft ones; RLIM_INFINITY also where unknown */
};

/* Updates all that can still be read of the thread. False if it is gone. */
bool standing_read(struct standing *standing, pid_t tid);
/* Whether it is known to lack the capability. */
bool standing_lacks(const struct standing *standing, int capability);
/* Which of R_OK, W_OK and X_OK the file's mode is known to deny it. */
int standing_denied(const struct standing *standing, const struct target_look *file, int wanted);

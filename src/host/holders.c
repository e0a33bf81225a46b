#include "host/holders.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/maps.h"
#include "host/proc.h"

#define REMEMBERED_MAX 65536

struct identity {
	pid_t pid;   /* 0 if the thread is gone */
	pid_t inner; /* what gettid() tells the thread itself */
	bool nested; /* it is in a pid namespace below ours */
};

static struct identity identify(pid_t tid)
{
	struct identity identity = {.inner = tid};
	struct text status = {0};

	file_read(&status, "/proc/%d/status", tid);
	char *group = strstr(status.data, "\nTgid:");
	char *at = strstr(status.data, "\nNSpid:");

	if (group)
		identity.pid = (pid_t)strtol(group + strlen("\nTgid:"), NULL, 10);
	at = at ? strchr(at, '\t') : NULL;
	for (unsigned level = 0; at && *at == '\t'; level++) {
		identity.inner = (pid_t)strtol(at + 1, &at, 10);
		identity.nested = level > 0;
	}
	text_free(&status);
	return identity;
}

static uint64_t inner_key(pid_t pid, pid_t inner)
{
	return (uint64_t)pid << 32 | (uint32_t)inner;
}

/* The thread last known by this id, if it still has it; else 0. */
static pid_t recall(const struct holders *holders, pid_t pid, pid_t inner)
{
	const pid_t *tid = map_get(&holders->by_inner_id, inner_key(pid, inner));
	struct identity now = tid ? identify(*tid) : (struct identity){0};

	return tid && now.pid == pid && now.inner == inner ? *tid : 0;
}

static pid_t translate(struct holders *holders, pid_t pid, pid_t inner)
{
	pid_t known = recall(holders, pid, inner);
	struct ids tids = {0};

	if (known)
		return known;
	if (holders->by_inner_id.count > REMEMBERED_MAX)
		holders_free(holders);
	proc_list(&tids, pid);
	for (size_t i = 0; i < tids.count; i++) {
		uint64_t key = inner_key(pid, identify(tids.items[i]).inner);

		free(map_remove(&holders->by_inner_id, key));
		map_put(&holders->by_inner_id, key, xmemdup(&tids.items[i], sizeof(pid_t)));
	}
	free(tids.items);
	return recall(holders, pid, inner);
}

enum holder_answer holders_find(struct holders *holders, pid_t waiter, uint64_t address,
				struct mutex_owner owner, pid_t *holder)
{
	struct identity process = identify(waiter);

	if (process.nested) {
		*holder = translate(holders, process.pid, owner.id);
		return *holder ? HOLDER_FOUND : HOLDER_ELSEWHERE;
	}
	struct identity other = identify(owner.id);

	if (!process.pid || !other.pid)
		return HOLDER_NOT_FOUND;
	if (other.pid != process.pid &&
	    (!owner.shared || other.nested || !maps_share(waiter, address, owner.id)))
		return HOLDER_ELSEWHERE;
	*holder = owner.id;
	return HOLDER_FOUND;
}

void holders_free(struct holders *holders)
{
	map_free(&holders->by_inner_id, free);
}

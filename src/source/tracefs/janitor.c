#include "source/tracefs/janitor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/units.h"
#include "source/tracefs/kill_listed.h"
#include "source/tracefs/mount.h"

#define OWNER_DIGITS 12
#define OWNER_LEN (sizeof(OWNER_PREFIX) - 1 + OWNER_DIGITS)
#define RETRY_US 10000
#define RETRIES 1000
/* In retries. Listing many probes keeps the kernel from closing them. */
#define LISTING_EVERY 50

static int open_instances(const char *tracefs, const char *name)
{
	char *path = xasprintf("%s/instances/%s", tracefs, name);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	free(path);
	return fd;
}

/* Gives up in the end: the holder may be a stopped process. */
static bool lock_soon(int fd, int how)
{
	for (int i = 0; i < 1000; i++) {
		if (!flock(fd, how | LOCK_NB))
			return true;
		if (errno != EWOULDBLOCK)
			break;
		usleep(1000);
	}
	return false;
}

/* Copies the owner's part of an instance, group or event name; false if it is not one of ours. */
static bool owner_of(const char *name, char owner[OWNER_NAME_SIZE])
{
	size_t prefix = strlen(OWNER_PREFIX);

	if (strncmp(name, OWNER_PREFIX, prefix) != 0 ||
	    strspn(name + prefix, "0123456789abcdef") != OWNER_DIGITS)
		return false;
	memcpy(owner, name, OWNER_LEN);
	owner[OWNER_LEN] = '\0';
	return true;
}

/* A histogram trigger holds a reference to its instance. Truncating the file removes it. */
static void remove_triggers(const char *instance, const char *owner)
{
	char *pattern = xasprintf("%s/events/%s/relay*/trigger", instance, owner);
	glob_t found;

	if (!glob(pattern, GLOB_NOSORT, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			int fd = open(found.gl_pathv[i], O_WRONLY | O_TRUNC | O_CLOEXEC);

			if (fd >= 0)
				close(fd);
		}
	}
	globfree(&found);
	free(pattern);
}

/* Events go with the instance, which is far quicker than disabling them one by one. */
static void remove_instance(const char *tracefs, const char *owner, const char *suffix)
{
	char *path = xasprintf("%s/instances/%s%s", tracefs, owner, suffix);

	/* A killed owner's descriptors may close a little after its lifeline. */
	for (int i = 0; i < RETRIES; i++) {
		remove_triggers(path, owner);
		if (!rmdir(path) || errno != EBUSY)
			break;
		usleep(RETRY_US);
	}
	free(path);
}

static bool undefine(const char *system, const char *name)
{
	char *line = xasprintf("-:%s/%s\n", system, name);
	bool busy =
		tracefs_instance_file_append(NULL, "dynamic_events", line) < 0 && errno == EBUSY;

	free(line);
	return !busy;
}

/* Calls visit once for each event in dynamic_events, which may have thousands of lines. */
static bool each_definition(const char *tracefs, const char *context,
			    bool (*visit)(const char *context, const char *system,
					  const char *name))
{
	struct text all = {0};
	struct map seen = {0};
	bool ok = true;
	char *rest;

	file_read(&all, "%s/dynamic_events", tracefs);
	for (char *line = strtok_r(all.data, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		line[strcspn(line, " \t")] = '\0';
		char *system = strchr(line, ':');
		char *name = system ? strchr(system, '/') : NULL;
		uint64_t key = hash_more(HASH_START, line, strlen(line));

		if (name && !map_get(&seen, key)) {
			map_put(&seen, key, line);
			*name = '\0';
			ok &= visit(context, system + 1, name + 1);
		}
	}
	map_free(&seen, NULL);
	text_free(&all);
	return ok;
}

static bool undefine_if_owned(const char *owner, const char *system, const char *name)
{
	bool owned = !strcmp(system, owner) ||
		     (!strcmp(system, "synthetic") && !strncmp(name, owner, OWNER_LEN));

	return !owned || undefine(system, name);
}

static void remove_definitions(const char *tracefs, const char *owner)
{
	/* A probe that perf has open stays busy until the kernel has closed that. */
	for (int i = 0; i < RETRIES; i++) {
		/* Older kernels cannot delete a whole group; what is left goes by name. */
		bool is_busy = !undefine(owner, "");

		if ((!is_busy || i % LISTING_EVERY == LISTING_EVERY - 1) &&
		    each_definition(tracefs, owner, undefine_if_owned))
			break;
		usleep(RETRY_US);
	}
}

void janitor_remove_trial(const char *tracefs, const char *owner)
{
	remove_instance(tracefs, owner, TRIAL_SUFFIX);
}

static void remove_owner(const char *tracefs, const char *owner)
{
	janitor_remove_trial(tracefs, owner);
	remove_instance(tracefs, owner, "_ids");
	remove_instance(tracefs, owner, "");
	remove_definitions(tracefs, owner);
}

/* An instance is made before its probes and removed before them, so these have no owner. */
static bool undefine_if_orphan(const char *tracefs, const char *system, const char *name)
{
	char owner[OWNER_NAME_SIZE];

	if (!owner_of(strcmp(system, "synthetic") ? system : name, owner))
		return true;
	int fd = open_instances(tracefs, owner);

	if (fd >= 0)
		close(fd);
	else if (errno == ENOENT)
		remove_definitions(tracefs, owner);
	return true;
}

struct dead_owner {
	char name[OWNER_NAME_SIZE];
	int lock;
};

static size_t claim_dead_owners(const char *tracefs, struct dead_owner **dead)
{
	int fd = open_instances(tracefs, "");
	DIR *dir = fd >= 0 && lock_soon(fd, LOCK_EX) ? fdopendir(fd) : NULL;
	size_t count = 0;

	for (struct dirent *entry; dir && (entry = readdir(dir));) {
		struct dead_owner owner;

		if (!owner_of(entry->d_name, owner.name) || entry->d_name[OWNER_LEN])
			continue;
		owner.lock = open_instances(tracefs, owner.name);
		if (owner.lock >= 0 && !flock(owner.lock, LOCK_EX | LOCK_NB))
			ARRAY_PUSH(*dead, count, owner);
		else if (owner.lock >= 0)
			close(owner.lock);
	}
	if (dir)
		closedir(dir);
	else if (fd >= 0)
		close(fd);
	return count;
}

static void sweep(const char *tracefs)
{
	struct dead_owner *dead = NULL;
	size_t count = claim_dead_owners(tracefs, &dead);

	for (size_t i = 0; i < count; i++) {
		remove_owner(tracefs, dead[i].name);
		close(dead[i].lock);
	}
	free(dead);
	each_definition(tracefs, tracefs, undefine_if_orphan);
}

static void close_all_from(int first)
{
	if (!close_range((unsigned)first, ~0U, 0))
		return;
	for (long fd = first, end = sysconf(_SC_OPEN_MAX); fd < end; fd++)
		close((int)fd);
}

/* Leaves the user's session, descriptors and directory, and the reach of `pkill systrail`. */
static void withdraw(int lifeline)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "tracefs-janitor");
	dup2(lifeline, STDIN_FILENO);
	for (int fd = STDOUT_FILENO; fd < tracefs_own_mount(); fd++)
		close(fd);
	close_all_from(MAX(STDOUT_FILENO, tracefs_own_mount() + 1));
	if (chdir("/"))
		return;
}

/* Returns the last order that came before the lifeline closed, with a handle if it is a pid. */
static pid_t await_end(int *handle)
{
	pid_t order = KILL_NOBODY;

	for (;;) {
		ssize_t got = read(STDIN_FILENO, &order, sizeof(order));

		if (got > 0 && order > 0)
			*handle = (int)syscall(SYS_pidfd_open, order, 0);
		else if (!got || (got < 0 && errno != EINTR))
			return order;
	}
}

static _Noreturn void serve(const char *tracefs, const char *owner, int lifeline)
{
	int handle = -1;

	withdraw(lifeline);
	sweep(tracefs);
	pid_t order = await_end(&handle);

	if (order == KILL_LISTED)
		kill_listed(tracefs, owner);
	else if (order != KILL_NOBODY)
		syscall(SYS_pidfd_send_signal, handle, SIGKILL, NULL, 0);
	int lock = open_instances(tracefs, owner);

	/* If a sweeper has it instead, both remove the same things, which does no harm. */
	if (lock >= 0)
		flock(lock, LOCK_EX | LOCK_NB);
	remove_owner(tracefs, owner);
	_exit(0);
}

bool janitor_start(struct janitor *janitor, const char *tracefs, struct error *error)
{
	uint64_t id;
	int ends[2];

	if (getrandom(&id, sizeof(id), GRND_NONBLOCK) != sizeof(id))
		id = monotonic_ns() * UINT64_C(0x9e3779b97f4a7c15);
	*janitor = (struct janitor){.lifeline = -1, .lock = -1};
	snprintf(janitor->name, sizeof(janitor->name), OWNER_PREFIX "%0*" PRIx64, OWNER_DIGITS,
		 id >> (64 - 4 * OWNER_DIGITS));
	if (pipe2(ends, O_CLOEXEC))
		return fail(error, "cannot start the clean-up process: %m");
	janitor->pid = fork();
	if (janitor->pid == 0)
		serve(tracefs, janitor->name, ends[0]);
	close(ends[0]);
	janitor->lifeline = ends[1];
	if (janitor->pid < 0)
		return fail(error, "cannot start the clean-up process: %m");
	/* Nothing is created until a signal to our process group can no longer reach it. */
	for (int i = 0; i < RETRIES * 100 && getsid(janitor->pid) == getsid(0); i++)
		usleep(50);
	return true;
}

int janitor_begin_claim(const char *tracefs)
{
	int claim = open_instances(tracefs, "");

	if (claim >= 0)
		lock_soon(claim, LOCK_SH);
	return claim;
}

void janitor_end_claim(struct janitor *janitor, const char *tracefs, int claim)
{
	int code = errno;

	janitor->lock = open_instances(tracefs, janitor->name);
	if (janitor->lock >= 0)
		lock_soon(janitor->lock, LOCK_EX);
	if (claim >= 0)
		close(claim);
	errno = code;
}

void janitor_kill_at_end(const struct janitor *janitor, pid_t whom)
{
	file_write_all(janitor->lifeline, &whom, sizeof(whom));
}

void janitor_release(struct janitor *janitor, bool wait)
{
	if (janitor->lock >= 0)
		close(janitor->lock);
	if (janitor->lifeline >= 0)
		close(janitor->lifeline);
	while (wait && janitor->pid > 0 && waitpid(janitor->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
}

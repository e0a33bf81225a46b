#include "symbols/debuginfod.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/own_files.h"
#include "base/units.h"

#define BRIEF_MS 1000
#define CACHE_VARIABLE "DEBUGINFOD_CACHE_PATH"
#define BUILD_ID_MAX 64
/* In the fetching process. */
#define LIFE_FD 3

/* libdw loads its client as a shared library. */
#ifdef STATIC_BUILD
#define FETCHING "the static binary cannot fetch"
#else
#define FETCHING "fetching"
#endif

struct debug_request {
	char *id;
	pid_t pid;
	int life; /* hangs up when the process ends; -1 once that has been seen */
};

struct debuginfod {
	struct debuginfod_voice voice;
	enum debuginfod_wait wait;
	struct debug_request *requests;
	size_t count;
	unsigned late_answers;
};

struct debuginfod *debuginfod_create(struct debuginfod_voice voice, enum debuginfod_wait wait)
{
	return xmemdup(&(struct debuginfod){voice, .wait = wait}, sizeof(struct debuginfod));
}

static bool has_ended(struct debug_request *request, int timeout_ms)
{
	struct pollfd life = {.fd = request->life};
	uint64_t since = monotonic_ns();
	int ready;

	if (request->life < 0)
		return true;
	while ((ready = poll(&life, 1, timeout_ms)) < 0 && errno == EINTR && file_may_wait(since))
		continue;
	if (ready <= 0)
		return false;
	close(request->life);
	request->life = -1;
	return true;
}

void debuginfod_destroy(struct debuginfod *self)
{
	for (size_t i = 0; self && i < self->count; i++) {
		struct debug_request *request = &self->requests[i];

		if (!has_ended(request, 0) && !kill(request->pid, SIGKILL)) {
			waitpid(request->pid, NULL, 0);
			close(request->life);
		}
		free(request->id);
	}
	if (self)
		free(self->requests);
	free(self);
}

void debuginfod_stop_waiting(struct debuginfod *self)
{
	if (self)
		self->wait = DEBUGINFOD_WAIT_NEVER;
}

static char *cache_folder(void)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	if (!servers || !servers[strspn(servers, " ")])
		return NULL;
	return getenv(CACHE_VARIABLE)
		       ? own_folder_make(CACHE_VARIABLE, ".cache/debuginfod_client", ".")
		       : own_folder_make("XDG_CACHE_HOME", ".cache", "debuginfod_client");
}

char *debuginfod_cache_path(const char *id)
{
	char *folder = *id ? cache_folder() : NULL;
	char *path = folder ? xasprintf("%s/%s/debuginfo", folder, id) : NULL;

	free(folder);
	return path;
}

/* With no folder to look in, libdw goes straight to libdebuginfod, which it loads only then. */
static void ask_servers(const char *id)
{
	char *nowhere = "";
	const Dwfl_Callbacks callbacks = {.debuginfo_path = &nowhere};
	Dwfl_Module *module = dwfl_report_module(dwfl_begin(&callbacks), "", 0, 1);
	uint8_t bytes[BUILD_ID_MAX];
	void *userdata = NULL;
	char *found = NULL;
	size_t size = 0;

	for (; size < sizeof(bytes) && *id; id += 2)
		bytes[size++] = (uint8_t)strtoul((char[]){id[0], id[1], '\0'}, NULL, 16);
	if (!dwfl_module_report_build_id(module, bytes, size, 0))
		dwfl_standard_find_debuginfo(module, &userdata, "", 0, NULL, NULL, 0, &found);
}

/* It must not keep our probes, our outputs or our priority, nor outlive us. */
static _Noreturn void run_fetch(const char *id, const char *cache, int life)
{
	int nothing = open("/dev/null", O_RDWR);
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setpriority(PRIO_PROCESS, 0, 0);
	for (int fd = 0; fd < LIFE_FD; fd++)
		dup2(nothing, fd);
	dup2(life, LIFE_FD);
	closefrom(LIFE_FD + 1);
	setenv(CACHE_VARIABLE, cache, true);
	ask_servers(id);
	_exit(0);
}

static struct debug_request start(const char *id)
{
	struct debug_request request = {xstrdup(id), .life = -1};
	char *cache = cache_folder();
	int ends[2];

	if (cache && !pipe2(ends, O_CLOEXEC)) {
		request.pid = fork();
		if (!request.pid)
			run_fetch(id, cache, ends[1]);
		close(ends[1]);
		request.life = ends[0];
	}
	free(cache);
	return request;
}

static void say(const struct debuginfod *self, const char *before, const char *name,
		const char *after)
{
	char *line = xasprintf("%s the debug info of %s%s", before, name, after);

	self->voice.say(self->voice.context, line);
	free(line);
}

bool debuginfod_fetch(struct debuginfod *self, const char *id, const char *name)
{
	static const int timeouts[] = {
		[DEBUGINFOD_WAIT_BRIEFLY] = BRIEF_MS, [DEBUGINFOD_WAIT_ALWAYS] = -1};

	if (!self)
		return true;
	for (size_t i = 0; i < self->count; i++)
		if (!strcmp(self->requests[i].id, id))
			return self->requests[i].life < 0;
	say(self, FETCHING, name, " from the servers in DEBUGINFOD_URLS");
	ARRAY_PUSH(self->requests, self->count, start(id));
	if (has_ended(&self->requests[self->count - 1], timeouts[self->wait]))
		return true;
	say(self, "going on without", name, " until it has come");
	return false;
}

static bool count_late_answers(struct debuginfod *self, int timeout_ms)
{
	unsigned before = self->late_answers;

	for (size_t i = 0; i < self->count; i++)
		self->late_answers +=
			self->requests[i].life >= 0 && has_ended(&self->requests[i], timeout_ms);
	return self->late_answers > before;
}

bool debuginfod_await(struct debuginfod *self)
{
	bool is_due = false;

	for (size_t i = 0; self && self->wait != DEBUGINFOD_WAIT_NEVER && i < self->count; i++)
		is_due |= self->requests[i].life >= 0;
	if (is_due)
		self->voice.say(self->voice.context,
				"that needs the debug info, so the trace starts when it has come");
	return is_due && count_late_answers(self, -1);
}

unsigned debuginfod_late_answers(struct debuginfod *self)
{
	if (!self)
		return 0;
	count_late_answers(self, 0);
	return self->late_answers;
}

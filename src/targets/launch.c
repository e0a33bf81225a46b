#include "targets/launch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "host/rights.h"

#define POSTED_STRINGS_MAX 1024

/* Shared with the child, which cannot report by a syscall without that showing in the trace. */
struct command_failure {
	int code;
	bool in_setup;
};

static bool is_program(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return false;
	errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
	return S_ISREG(status.st_mode) && (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH));
}

static char *find_program(const char *name, struct error *error)
{
	const char *search = getenv("PATH");

	if (strchr(name, '/')) {
		if (is_program(name))
			return xstrdup(name);
		error_set(error, "cannot run '%s': %m; %s", name,
			  errno == EACCES ? "make it executable with chmod +x" : "check the path");
		return NULL;
	}
	for (const char *at = search ? search : "/usr/local/bin:/usr/bin:/bin"; *name; at++) {
		int len = (int)strcspn(at, ":");
		char *path = xasprintf("%.*s/%s", len ? len : 1, len ? at : ".", name);

		if (is_program(path))
			return path;
		free(path);
		at += len;
		if (!*at)
			break;
	}
	error_set(error, "cannot run '%s': command not found in PATH; %s%s", name,
		  is_program(name) ? "for the one here, write ./"
				   : "check the name, or give its path",
		  is_program(name) ? name : "");
	return NULL;
}

/* -E NAME=VALUE sets a variable, and -E NAME removes it. */
static char **make_environment(const struct words *changes)
{
	char **envp = NULL;
	size_t count = 0;

	for (char **entry = environ; *entry; entry++)
		ARRAY_PUSH(envp, count, *entry);
	for (size_t i = 0; i < changes->count; i++) {
		char *change = changes->items[i];
		size_t len = strcspn(change, "=");
		bool sets = change[len];
		size_t kept = 0;

		for (size_t j = 0; j < count; j++) {
			bool same = !strncmp(envp[j], change, len) && envp[j][len] == '=';

			if (!same || sets)
				envp[kept++] = same ? change : envp[j];
			sets &= !same;
		}
		count = kept;
		if (sets)
			ARRAY_PUSH(envp, count, change);
	}
	ARRAY_PUSH(envp, count, NULL);
	return envp;
}

static char **make_arguments(const struct target_config *config)
{
	char **argv = NULL;
	size_t count = 0;

	ARRAY_PUSH(argv, count, config->argv0 ? (char *)config->argv0 : config->command[0]);
	while (argv[count - 1]) {
		char *next = config->command[count];

		ARRAY_PUSH(argv, count, next);
	}
	return argv;
}

/* A name from the user database, or the numbers UID:GID. */
static bool find_user(const char *name, uid_t *uid, gid_t *gid)
{
	const char *colon = strchr(name, ':');
	const struct passwd *user = colon ? NULL : getpwnam(name);
	char *first = xmemdup(name, strcspn(name, ":"));
	uint64_t ids[2] = {user ? user->pw_uid : 0, user ? user->pw_gid : 0};
	struct error ignored;
	bool found = user || (colon && parse_number(first, 0, UINT32_MAX - 1, &ids[0], &ignored) &&
			      parse_number(colon + 1, 0, UINT32_MAX - 1, &ids[1], &ignored));

	free(first);
	*uid = (uid_t)ids[0];
	*gid = (gid_t)ids[1];
	return found;
}

/* strace tries any path that exists, and shows its execve fail. */
static char *find_as_strace(const char *name, struct error *error)
{
	bool is_path = strchr(name, '/');
	struct stat status;

	if (is_path && !stat(name, &status))
		return xstrdup(name);
	int code = is_path ? errno : ENOENT;
	char *path = find_program(name, error);

	if (!path)
		error_set(error, "Can't stat '%s': %s", name, strerror(code));
	return path;
}

bool command_prepare(struct command *command, const struct config *config, struct error *error)
{
	const struct target_config *target = &config->target;
	uid_t uid;
	gid_t gid;

	*command = (struct command){.gate = -1, .as_strace = config->as_strace};
	if (target->user && !find_user(target->user, &uid, &gid))
		return fail(error,
			    config->as_strace ? "Cannot find user '%s'"
					      : "there is no user '%s'; -u takes a name from "
						"/etc/passwd, or UID:GID",
			    target->user);
	command->path =
		(config->as_strace ? find_as_strace : find_program)(target->command[0], error);
	command->argv = make_arguments(target);
	command->envp = make_environment(&target->environment);
	return command->path;
}

static bool become(const char *name)
{
	uid_t uid;
	gid_t gid;

	return find_user(name, &uid, &gid) &&
	       !(strchr(name, ':') ? setgroups(0, NULL) : initgroups(name, gid)) &&
	       !setresgid(gid, gid, gid) && !setresuid(uid, uid, uid);
}

static _Noreturn void hold_and_exec(const struct command *command,
				    const struct target_config *target, const int stdio[3],
				    int gate)
{
	ssize_t got;
	char byte;

	for (int fd = 0; fd < 3; fd++)
		if (stdio[fd] >= 0)
			dup2(stdio[fd], fd);
	if (target->user && !become(target->user)) {
		*command->failure = (struct command_failure){errno, true};
		_exit(1);
	}
	/* Those capabilities were given to the tracer. */
	prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0);
	do
		got = read(gate, &byte, 1);
	while (got < 0 && errno == EINTR);
	/* End of file means that systrail has died, and the command would run untraced. */
	if (got == 1) {
		execve(command->path, command->argv, command->envp);
		command->failure->code = errno;
	}
	_exit(1);
}

/* Like fork(), but it is the caller that gets 0, and a grandchild that gets the caller's id. */
static pid_t fork_daemon(unsigned level)
{
	pid_t command = getpid();
	pid_t middle = fork();

	if (middle != 0) {
		if (middle > 0)
			waitpid(middle, NULL, 0);
		return middle < 0 ? -1 : 0;
	}
	if (fork() != 0)
		_exit(0);
	if (level == 2)
		setpgid(0, 0);
	else if (level > 2)
		setsid();
	return command;
}

/* All that we open ourselves is closed by an exec. */
static void list_inherited(struct ids *fds)
{
	DIR *folder = opendir("/proc/self/fd");

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDERR_FILENO && !fcntl(fd, F_GETFD))
			ARRAY_PUSH(fds->items, fds->count, fd);
	}
	if (folder)
		closedir(folder);
}

bool command_fork(struct command *command, const struct target_config *config, const int stdio[3],
		  struct error *error)
{
	void *shared = mmap(NULL, sizeof(*command->failure), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ends[2];

	if (shared == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail(error, "cannot start '%s': %m", command->path);
	command->failure = shared;
	list_inherited(&command->inherited);
	command->foreign = config->daemonize;
	command->pid = command->foreign ? fork_daemon(config->daemonize) : fork();
	if (command->pid == 0) {
		close(ends[1]);
		hold_and_exec(command, config, stdio, ends[0]);
	}
	close(ends[0]);
	command->gate = ends[1];
	return command->pid > 0 || fail(error, "cannot start '%s': %m", command->path);
}

bool command_is_held(const struct command *command)
{
	return command->pid > 0 && command->gate >= 0;
}

static void post_piece(const struct notes *notes, const void *bytes, size_t size, uint32_t flags)
{
	struct note_memory head = {.address = (uintptr_t)bytes, .flags = flags};
	struct text note = {0};

	text_add(&note, &head, sizeof(head));
	text_add(&note, bytes, size);
	notes_post(notes, NOTE_LAUNCH, note.data, note.len);
	text_free(&note);
}

static void post_array(const struct notes *notes, char *const *array, bool strings)
{
	size_t count = 0;

	for (; array[count]; count++)
		if (strings && count < POSTED_STRINGS_MAX)
			post_piece(notes, array[count], strlen(array[count]) + 1, PIECE_STRING);
	post_piece(notes, array, (count + 1) * sizeof(*array), 0);
}

void command_post_arguments(const struct command *command, const struct notes *notes,
			    bool environment)
{
	post_piece(notes, command->path, strlen(command->path) + 1, PIECE_STRING);
	post_array(notes, command->argv, true);
	post_array(notes, command->envp, environment);
}

static void close_gate(struct command *command)
{
	if (command_is_held(command))
		close(command->gate);
	command->gate = -1;
}

void command_release(struct command *command)
{
	/* Whoever is at the other end of one must see the command close it. */
	while (command->inherited.count)
		close(command->inherited.items[--command->inherited.count]);
	send(command->gate, "", 1, MSG_NOSIGNAL);
	close_gate(command);
}

/* Unlike an attach, a seize sends no signal. The kernel ends it if systrail dies. */
bool command_release_until_loaded(struct command *command)
{
	/* Under a tracer without this right, a set-id program would not get its own. */
	bool seized = rights_have(CAP_SYS_PTRACE) &&
		      !ptrace(PTRACE_SEIZE, command->pid, NULL, (long)PTRACE_O_TRACEEXEC);
	siginfo_t info = {0};

	command_release(command);
	while (seized && waitid(P_PID, (id_t)command->pid, &info, WEXITED | WNOWAIT) &&
	       errno == EINTR)
		continue;
	if (info.si_code != CLD_TRAPPED) {
		/* Its real parent hears of an end only after its tracer. */
		if (seized && command->foreign)
			waitpid(command->pid, NULL, 0);
		return false;
	}
	int event = info.si_status >> 8;

	/* Something else came first: a signal, which it is to have, or a stop, which goes on. */
	if (event != PTRACE_EVENT_EXEC)
		ptrace(PTRACE_DETACH, command->pid, NULL, (long)(event ? 0 : info.si_status));
	return event == PTRACE_EVENT_EXEC;
}

void command_resume(const struct command *command)
{
	ptrace(PTRACE_DETACH, command->pid, NULL, NULL);
}

static bool check(struct command *command, int options)
{
	siginfo_t info = {0};

	if (command->foreign)
		return true;
	while (!command->ended && waitid(P_PID, (id_t)command->pid, &info, WEXITED | options) &&
	       errno == EINTR)
		continue;
	if (info.si_pid) {
		command->ended = true;
		command->status =
			info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status;
		command->status |= info.si_code == CLD_DUMPED ? WCOREFLAG : 0;
	}
	return command->ended;
}

bool command_has_ended(struct command *command)
{
	return check(command, WNOHANG | WNOWAIT);
}

/* What waitid() has to tell of these changes, which it will tell again. */
static bool has_changed(const struct command *command, int changes)
{
	siginfo_t info = {0};

	return waitid(P_PID, (id_t)command->pid, &info, changes | WNOHANG | WNOWAIT) || info.si_pid;
}

bool command_runs(const struct command *command)
{
	return command->pid > 0 && !command_is_held(command) && !command->foreign &&
	       !command->ended && !has_changed(command, WEXITED);
}

void command_signal(const struct command *command, int signal)
{
	if (has_changed(command, WSTOPPED))
		kill(command->pid, SIGCONT);
	kill(command->pid, signal);
}

bool command_reap_children(struct command *command, bool keep_command)
{
	for (;;) {
		siginfo_t info = {0};

		if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) || !info.si_pid)
			return true;
		if (info.si_pid == command->pid && command_has_ended(command) && keep_command)
			return false;
		waitpid(info.si_pid, NULL, __WALL);
	}
}

bool command_wait(struct command *command, struct error *error)
{
	close_gate(command);
	check(command, WNOWAIT);
	errno = command->failure->code;
	if (errno && command->failure->in_setup)
		return fail(error, "cannot change to the user of -u: %m");
	if (errno && command->as_strace)
		return fail(error, "exec: %m");
	if (errno == ENOEXEC)
		return fail(error, "cannot run '%s': %m; a script needs a #! line", command->path);
	if (errno == ENOENT)
		return fail(error, "cannot run '%s': its interpreter is missing (%m)",
			    command->path);
	return !errno || fail(error, "cannot run '%s': %m", command->path);
}

void command_free(struct command *command)
{
	bool ending = command_is_held(command) || command->ended;

	close_gate(command);
	if (ending)
		waitpid(command->pid, NULL, 0);
	if (command->failure)
		munmap(command->failure, sizeof(*command->failure));
	free(command->inherited.items);
	free(command->path);
	free(command->argv);
	free(command->envp);
}

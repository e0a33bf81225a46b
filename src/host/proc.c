#include "host/proc.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/target_files.h"

/* The kernel's PROC_PID_INIT_INO, which is fixed but not in the headers of older kernels. */
#define INITIAL_PID_NAMESPACE 0xEFFFFFFCU

bool ids_contain(const struct ids *ids, pid_t id)
{
	for (size_t i = 0; i < ids->count; i++)
		if (ids->items[i] == id)
			return true;
	return false;
}

bool proc_in_pid_namespace(void)
{
	struct stat status;

	return !stat("/proc/self/ns/pid", &status) && status.st_ino != INITIAL_PID_NAMESPACE;
}

bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

void proc_list(struct ids *ids, pid_t pid)
{
	char *path = pid ? xasprintf("/proc/%d/task", pid) : xstrdup("/proc");
	DIR *dir = opendir(path);

	free(path);
	if (!dir)
		return;
	for (struct dirent *entry; (entry = readdir(dir));) {
		pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

		if (id > 0)
			ARRAY_PUSH(ids->items, ids->count, id);
	}
	closedir(dir);
}

static int32_t status_field(const char *status, const char *label)
{
	const char *line = strstr(status, label);

	return line ? (int32_t)strtol(line + strlen(label), NULL, 10) : 0;
}

/* The native one, if the file does not tell. */
static enum abi program_abi(const char *path)
{
	unsigned char ident[EI_NIDENT] = {0};
	int fd = target_file_open("", path, 0);
	bool narrow = fd >= 0 && read(fd, ident, sizeof(ident)) == sizeof(ident) &&
		      !memcmp(ident, ELFMAG, SELFMAG) && ident[EI_CLASS] == ELFCLASS32;

	if (fd >= 0)
		close(fd);
	return narrow ? host_arch.compat : host_arch.native;
}

bool proc_name(pid_t tid, char *name, size_t size)
{
	struct text line = {0};
	bool found = file_read(&line, "/proc/%d/comm", tid) && line.len;

	if (found)
		snprintf(name, size, "%.*s", (int)line.len - 1, line.data);
	text_free(&line);
	return found;
}

bool proc_describe(pid_t tid, struct note_thread *thread)
{
	struct text text = {0};
	bool found = file_read(&text, "/proc/%d/status", tid);
	char program[32];

	snprintf(program, sizeof(program), "/proc/%d/exe", tid);
	*thread = (struct note_thread){
		.tid = tid,
		.pid = status_field(text.data, "\nTgid:"),
		.parent_pid = status_field(text.data, "\nPPid:"),
		.abi = program_abi(program),
	};
	proc_name(tid, thread->comm, sizeof(thread->comm));
	text_free(&text);
	return found && thread->pid;
}

/* Outside task/, the kernel adds up all the threads of the process at each read. */
static bool read_stat(pid_t id, bool one_thread, struct proc_stat *stat)
{
	enum {
		STATE = 3,
		PARENT = 4,
		THREADS = 20,
		START = 22,
		EXIT_CODE = 52
	};
	struct text text = {0};

	if (one_thread)
		file_read(&text, "/proc/%d/task/%d/stat", id, id);
	else
		file_read(&text, "/proc/%d/stat", id);
	/* The name, which is field 2, may hold spaces and parentheses. */
	const char *at = strrchr(text.data, ')');
	bool found = at;

	*stat = (struct proc_stat){0};
	for (int field = STATE; at && (at = strchr(at, ' ')); field++) {
		at++;
		if (field == STATE)
			stat->state = *at;
		else if (field == PARENT)
			stat->parent = (pid_t)strtol(at, NULL, 10);
		else if (field == THREADS)
			stat->threads = (int)strtol(at, NULL, 10);
		else if (field == START)
			stat->start_ticks = strtoull(at, NULL, 10);
		else if (field == EXIT_CODE)
			stat->exit_status = (int)strtol(at, NULL, 10);
	}
	text_free(&text);
	return found;
}

bool proc_stat(pid_t pid, struct proc_stat *stat)
{
	return read_stat(pid, false, stat);
}

bool proc_thread_stat(pid_t tid, struct proc_stat *stat)
{
	return read_stat(tid, true, stat);
}

/* As in ps, or 0 if it is gone. */
static char thread_state(pid_t tid)
{
	struct proc_stat stat;

	read_stat(tid, true, &stat);
	return stat.state;
}

bool proc_is_alive(pid_t tid)
{
	char state = proc_is_ours() ? thread_state(tid) : 0;

	/* /proc also fails for lack of descriptors or memory, and asking by a signal needs neither.
	 */
	if (!state)
		return !kill(tid, 0) || errno != ESRCH;
	return state != 'Z' && state != 'X';
}

/* The folder has a link for each thread, besides its own two. */
bool proc_has_other_threads(pid_t pid)
{
	char path[32];
	struct stat status;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return !stat(path, &status) && status.st_nlink > 3;
}

bool proc_is_stopped(pid_t tid)
{
	char state = thread_state(tid);

	return state == 'T' || state == 't';
}

int proc_stop_signal(pid_t pid)
{
	struct proc_stat stat;

	if (!proc_stat(pid, &stat) || stat.state != 'T')
		return -1;
	return stat.exit_status > 0 && stat.exit_status < NSIG ? stat.exit_status : 0;
}

bool proc_blocked_call(pid_t tid, struct note_blocked *call)
{
	struct text text = {0};
	char *at;

	/* "running", or -1 outside a syscall; else the number, six arguments, sp and pc. */
	file_read(&text, "/proc/%d/syscall", tid);
	call->nr = (int32_t)strtol(text.data, &at, 10);
	bool blocked = at != text.data && call->nr >= 0;

	for (size_t i = 0; blocked && i < COUNT_OF(call->args); i++)
		call->args[i] = strtoull(at, &at, 16);
	/* A kernel thread shows zeros throughout. */
	blocked = blocked && strtoull(at, NULL, 16);
	text_free(&text);
	return blocked;
}

bool proc_blocked_place(pid_t tid, uint64_t *sp, uint64_t *pc)
{
	struct text text = {0};
	char *last = file_read(&text, "/proc/%d/syscall", tid) ? strrchr(text.data, ' ') : NULL;
	char *before = last ? memrchr(text.data, ' ', (size_t)(last - text.data)) : NULL;

	*sp = before ? strtoull(before, NULL, 16) : 0;
	*pc = before ? strtoull(last, NULL, 16) : 0;
	text_free(&text);
	return *sp;
}

static bool has_root(pid_t tid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/root", tid);
	return file_allows(path, F_OK) || errno != ENOENT;
}

pid_t proc_living_thread(pid_t pid)
{
	struct ids threads = {0};
	pid_t living = pid;

	if (pid > 0 && !has_root(pid))
		proc_list(&threads, pid);
	for (size_t i = 0; i < threads.count && living == pid; i++)
		if (has_root(threads.items[i]))
			living = threads.items[i];
	free(threads.items);
	return living;
}

#include "tracker/descriptors/descriptors_effects.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/openat2.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/fanotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "model/endpoint.h"
#include "syscalls/open_flags.h"
#include "syscalls/row.h"
#include "syscalls/status.h"
#include "syscalls/view.h"
#include "tracker/descriptors/captured_files.h"

/* As effect.flags_arg. */
enum {
	NEVER_CLOSES = -1,
	ALWAYS_CLOSES = -2
};

struct change {
	struct descriptors *table;
	const struct call *call;
	const struct effect *effect;
};

struct effect {
	const char *call;
	void (*apply)(const struct change *change);
	int flags_arg;		/* holds the close-on-exec flag */
	uint32_t close_on_exec; /* that flag */
	const char *name;	/* of what the call makes */
	bool at_entry;
	bool moves;   /* renames or removes a file, which the BPF capture sees for itself */
	bool informs; /* changes nothing, so a table stays right without it */
};

static int argument(const struct change *change, int index)
{
	return (int)change->call->args[index];
}

static bool closes_on_exec(const struct change *change)
{
	const struct effect *effect = change->effect;

	if (effect->flags_arg < 0)
		return effect->flags_arg == ALWAYS_CLOSES;
	return change->call->args[effect->flags_arg] & effect->close_on_exec;
}

static void set(const struct change *change, int fd, struct description *description, bool closes)
{
	const struct call *call = change->call;

	descriptors_set(change->table, fd, description, closes,
			call->finish > call->start ? call->finish : call->start + 1);
}

static void set_result(const struct change *change, struct description *description, bool closes)
{
	set(change, (int)change->call->ret, description, closes);
}

static struct span whole_string(const struct call *call, enum memory_time time, int index)
{
	bool cut;
	struct span string = memory_string(&call->memory, time, call->args[index], &cut);

	return cut ? (struct span){0} : string;
}

static struct description *path_at(const struct change *change, int directory, int index,
				   bool follows_link)
{
	return description_of_path(descriptors_before(change->call, directory),
				   whole_string(change->call, MEMORY_BEFORE, index), follows_link);
}

static void opened(const struct change *change, int directory, int index, uint64_t flags)
{
	bool follows_link = open_follows_link(change->call->abi, flags);

	set_result(change,
		   open_is_unnamed(flags) ? NULL : path_at(change, directory, index, follows_link),
		   flags & O_CLOEXEC);
}

static void do_open(const struct change *change)
{
	opened(change, AT_FDCWD, 0, change->call->args[1]);
}

static void do_creat(const struct change *change)
{
	opened(change, AT_FDCWD, 0, 0);
}

static void do_openat(const struct change *change)
{
	opened(change, argument(change, 0), 1, change->call->args[2]);
}

static void do_openat2(const struct change *change)
{
	struct open_how how;

	if (memory_read(&change->call->memory, MEMORY_BEFORE, change->call->args[2], &how,
			sizeof(how)) &&
	    !(how.resolve & RESOLVE_IN_ROOT))
		opened(change, argument(change, 0), 1, how.flags);
	else
		set_result(change, NULL, false);
}

static void do_named(const struct change *change)
{
	set_result(change, description_create(xstrdup(change->effect->name)),
		   closes_on_exec(change));
}

static void do_pidfd(const struct change *change)
{
	struct description *description = description_create(xstrdup(PIDFD_NAME));

	description->detail = xasprintf("pid:%d", argument(change, 0));
	set_result(change, description, true);
}

static void do_signalfd(const struct change *change)
{
	if (argument(change, 0) == -1)
		do_named(change);
}

static void do_memfd(const struct change *change)
{
	struct span name = whole_string(change->call, MEMORY_BEFORE, 0);
	struct description *memfd = NULL;

	if (name.data) {
		memfd = description_create(xasprintf("/memfd:%s", (const char *)name.data));
		memfd->deleted = true;
	}
	set_result(change, memfd, closes_on_exec(change));
}

static void duplicate(const struct change *change, bool closes)
{
	if (change->call->ret != argument(change, 0))
		set_result(change,
			   description_hold(descriptors_before(change->call, argument(change, 0))),
			   closes);
}

static void do_dup(const struct change *change)
{
	duplicate(change, closes_on_exec(change));
}

static void mark_close_on_exec(const struct change *change, bool closes)
{
	int fd = argument(change, 0);
	const struct slot *slot = descriptors_slot(change->table, fd);

	if (slot)
		descriptors_set(change->table, fd, description_hold(slot->description), closes,
				slot->since);
	else
		set(change, fd, NULL, closes);
}

static void do_fcntl(const struct change *change)
{
	int command = argument(change, 1);

	if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
		duplicate(change, command == F_DUPFD_CLOEXEC);
	else if (command == F_SETFD)
		mark_close_on_exec(change, argument(change, 2) & FD_CLOEXEC);
}

static void do_ioctl(const struct change *change)
{
	int request = argument(change, 1);

	if (request == FIOCLEX || request == FIONCLEX)
		mark_close_on_exec(change, request == FIOCLEX);
}

static void do_close(const struct change *change)
{
	if (argument(change, 0) >= 0 &&
	    (!change->table->files->sealed || descriptors_slot(change->table, argument(change, 0))))
		set(change, argument(change, 0), NULL, false);
}

static void do_close_range(const struct change *change)
{
	const uint64_t *args = change->call->args;

	if (args[2] & CLOSE_RANGE_UNSHARE)
		descriptors_unshare(change->table, CLONE_FILES);
	descriptors_close_range(change->table, (uint32_t)args[0], (uint32_t)args[1],
				args[2] & CLOSE_RANGE_CLOEXEC);
}

static struct description *new_socket(const char *protocol)
{
	struct description *socket = description_create(xstrdup("socket"));

	socket->protocol = protocol;
	return socket;
}

static struct description *requested_socket(const struct change *change)
{
	return new_socket(
		endpoint_protocol(argument(change, 0), argument(change, 1), argument(change, 2)));
}

static void do_socket(const struct change *change)
{
	set_result(change, requested_socket(change), closes_on_exec(change));
}

static void do_pair(const struct change *change)
{
	const char *name = change->effect->name;
	int32_t fds[2];

	if (!memory_read(&change->call->memory, MEMORY_AFTER, change->call->args[name ? 0 : 3], fds,
			 sizeof(fds)))
		return;
	for (size_t i = 0; i < COUNT_OF(fds); i++)
		if (fds[i] >= 0)
			set(change, fds[i],
			    name ? description_create(xstrdup(name)) : requested_socket(change),
			    closes_on_exec(change));
}

/* The endpoint in arguments 1 and 2, which the call read or wrote. */
static char *endpoint(const struct call *call, enum memory_time time, bool exact)
{
	struct span address = memory_at(&call->memory, time, call->args[1]);
	uint32_t size = (uint32_t)call->args[2];
	uint32_t room;

	if (time == MEMORY_AFTER &&
	    (!memory_read(&call->memory, MEMORY_BEFORE, call->args[2], &room, sizeof(room)) ||
	     !memory_read(&call->memory, MEMORY_AFTER, call->args[2], &size, sizeof(size)) ||
	     room < size))
		return NULL;
	return endpoint_text(address, size, exact);
}

static void do_accept(const struct change *change)
{
	const struct description *listener = descriptors_before(change->call, argument(change, 0));
	const char *protocol = listener ? listener->protocol : NULL;

	if (listener && listener->detail)
		protocol = endpoint_protocol_of(listener->detail);
	struct description *socket = new_socket(protocol);

	if (listener && listener->local && !endpoint_is_wildcard(listener->local))
		socket->local = xstrdup(listener->local);
	socket->accepted = true;
	socket->peer = endpoint(change->call, MEMORY_AFTER, true);
	set_result(change, socket, closes_on_exec(change));
}

static void learn(const struct change *change, bool peer, enum memory_time time)
{
	struct description *socket = descriptors_before(change->call, argument(change, 0));

	if (!socket || socket->name[0] == '/')
		return;
	char *text = endpoint(change->call, time, peer);
	char **field = peer ? &socket->peer : &socket->local;

	if (!text && time == MEMORY_AFTER)
		return;
	free(*field);
	*field = text;
	if (time == MEMORY_AFTER)
		return;
	/* What /proc said, and a wildcard address, no longer hold once the socket has moved on. */
	if (socket->detail) {
		socket->protocol = endpoint_protocol_of(socket->detail);
		free(socket->detail);
		socket->detail = NULL;
	}
	if (peer && socket->local && endpoint_is_wildcard(socket->local)) {
		free(socket->local);
		socket->local = NULL;
	}
}

static void do_bind(const struct change *change)
{
	learn(change, false, MEMORY_BEFORE);
}

static void do_connect(const struct change *change)
{
	learn(change, true, MEMORY_BEFORE);
}

static void do_getsockname(const struct change *change)
{
	learn(change, false, MEMORY_AFTER);
}

static void do_getpeername(const struct change *change)
{
	learn(change, true, MEMORY_AFTER);
}

/* A stat of a descriptor tells what no other call does: an inode, or a device's numbers. */
static void learn_status(const struct change *change, uint64_t address)
{
	struct description *file = descriptors_before(change->call, argument(change, 0));
	struct stat status;

	if (!file || !syscall_read_status(change->call, address, &status))
		return;
	if (!strcmp(file->name, "pipe") || !strcmp(file->name, "socket")) {
		char *name = xasprintf("%s:[%ju]", file->name, (uintmax_t)status.st_ino);

		free(file->name);
		file->name = name;
	} else if (!file->detail && (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))) {
		file->detail = xasprintf("%s %u:%u", S_ISCHR(status.st_mode) ? "char" : "block",
					 major(status.st_rdev), minor(status.st_rdev));
	}
}

static void do_fstat(const struct change *change)
{
	learn_status(change, change->call->args[1]);
}

static void do_fstatat(const struct change *change)
{
	struct span path = whole_string(change->call, MEMORY_BEFORE, 1);

	if (path.data && !path.size)
		learn_status(change, change->call->args[2]);
}

static void do_chdir(const struct change *change)
{
	set(change, AT_FDCWD, path_at(change, AT_FDCWD, 0, true), false);
}

static void do_fchdir(const struct change *change)
{
	set(change, AT_FDCWD,
	    description_hold(descriptors_before(change->call, argument(change, 0))), false);
}

/* Each path is given as the places of its folder's descriptor, or -1, and of itself. */
static void moved(const struct change *change, const int from[2], const int to[2], bool swaps)
{
	struct description *paths[2] = {0};

	for (int i = 0; !change->table->files->is_captured && i < (to ? 2 : 1); i++) {
		const int *path = i ? to : from;

		paths[i] = path_at(change, path[0] < 0 ? AT_FDCWD : argument(change, path[0]),
				   path[1], false);
	}
	if (paths[0] && (paths[1] || !to))
		descriptors_move(change->table, paths[0]->name, to ? paths[1]->name : NULL, swaps);
	description_release(paths[0]);
	description_release(paths[1]);
}

static void do_unlink(const struct change *change)
{
	moved(change, (int[]){-1, 0}, NULL, false);
}

static void do_unlinkat(const struct change *change)
{
	moved(change, (int[]){0, 1}, NULL, false);
}

static void do_rename(const struct change *change)
{
	moved(change, (int[]){-1, 0}, (int[]){-1, 1}, false);
}

static void do_renameat(const struct change *change)
{
	moved(change, (int[]){0, 1}, (int[]){2, 3}, false);
}

static void do_renameat2(const struct change *change)
{
	moved(change, (int[]){0, 1}, (int[]){2, 3}, argument(change, 4) & RENAME_EXCHANGE);
}

static void do_new_root(const struct change *change)
{
	set(change, AT_FDCWD, NULL, false);
}

static void do_setns(const struct change *change)
{
	if (!argument(change, 1) || argument(change, 1) & CLONE_NEWNS)
		do_new_root(change);
}

static void do_unshare(const struct change *change)
{
	uint64_t flags = change->call->args[0];

	descriptors_unshare(change->table,
			    flags & (CLONE_NEWNS | CLONE_NEWUSER) ? flags | CLONE_FS : flags);
}

#define PLAIN(call_, apply_) \
	{ \
		.call = #call_, .apply = (apply_), .flags_arg = NEVER_CLOSES \
	}
#define INFORMS(call_, apply_) \
	{ \
		.call = #call_, .apply = (apply_), .informs = true \
	}
#define MOVES(call_, apply_) \
	{ \
		.call = #call_, .apply = (apply_), .moves = true, .informs = true \
	}
#define MAKES(call_, apply_, arg, flag, name_) \
	{ \
		.call = #call_, .apply = (apply_), .flags_arg = (arg), .close_on_exec = (flag), \
		.name = (name_) \
	}
#define ANONYMOUS(call, arg, flag, name) MAKES(call, do_named, arg, flag, "anon_inode:" name)

static const struct effect effects[] = {
	/* Another thread can be given the number again before these two return. */
	{.call = "close", .apply = do_close, .at_entry = true},
	{.call = "close_range", .apply = do_close_range, .at_entry = true},
	PLAIN(open, do_open),
	PLAIN(creat, do_creat),
	PLAIN(openat, do_openat),
	PLAIN(openat2, do_openat2),
	PLAIN(dup, do_dup),
	PLAIN(dup2, do_dup),
	MAKES(dup3, do_dup, 2, O_CLOEXEC, NULL),
	PLAIN(fcntl, do_fcntl),
	PLAIN(fcntl64, do_fcntl),
	PLAIN(ioctl, do_ioctl),
	MAKES(pipe, do_pair, NEVER_CLOSES, 0, "pipe"),
	MAKES(pipe2, do_pair, 1, O_CLOEXEC, "pipe"),
	MAKES(socket, do_socket, 1, SOCK_CLOEXEC, NULL),
	MAKES(socketpair, do_pair, 1, SOCK_CLOEXEC, NULL),
	PLAIN(accept, do_accept),
	MAKES(accept4, do_accept, 3, SOCK_CLOEXEC, NULL),
	PLAIN(bind, do_bind),
	PLAIN(connect, do_connect),
	INFORMS(getsockname, do_getsockname),
	INFORMS(getpeername, do_getpeername),
	INFORMS(fstat, do_fstat),
	INFORMS(newfstatat, do_fstatat),
	MAKES(memfd_create, do_memfd, 1, MFD_CLOEXEC, NULL),
	MAKES(signalfd, do_signalfd, NEVER_CLOSES, 0, SIGNALFD_NAME),
	MAKES(signalfd4, do_signalfd, 3, O_CLOEXEC, SIGNALFD_NAME),
	ANONYMOUS(eventfd, NEVER_CLOSES, 0, "[eventfd]"),
	ANONYMOUS(eventfd2, 1, O_CLOEXEC, "[eventfd]"),
	ANONYMOUS(epoll_create, NEVER_CLOSES, 0, "[eventpoll]"),
	ANONYMOUS(epoll_create1, 0, O_CLOEXEC, "[eventpoll]"),
	ANONYMOUS(timerfd_create, 1, O_CLOEXEC, "[timerfd]"),
	ANONYMOUS(inotify_init, NEVER_CLOSES, 0, "inotify"),
	ANONYMOUS(inotify_init1, 0, O_CLOEXEC, "inotify"),
	ANONYMOUS(fanotify_init, 0, FAN_CLOEXEC, "[fanotify]"),
	ANONYMOUS(userfaultfd, 0, O_CLOEXEC, "[userfaultfd]"),
	ANONYMOUS(perf_event_open, 4, PERF_FLAG_FD_CLOEXEC, "[perf_event]"),
	PLAIN(pidfd_open, do_pidfd),
	ANONYMOUS(io_uring_setup, ALWAYS_CLOSES, 0, "[io_uring]"),
	MOVES(unlink, do_unlink),
	MOVES(rmdir, do_unlink),
	MOVES(unlinkat, do_unlinkat),
	MOVES(rename, do_rename),
	MOVES(renameat, do_renameat),
	MOVES(renameat2, do_renameat2),
	PLAIN(chdir, do_chdir),
	PLAIN(fchdir, do_fchdir),
	PLAIN(pivot_root, do_new_root),
	PLAIN(setns, do_setns),
	PLAIN(unshare, do_unshare),
};

/* By syscall_index(). Filled in once, and constant from then on. */
static const struct effect *by_row[SYSCALL_ROWS_MAX];

static void index_effects(void)
{
	for (size_t i = 0; i < COUNT_OF(effects); i++) {
		const struct syscall *syscall = syscall_by_name(effects[i].call);

		if (syscall)
			by_row[syscall_index(syscall)] = &effects[i];
	}
}

static const struct effect *effect_of(const struct syscall *syscall)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, index_effects);
	return by_row[syscall_index(syscall_counterpart(syscall))];
}

void descriptors_needed_calls(struct syscall_set *set)
{
	for (size_t i = 0; i < syscall_count(); i++) {
		const struct effect *effect = effect_of(syscall_at(i));

		if ((effect && !effect->informs) || syscall_row(syscall_at(i))->result == RET_FD)
			syscall_set_add(set, syscall_at(i));
	}
}

void descriptors_moving_calls(struct syscall_set *set)
{
	for (size_t i = 0; i < syscall_count(); i++)
		if (effect_of(syscall_at(i)) && effect_of(syscall_at(i))->moves)
			syscall_set_add(set, syscall_at(i));
}

bool descriptors_change_names(const struct call *call)
{
	const struct effect *effect = call->syscall ? effect_of(call->syscall) : NULL;

	return effect && (effect->moves || effect->apply == do_chdir);
}

bool descriptors_need_memory(const struct syscall *syscall)
{
	static void (*const readers[])(const struct change *) = {
		do_open, do_creat,  do_openat,	do_openat2, do_pair,
		do_bind, do_accept, do_connect, do_memfd,   do_chdir};
	const struct effect *effect = effect_of(syscall);

	for (size_t i = 0; effect && i < COUNT_OF(readers); i++)
		if (effect->apply == readers[i])
			return true;
	return false;
}

static void apply_entry(struct descriptors *table, const struct call *call)
{
	struct change change = {table, call, effect_of(call->syscall)};

	if (change.effect && change.effect->at_entry && !call->lacks_entry)
		change.effect->apply(&change);
}

static void apply_result(struct descriptors *table, const struct call *call)
{
	struct change change = {table, call, effect_of(call->syscall)};
	const struct effect *effect = change.effect;
	bool under_way = effect && effect->apply == do_connect && call->error == EINPROGRESS;

	if ((call->error && !under_way) || call->ret > INT32_MAX || (!call->error && call->ret < 0))
		return;
	if (effect && (!effect->at_entry || call->lacks_entry) && !call->args_unknown)
		effect->apply(&change);
	else if (syscall_row(call->syscall)->result == RET_FD)
		set_result(&change, NULL, false);
	else if (effect && call->args_unknown && !effect->informs && effect->apply != do_connect)
		descriptors_forget(table);
}

void descriptors_enter(struct task *task, struct call *call)
{
	struct view view;
	struct form form;

	descriptors_unpin(call);
	if (!task->descriptors || !call->syscall)
		return;
	captured_files_apply(call, task->descriptors, call->start);
	view_open(&view, &form, call);
	for (unsigned i = 0; i < form.count; i++) {
		const struct item *item = form.items[i];
		int fd = (int)view_argument(&view, item, i);

		if (item->type == &as_dirfd || (item->type == &as_fd && fd >= 0))
			descriptors_pin(call, task->descriptors, fd, (int)i);
	}
	if (syscall_row(call->syscall)->classes & FILES)
		descriptors_pin(call, task->descriptors, AT_FDCWD, -1);
	apply_entry(task->descriptors, call);
}

void descriptors_leave(struct task *task, struct call *call)
{
	if (!task->descriptors || !call->syscall)
		return;
	if (call->end == CALL_RETURNED)
		apply_result(task->descriptors, call);
	captured_files_apply(call, task->descriptors, MAX(call->finish, call->start + 1));
}

#include "tracker/failures/standings.h"

#include <linux/capability.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/map.h"
#include "host/proc.h"
#include "syscalls/subjects.h"
#include "syscalls/view.h"

#define UNCHANGED UINT32_MAX
#define NEW_VIEWS (CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWNET)

struct standings {
	struct sink sink;
	struct map threads; /* by tid */
	void (*by_syscall[SYSCALL_ROWS_MAX])(struct standing *standing, const struct call *call);
};

static uint32_t id_in(const struct call *call, const char *name)
{
	return (uint32_t)subject_argument(call, name, UNCHANGED);
}

/* Whether capabilities come or go depends on bits that are not followed: in doubt, it has them. */
static void set_user(struct standing *standing, const struct call *call)
{
	uint32_t uid = id_in(call, "uid") & id_in(call, "euid") & id_in(call, "fsuid");
	uint32_t real =
		standing->uid ? id_in(call, "ruid") : id_in(call, "ruid") & id_in(call, "uid");

	standing->real_uid = real == UNCHANGED ? standing->real_uid : real;
	if (uid == UNCHANGED)
		return;
	if (!uid != !standing->uid)
		standing->capabilities = uid ? 0 : UINT64_MAX;
	standing->uid = uid;
}

static void set_group(struct standing *standing, const struct call *call)
{
	uint32_t gid = id_in(call, "gid") & id_in(call, "egid") & id_in(call, "fsgid");

	standing->gid = gid == UNCHANGED ? standing->gid : gid;
}

static void set_groups(struct standing *standing, const struct call *call)
{
	size_t count = (uint32_t)call->args[0];

	standing->group_count = count;
	if (count &&
	    (count > STANDING_GROUPS_MAX || syscall_dialect(call->syscall, call->abi).short_ids ||
	     !memory_read(&call->memory, MEMORY_BEFORE, call->args[1], standing->groups,
			  count * sizeof(gid_t))))
		standing->group_count = SIZE_MAX;
}

static void set_capabilities(struct standing *standing, const struct call *call)
{
	struct __user_cap_data_struct sets[2];

	standing->capabilities =
		memory_read(&call->memory, MEMORY_BEFORE, call->args[1], sets, sizeof(sets))
			? (uint64_t)sets[1].effective << 32 | sets[0].effective
			: UINT64_MAX;
}

static void set_limit(struct standing *standing, const struct call *call)
{
	uint64_t resource = subject_argument(call, "resource", RLIM_NLIMITS);
	uint64_t wide = subject_argument(call, "new_limit", 0);
	uint64_t address = subject_argument(call, "rlim", wide);
	uint64_t soft = 0;

	if (!address || resource >= RLIM_NLIMITS || subject_argument(call, "pid", 0))
		return;
	standing->limits[resource] = memory_read(&call->memory, MEMORY_BEFORE, address, &soft,
						 wide ? sizeof(soft) : abi_word_size(call->abi))
					     ? soft
					     : RLIM_INFINITY;
}

static void add_filter(struct standing *standing, const struct call *call)
{
	standing->has_seccomp |=
		!syscall_is_among(call->syscall, "prctl") || call->args[0] == PR_SET_SECCOMP;
}

static void move_apart(struct standing *standing, const struct call *call)
{
	standing->is_apart |=
		!syscall_is_among(call->syscall, "unshare") || call->args[0] & NEW_VIEWS;
}

#define CLONES "clone clone3"

static const struct {
	const char *calls;
	void (*apply)(struct standing *standing, const struct call *call);
} changes[] = {
	{"setuid setreuid setresuid setfsuid setuid32 setreuid32 setresuid32 setfsuid32", set_user},
	{"setgid setregid setresgid setfsgid setgid32 setregid32 setresgid32 setfsgid32",
	 set_group},
	{"setgroups setgroups32", set_groups},
	{"capset", set_capabilities},
	{"setrlimit prlimit64", set_limit},
	{"seccomp prctl", add_filter},
	{"unshare setns chroot pivot_root", move_apart},
	{CLONES, NULL},
};

void standings_needed_calls(struct syscall_set *set)
{
	for (size_t i = 0; i < syscall_count(); i++)
		for (size_t j = 0; j < COUNT_OF(changes); j++)
			if (syscall_is_among(syscall_at(i), changes[j].calls))
				syscall_set_add(set, syscall_at(i));
}

/* A command starts where systrail is, and with its limits. */
static struct thread_standing *thread_of_task(struct standings *self, const struct task *task)
{
	struct thread_standing *thread = map_get(&self->threads, (uint32_t)task->tid);

	if (thread)
		return thread;
	thread = xcalloc(1, sizeof(*thread));
	map_put(&self->threads, (uint32_t)task->tid, thread);
	memset(thread->now.limits, 0xff, sizeof(thread->now.limits));
	thread->now.is_apart = task->parent_pid != getpid();
	if (proc_is_ours())
		standing_read(&thread->now, task->tid);
	return thread;
}

const struct thread_standing *standings_of(struct sink *standings, const struct task *task)
{
	return thread_of_task((struct standings *)standings, task);
}

static void on_enter(struct sink *sink, const struct call *call)
{
	uint64_t flags = call->args[0];

	if (!subjects_known(call) || !(syscall_classes(call->syscall) & PROCESS))
		return;
	if (syscall_is_among(call->syscall, "clone3") &&
	    !memory_read(&call->memory, MEMORY_BEFORE, call->args[0], &flags, sizeof(flags)))
		flags = NEW_VIEWS;
	thread_of_task((struct standings *)sink, call->task)->spawns_apart =
		syscall_is_among(call->syscall, CLONES) && flags & NEW_VIEWS;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct standings *self = (struct standings *)sink;
	struct thread_standing *thread = thread_of_task(self, call->task);

	thread->is_seen |= call->kind == CALL_SYSCALL;
	if (subjects_known(call) && call->end == CALL_RETURNED && !call->error &&
	    self->by_syscall[syscall_index(call->syscall)])
		self->by_syscall[syscall_index(call->syscall)](&thread->now, call);
}

/* A program that has ended by now may have had other ids from its file. */
static void see_program(struct standing *standing, const struct task_event *event)
{
	struct target_look program;

	if (proc_is_ours() && standing_read(standing, event->task->tid))
		return;
	if (standing->uid)
		standing->capabilities = 0;
	if (event->path && *event->path == '/' && target_file_look("", event->path, &program) &&
	    program.status.stx_mode & (S_ISUID | S_ISGID))
		standing->has_ids = false;
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct standings *self = (struct standings *)sink;
	const struct thread_standing *parent =
		event->change == TASK_BORN ? map_get(&self->threads, (uint32_t)event->other) : NULL;

	if (event->change != TASK_EXEC)
		free(map_remove(&self->threads, (uint32_t)event->task->tid));
	if (parent) {
		struct thread_standing child = {parent->now, .is_seen = true};

		child.now.is_apart |= parent->spawns_apart;
		map_put(&self->threads, (uint32_t)event->task->tid, xmemdup(&child, sizeof(child)));
	} else if (event->change == TASK_EXEC) {
		see_program(&thread_of_task(self, event->task)->now, event);
	} else if (event->change < TASK_EXEC) {
		thread_of_task(self, event->task);
	}
}

/* Any of the calls may be among the lost ones. */
static void on_lost(struct sink *sink, const struct lost_event *event)
{
	if (event->kind == LOST_RECORDS && !event->probe)
		map_free(&((struct standings *)sink)->threads, free);
}

static void on_destroy(struct sink *sink)
{
	map_free(&((struct standings *)sink)->threads, free);
	free(sink);
}

struct sink *standings_create(void)
{
	static const struct sink_ops ops = {.enter = on_enter,
					    .leave = on_leave,
					    .task = on_task,
					    .lost = on_lost,
					    .destroy = on_destroy};
	struct standings *self = xcalloc(1, sizeof(*self));

	self->sink.ops = &ops;
	for (size_t i = 0; i < syscall_count(); i++)
		for (size_t j = 0; j < COUNT_OF(changes); j++)
			if (syscall_is_among(syscall_at(i), changes[j].calls))
				self->by_syscall[i] = changes[j].apply;
	return &self->sink;
}

/* Bringing threads into the trace, and taking them out. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "host/carriers.h"
#include "host/descriptor_seed.h"
#include "session/session.h"
#include "source/peek.h"
#include "source/tracefs/syscall_events.h"

/* The kernel follows the births of listed threads, so this only ends a race with a busy spawner. */
#define SCANS_MAX 16

static bool contains(const struct ids *ids, pid_t id)
{
	for (size_t i = 0; i < ids->count; i++)
		if (ids->items[i] == id)
			return true;
	return false;
}

/* The note goes out before the id is listed, so no record is ever a stranger's. */
static void announce(struct targets *targets, struct note_thread *thread)
{
	struct session *session = targets->session;

	thread->kernel_tid = pid_list_translate(&session->pids, thread->tid);
	if (!thread->kernel_tid)
		return;
	notes_post(session->notes, NOTE_THREAD, thread, sizeof(*thread));
	ARRAY_PUSH(targets->fresh, targets->fresh_count, *thread);
	map_put(&targets->fresh_ids, (uint32_t)thread->tid, targets);
	targets->found_compat |= thread->abi != host_arch.native;
}

static void scan_process(struct targets *targets, pid_t pid)
{
	struct note_thread thread;
	struct ids tids = {0};

	if (targets->session->config->target.follow)
		proc_list(&tids, pid);
	else
		ARRAY_PUSH(tids.items, tids.count, pid);
	for (size_t i = 0; i < tids.count; i++) {
		pid_t tid = tids.items[i];

		if (!map_get(&targets->live, (uint32_t)tid) &&
		    !map_get(&targets->fresh_ids, (uint32_t)tid) && proc_is_alive(tid) &&
		    proc_describe(tid, &thread))
			announce(targets, &thread);
	}
	free(tids.items);
}

static bool list_fresh(struct targets *targets, size_t first, struct error *error)
{
	struct session *session = targets->session;
	struct source_threads threads = {0};

	for (size_t i = first; i < targets->fresh_count; i++) {
		const struct note_thread *thread = &targets->fresh[i];
		bool first_of_process = i == first || thread->pid != thread[-1].pid;
		bool launched = thread->state == THREAD_LAUNCHED;

		ARRAY_PUSH(threads.items, threads.count,
			   (struct source_thread){thread->kernel_tid, thread->tid, thread->pid,
						  launched ? ORIGIN_LAUNCHED : ORIGIN_FOUND});
		/* A thread that execs goes on under its leader's id. Until then that id's records
		 * are dropped. */
		if (first_of_process && thread->tid != thread->pid)
			source_threads_add_id(&threads,
					      pid_list_translate(&session->pids, thread->pid));
	}
	bool ok = session_add_threads(session, &threads, error);

	targets->changed_until = monotonic_ns();
	free(threads.items);
	return ok;
}

static bool check_process(const struct session *session, pid_t pid, struct error *error)
{
	struct note_thread thread;
	struct ids tids = {0};
	bool alive = false;

	if (!proc_is_ours())
		return fail(error, "cannot attach: /proc is missing or belongs to another pid "
				   "namespace; run 'mount -t proc proc /proc'");
	if (!proc_describe(pid, &thread))
		return fail(error,
			    session->config->as_strace
				    ? "attach: ptrace(PTRACE_SEIZE, %d): No such process"
				    : "cannot attach to %d: no such process; find the id with ps "
				      "or pidof",
			    pid);
	if (thread.pid == getpid() ||
	    (session->instance && pid == instance_janitor(session->instance)))
		return fail(error, "cannot attach to %d: that is systrail itself", pid);
	if (session->config->target.follow)
		proc_list(&tids, pid);
	for (size_t i = 0; i < tids.count && !alive; i++)
		alive = proc_is_alive(tids.items[i]);
	free(tids.items);
	return alive || proc_is_alive(pid) ||
	       fail(error,
		    "cannot attach to %d: it has exited; if only its first thread has, add -f",
		    pid);
}

static void announce_command(struct targets *targets)
{
	struct session *session = targets->session;
	pid_t pid = session->command.pid;
	struct note_thread thread = {.tid = pid,
				     .pid = pid,
				     .parent_pid = getpid(),
				     .abi = host_arch.native,
				     .state = THREAD_LAUNCHED,
				     .comm = "systrail"};

	command_post_arguments(
		&session->command, session->notes,
		!syscall_set_has(&session->config->style.abbreviated, syscall_by_name("execve")));
	ARRAY_PUSH(targets->roots.items, targets->roots.count, pid);
	targets->found_compat |= command_is_compat(&session->command);
	announce(targets, &thread);
}

/* With event-fork, the threads and children that ours create later are left out too. */
bool targets_list_machine(struct targets *targets, struct error *error)
{
	struct session *session = targets->session;
	int outputs[] = {STDERR_FILENO, session->pipeline.output.fd, STDOUT_FILENO};
	struct source_threads excluded = {0};
	struct ids ours = {0};
	struct ids ids = {0};

	carriers_find(&ours, outputs, session->prompt ? 3 : 2);
	ARRAY_PUSH(ours.items, ours.count, getpid());
	ARRAY_PUSH(ours.items, ours.count, instance_janitor(session->instance));
	for (size_t i = 0; i < ours.count; i++)
		proc_list(&ids, ours.items[i]);
	for (size_t i = 0; i < ids.count; i++)
		source_threads_add_id(&excluded, ids.items[i]);
	ids.count = 0;
	proc_list(&ids, 0);
	for (size_t i = 0; i < ids.count; i++)
		if (!contains(&ours, ids.items[i]))
			scan_process(targets, ids.items[i]);
	bool ok = sources_remove(&session->sources, &excluded, error);

	free(excluded.items);
	free(ours.items);
	free(ids.items);
	return ok;
}

bool targets_list_initial(struct targets *targets, struct error *error)
{
	struct session *session = targets->session;
	const struct target_config *config = &session->config->target;

	if (config->all && (proc_in_pid_namespace() || !proc_is_ours()))
		return fail(error,
			    "--all would trace processes that this pid namespace cannot see; run "
			    "it on the host, or use -f -p 1 here");
	if (config->command)
		announce_command(targets);
	for (size_t i = 0; i < config->pid_count; i++) {
		/* As in strace, the trace goes on with those that can be had. */
		if (check_process(session, config->pids[i], error))
			ARRAY_PUSH(targets->roots.items, targets->roots.count, config->pids[i]);
		else if (targets->roots.count || i + 1 < config->pid_count)
			session_say(session, "%s", error->text);
		else
			return false;
	}
	for (size_t i = !!config->command; i < targets->roots.count; i++)
		scan_process(targets, targets->roots.items[i]);
	return list_fresh(targets, 0, error);
}

/* The inputs follow at once: with thousands of threads, the tracker would ask for them too late. */
static void post_blocked(struct session *session, const struct note_thread *thread,
			 const struct note_blocked *blocked)
{
	struct task task = {.tid = thread->tid};
	struct call call = {
		.task = &task,
		.start = monotonic_ns(),
		.syscall = syscall_by_number(thread->abi, blocked->nr),
		.abi = thread->abi,
		.nr = blocked->nr,
		.found_blocked = true,
	};

	memcpy(call.args, blocked->args, sizeof(call.args));
	session->notes->post(session->notes->context, NOTE_BLOCKED, call.start, blocked,
			     sizeof(*blocked));
	if (session->capture->reads_late && session_captures(session->config))
		peek_inputs(session->notes, &call, thread->kernel_tid, &session->config->style);
	if (session->config->user_stacks)
		peek_stack(session->notes, &call, thread->kernel_tid, session->capture);
}

/* A thread that a debugger holds has no signal to show. */
static void post_stop(struct session *session, const struct note_thread *thread)
{
	struct note_id stop = {thread->tid, proc_stop_signal(thread->tid)};

	if (stop.value >= 0)
		notes_post(session->notes, NOTE_STOPPED, &stop, sizeof(stop));
}

static void ask_what_it_does(struct session *session, const struct note_thread *thread, bool seed)
{
	struct note_blocked blocked = {.kernel_tid = thread->kernel_tid};
	struct note_id gone = {.tid = thread->tid};

	if (!proc_is_ours())
		return;
	if (seed && session_streams_descriptors(session->config))
		descriptor_seed(session->notes, thread->tid, thread->kernel_tid);
	if (thread->state == THREAD_LAUNCHED)
		return;
	/* /proc shows the last call of a stopped thread, though that has returned. */
	if (proc_is_stopped(thread->tid))
		post_stop(session, thread);
	else if (proc_blocked_call(thread->tid, &blocked))
		post_blocked(session, thread, &blocked);
	else if (!proc_is_alive(thread->tid))
		notes_post(session->notes, NOTE_GONE, &gone, sizeof(gone));
}

static void say_attached(struct session *session, pid_t pid)
{
	const struct config *config = session->config;
	struct ids tids = {0};

	if (config->filter.quiet & QUIET_ATTACH)
		return;
	proc_list(&tids, pid);
	if (tids.count > 1 && config->target.follow)
		session_say(session, "Process %d attached with %zu threads", pid, tids.count);
	else
		session_say(session, "Process %d attached", pid);
	if (proc_is_stopped(pid) && !config->as_strace)
		session_say(session,
			    "Process %d is stopped, and makes no calls until it is continued", pid);
	if (tids.count > 1 && !config->target.follow && !config->as_strace)
		session_say(session, "only one of its %zu threads is traced; -f traces them all",
			    tids.count);
	if (tids.count > 1 && !config->target.follow && config_tracks_descriptors(config))
		session_say(session,
			    "a descriptor that another thread replaces keeps its old name");
	free(tids.items);
}

/* Scans the roots from first on until a scan finds no thread that the kernel has not listed. */
static bool settle(struct targets *targets, size_t first, struct error *error)
{
	struct session *session = targets->session;
	bool ok = true;

	for (int scan = 0; ok && scan < SCANS_MAX; scan++) {
		uint64_t changed_at = session->pids.changed_at;
		size_t known = targets->fresh_count;

		for (size_t i = first; i < targets->roots.count; i++)
			scan_process(targets, targets->roots.items[i]);
		if (targets->fresh_count == known)
			break;
		ok = (!targets->found_compat || syscall_events_use_raw(session->syscalls, error)) &&
		     list_fresh(targets, known, error);
		if (session->pids.changed_at == changed_at)
			break;
	}
	for (size_t i = 0; ok && i < targets->fresh_count; i++)
		ask_what_it_does(session, &targets->fresh[i],
				 !i || targets->fresh[i].pid != targets->fresh[i - 1].pid);
	targets->fresh_count = 0;
	map_free(&targets->fresh_ids, NULL);
	targets->changed_until = monotonic_ns();
	for (size_t i = first; ok && i < targets->roots.count; i++)
		say_attached(session, targets->roots.items[i]);
	return ok;
}

bool targets_settle_initial(struct targets *targets, struct error *error)
{
	return settle(targets, !!targets->session->config->target.command, error);
}

bool targets_attach(struct targets *targets, pid_t pid, struct error *error)
{
	if (targets->session->config->target.all || map_get(&targets->live, (uint32_t)pid) ||
	    contains(&targets->roots, pid))
		return fail(error, "%d is traced already", pid);
	if (targets->session->config->target.kill_on_exit)
		return fail(error,
			    "cannot attach under --kill-on-exit, which is only for the command");
	if (!check_process(targets->session, pid, error))
		return false;
	ARRAY_PUSH(targets->roots.items, targets->roots.count, pid);
	return settle(targets, targets->roots.count - 1, error);
}

bool targets_has_root(const struct targets *targets, pid_t pid)
{
	return contains(&targets->roots, pid);
}

bool targets_drop_root(struct targets *targets, pid_t pid)
{
	struct ids *roots = &targets->roots;
	size_t kept = 0;

	for (size_t i = 0; i < roots->count; i++)
		if (roots->items[i] != pid)
			roots->items[kept++] = roots->items[i];
	bool dropped = kept < roots->count;

	roots->count = kept;
	return dropped;
}

bool targets_detach(struct targets *targets, pid_t pid, struct error *error)
{
	struct session *session = targets->session;
	struct source_threads ids = {0};
	size_t cursor = 0;

	if (pid == session->command.pid && command_is_held(&session->command))
		return fail(error, "%d has not started, and would run untraced; use quit", pid);
	for (const struct live_thread *thread; (thread = map_next(&targets->live, &cursor));) {
		if (thread->pid != pid && thread->tid != pid)
			continue;
		notes_post(session->notes, NOTE_DETACH, &(struct note_id){.tid = thread->tid},
			   sizeof(struct note_id));
		source_threads_add_id(&ids, thread->kernel_tid);
	}
	bool ok = ids.count ? sources_remove(&session->sources, &ids, error)
			    : fail(error, "%d is not being traced", pid);

	free(ids.items);
	if (ok)
		targets_drop_root(targets, pid);
	if (ok && !(session->config->filter.quiet & QUIET_ATTACH))
		session_say(session, "Process %d detached", pid);
	return ok;
}

/* Bringing threads into the trace. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "host/process_search.h"
#include "session/session.h"
#include "session/sources.h"
#include "source/tracefs/syscall_events.h"

/* The kernel follows the births of listed threads, so this only ends a race with a busy spawner. */
#define SCANS_MAX 16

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

static void scan_threads(struct targets *targets, const struct ids *tids)
{
	struct note_thread thread;

	for (size_t i = 0; i < tids->count; i++) {
		pid_t tid = tids->items[i];

		if (!map_get(&targets->live, (uint32_t)tid) &&
		    !map_get(&targets->fresh_ids, (uint32_t)tid) && proc_is_alive(tid) &&
		    proc_describe(tid, &thread))
			announce(targets, &thread);
	}
}

static void scan_process(struct targets *targets, pid_t pid)
{
	struct ids tids = {0};

	if (targets->session->config->target.follow)
		proc_list(&tids, pid);
	else
		ARRAY_PUSH(tids.items, tids.count, pid);
	scan_threads(targets, &tids);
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

static bool check_proc(struct error *error)
{
	return proc_is_ours() ||
	       fail(error, "cannot attach: /proc is missing or belongs to another pid namespace; "
			   "run 'mount -t proc proc /proc'");
}

static bool check_process(const struct session *session, pid_t pid, struct error *error)
{
	struct note_thread thread;
	struct ids tids = {0};
	bool alive = false;

	if (!check_proc(error))
		return false;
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
	const struct ids *ours = &targets->selection.ours;
	struct source_threads excluded = {0};
	struct ids ids = {0};

	selection_find_ours(&targets->selection);
	for (size_t i = 0; i < ours->count; i++)
		proc_list(&ids, ours->items[i]);
	for (size_t i = 0; i < ids.count; i++)
		source_threads_add_id(&excluded, ids.items[i]);
	ids.count = 0;
	proc_list(&ids, 0);
	for (size_t i = 0; i < ids.count; i++)
		if (!ids_contain(ours, ids.items[i]))
			scan_process(targets, ids.items[i]);
	bool ok = sources_remove(&session->sources, &excluded, error);

	free(excluded.items);
	free(ids.items);
	return ok;
}

static bool is_traced(const struct targets *targets, pid_t pid)
{
	return map_get(&targets->live, (uint32_t)pid) || ids_contain(&targets->roots, pid);
}

/* Each process that the selection adds to the trace becomes a root. */
static void scan_selected(struct targets *targets)
{
	struct ids found = {0};

	selection_find(&targets->selection, &found);
	for (size_t i = 0; i < found.count; i++) {
		size_t known = targets->fresh_count;

		scan_process(targets, found.items[i]);
		if (targets->fresh_count > known && !is_traced(targets, found.items[i]))
			ARRAY_PUSH(targets->roots.items, targets->roots.count, found.items[i]);
	}
	free(found.items);
}

/* Before the process is listed, so that none of the children is one that -f has followed. */
static void mention_tree(struct targets *targets, pid_t pid)
{
	const struct config *config = targets->session->config;
	struct ids below = {0};
	size_t left_out = 0;

	if (!config->target.follow || config->as_strace || config->filter.quiet & QUIET_ATTACH ||
	    ids_contain(&targets->selection.trees, pid))
		return;
	processes_below(&(struct ids){&pid, 1}, &below);
	for (size_t i = 0; i < below.count; i++)
		left_out += !is_traced(targets, below.items[i]) && proc_is_alive(below.items[i]);
	if (left_out)
		session_say(targets->session,
			    "%d has %zu running descendant%s, which -f leaves out; --tree %d takes "
			    "them all",
			    pid, left_out, left_out > 1 ? "s" : "", pid);
	free(below.items);
}

static bool select_initial(struct selection *selection, const struct target_config *config,
			   struct error *error)
{
	for (size_t i = 0; i < config->tree_count; i++)
		ARRAY_PUSH(selection->trees.items, selection->trees.count, config->trees[i]);
	for (size_t i = 0; i < config->names.count; i++)
		if (!selection_add_name(selection, config->names.items[i], error))
			return fail(error, "--name: %s", error->text);
	for (size_t i = 0; i < config->cgroups.count; i++)
		if (!selection_add_cgroup(selection, config->cgroups.items[i], error))
			return fail(error, "--cgroup: %s", error->text);
	return !selection_is_open(selection) || check_proc(error);
}

/*
 * Before Linux 5.16 the pid list needs a real id, or it would be empty and trace everybody. The
 * janitor's will do, as it sleeps to the end.
 */
static bool list_placeholder(struct session *session, struct error *error)
{
	int32_t id = pid_list_translate(&session->pids, instance_janitor(session->instance));

	return id ? pid_list_add(&session->pids, &(struct kernel_ids){&id, 1}, error)
		  : fail(error, "the tracefs janitor has ended");
}

bool targets_list_initial(struct targets *targets, struct error *error)
{
	struct session *session = targets->session;
	const struct target_config *config = &session->config->target;

	if (config->all && (proc_in_pid_namespace() || !proc_is_ours()))
		return fail(error,
			    "--all would trace processes that this pid namespace cannot see; run "
			    "it on the host, or use -f -p 1 here");
	targets->selection = (struct selection){
		.outputs = {STDERR_FILENO, session->pipeline.output.fd, STDOUT_FILENO},
		.output_count = session->prompt ? 3 : 2,
		.janitor = instance_janitor(session->instance),
	};
	if (!select_initial(&targets->selection, config, error))
		return false;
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
	size_t given = targets->roots.count;

	for (size_t i = !!config->command; i < given; i++)
		scan_process(targets, targets->roots.items[i]);
	scan_selected(targets);
	for (size_t i = !!config->command; i < given; i++)
		mention_tree(targets, targets->roots.items[i]);
	return (!selection_is_open(&targets->selection) || list_placeholder(session, error)) &&
	       list_fresh(targets, 0, error);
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

static bool await_arrivals(struct session *session, struct error *error)
{
	struct error cause;

	if (!selection_is_open(&session->targets.selection))
		return true;
	/* The records that are stood in for are those of raw_syscalls. */
	if (event_announce(session->instance, "raw_syscalls", "sys_enter", error) < 0 ||
	    (!config_only_samples(session->config) &&
	     !syscall_events_use_raw(session->syscalls, error)))
		return false;
	if (!selection_await(&session->targets.selection, session->arrivals, &cause))
		session_say(session,
			    "cannot watch for new processes by BPF: %s\n"
			    "looking for them four times a second, which misses their first calls",
			    cause.text);
	return true;
}

void targets_announce_listed(struct targets *targets, const struct ids *tids)
{
	scan_threads(targets, tids);
	targets_finish_fresh(targets, true);
}

/*
 * Scans the roots from first on, and with search set the selection, until a scan finds no thread
 * that the kernel has not listed.
 */
static bool settle(struct targets *targets, size_t first, bool search, struct error *error)
{
	struct session *session = targets->session;
	bool ok = await_arrivals(session, error);

	for (int scan = 0; ok && scan < SCANS_MAX; scan++) {
		uint64_t changed_at = session->pids.changed_at;
		size_t known = targets->fresh_count;

		for (size_t i = first; i < targets->roots.count; i++)
			scan_process(targets, targets->roots.items[i]);
		if (search)
			scan_selected(targets);
		if (targets->fresh_count == known)
			break;
		ok = (!targets->found_compat || syscall_events_use_raw(session->syscalls, error)) &&
		     list_fresh(targets, known, error);
		if (session->pids.changed_at == changed_at)
			break;
	}
	targets_finish_fresh(targets, ok);
	targets->selection.trees.count = 0;
	for (size_t i = first; ok && i < targets->roots.count; i++)
		say_attached(session, targets->roots.items[i]);
	return ok;
}

/* Settles a name or a cgroup that has just been added. */
static bool settle_selection(struct targets *targets, size_t first, struct error *error)
{
	struct session *session = targets->session;
	bool ok = settle(targets, first, true, error);

	if (ok && targets->roots.count == first && selection_is_open(&targets->selection) &&
	    !(session->config->filter.quiet & QUIET_ATTACH))
		session_say(session, "no untraced process matches now; waiting for one");
	return ok;
}

bool targets_settle_initial(struct targets *targets, struct error *error)
{
	return settle_selection(targets, !!targets->session->config->target.command, error);
}

static bool may_attach(const struct targets *targets, struct error *error)
{
	return !targets->session->config->target.kill_on_exit ||
	       fail(error, "cannot attach under --kill-on-exit, which is only for the command");
}

bool targets_attach(struct targets *targets, pid_t pid, struct error *error)
{
	if (targets->session->config->target.all || is_traced(targets, pid))
		return fail(error, "%d is traced already", pid);
	if (!may_attach(targets, error) || !check_process(targets->session, pid, error))
		return false;
	mention_tree(targets, pid);
	ARRAY_PUSH(targets->roots.items, targets->roots.count, pid);
	return settle(targets, targets->roots.count - 1, false, error);
}

static bool may_select(const struct targets *targets, struct error *error)
{
	const struct target_config *config = &targets->session->config->target;

	if (config->all)
		return fail(error, "every process is traced already");
	if (!config->follow)
		return fail(error, "this trace does not follow children; start systrail with -f");
	return may_attach(targets, error) && check_proc(error);
}

bool targets_add_tree(struct targets *targets, pid_t pid, struct error *error)
{
	size_t first = targets->roots.count;

	if (!may_select(targets, error) || !check_process(targets->session, pid, error))
		return false;
	if (!is_traced(targets, pid))
		ARRAY_PUSH(targets->roots.items, targets->roots.count, pid);
	ARRAY_PUSH(targets->selection.trees.items, targets->selection.trees.count, pid);
	return settle(targets, first, true, error) &&
	       (targets->roots.count > first ||
		fail(error, "%d and its descendants are traced already", pid));
}

bool targets_add_name(struct targets *targets, const char *glob, struct error *error)
{
	return may_select(targets, error) && selection_add_name(&targets->selection, glob, error) &&
	       settle_selection(targets, targets->roots.count, error);
}

bool targets_add_cgroup(struct targets *targets, const char *word, struct error *error)
{
	return may_select(targets, error) &&
	       selection_add_cgroup(&targets->selection, word, error) &&
	       settle_selection(targets, targets->roots.count, error);
}

void targets_search(struct targets *targets)
{
	struct error error;

	if (selection_is_open(&targets->selection) &&
	    !settle(targets, targets->roots.count, true, &error))
		session_say(targets->session, "%s", error.text);
}

/* One that has inherited what the sources need, or was traced before, lacks at most its listing. */
static void take_arrival(struct targets *targets, const struct note_thread *arrival,
			 struct source_threads *known)
{
	struct live_thread *thread = map_get(&targets->live, (uint32_t)arrival->tid);

	if (!thread || !proc_is_alive(arrival->tid))
		return;
	if (thread->added_at != NOT_ADDED) {
		source_threads_add_id(known, arrival->kernel_tid);
		return;
	}
	thread->added_at = monotonic_ns();
	ARRAY_PUSH(targets->fresh, targets->fresh_count, *arrival);
	if (arrival->tid == arrival->pid && !ids_contain(&targets->roots, arrival->pid) &&
	    !map_get(&targets->live, (uint32_t)arrival->parent_pid))
		ARRAY_PUSH(targets->roots.items, targets->roots.count, arrival->pid);
}

void targets_admit(struct targets *targets)
{
	struct session *session = targets->session;
	struct source_threads known = {0};
	struct source_threads all = {0};
	size_t first = targets->roots.count;
	struct error error;

	if (!targets->arrived_count)
		return;
	for (size_t i = 0; i < targets->arrived_count; i++) {
		take_arrival(targets, &targets->arrived[i], &known);
		source_threads_add_id(&all, targets->arrived[i].kernel_tid);
	}
	targets->arrived_count = 0;
	bool ok = (!targets->fresh_count || list_fresh(targets, 0, &error)) &&
		  (!known.count || session_add_threads(session, &known, &error)) &&
		  targets->selection.kernel->hand_over(session->arrivals, &all, &error);

	targets_finish_fresh(targets, ok);
	if (!ok)
		session_say(session, "%s", error.text);
	for (size_t i = first; ok && i < targets->roots.count; i++)
		say_attached(session, targets->roots.items[i]);
	if (all.count >= MOVED_THREADS_MAX)
		targets_search(targets);
	free(known.items);
	free(all.items);
}

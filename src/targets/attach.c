/* Bringing threads into the trace. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "host/process_search.h"
#include "output/needs.h"
#include "syscalls/set.h"
#include "targets/targets.h"

/* The kernel follows the births of listed threads, so this only ends a race with a busy spawner. */
#define SCANS_MAX 16

/* The note goes out before the id is listed, so no record is ever a stranger's. */
static void announce(struct targets *targets, struct note_thread *thread, bool is_selected)
{
	const struct surroundings *run = &targets->run;
	struct call_source *selector = run->selector;

	thread->kernel_tid = pid_list_translate(run->pids, thread->tid);
	if (!thread->kernel_tid)
		return;
	if (selector && run->calls_by_tracefs &&
	    selector->ops->takes(selector, thread->kernel_tid, is_selected))
		thread->state = THREAD_SELECTED;
	notes_post(run->notes, NOTE_THREAD, thread, sizeof(*thread));
	ARRAY_PUSH(targets->fresh, targets->fresh_count, *thread);
	map_put(&targets->fresh_ids, (uint32_t)thread->tid, targets);
}

static void scan_threads(struct targets *targets, const struct ids *tids, bool are_selected)
{
	struct note_thread thread;

	for (size_t i = 0; i < tids->count; i++) {
		pid_t tid = tids->items[i];

		if (!map_get(&targets->live, (uint32_t)tid) &&
		    !map_get(&targets->fresh_ids, (uint32_t)tid) && proc_is_alive(tid) &&
		    proc_describe(tid, &thread))
			announce(targets, &thread, are_selected);
	}
}

static void scan_process(struct targets *targets, pid_t pid, bool is_selected)
{
	struct ids tids = {0};

	if (targets->run.config->target.follow)
		proc_list(&tids, pid);
	else
		ARRAY_PUSH(tids.items, tids.count, pid);
	scan_threads(targets, &tids, is_selected);
	free(tids.items);
}

static bool list_fresh(struct targets *targets, size_t first, struct error *error)
{
	const struct surroundings *run = &targets->run;
	struct source_threads threads = {0};

	for (size_t i = first; i < targets->fresh_count; i++) {
		const struct note_thread *thread = &targets->fresh[i];
		bool first_of_process = i == first || thread->pid != thread[-1].pid;
		bool launched = thread->state == THREAD_LAUNCHED;

		ARRAY_PUSH(threads.items, threads.count,
			   (struct source_thread){thread->kernel_tid, thread->tid, thread->pid,
						  launched ? ORIGIN_LAUNCHED : ORIGIN_FOUND,
						  thread->state == THREAD_SELECTED});
		/* A thread that execs goes on under its leader's id. Until then that id's records
		 * are dropped. */
		if (first_of_process && thread->tid != thread->pid)
			source_threads_add_id(&threads, pid_list_translate(run->pids, thread->pid));
	}
	bool ok = targets_add_threads(targets, &threads, error);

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

static bool check_process(const struct surroundings *run, pid_t pid, struct error *error)
{
	struct note_thread thread;
	struct ids tids = {0};
	bool alive = false;

	if (!check_proc(error))
		return false;
	if (!proc_describe(pid, &thread))
		return fail(error,
			    run->config->as_strace
				    ? "attach: ptrace(PTRACE_SEIZE, %d): No such process"
				    : "cannot attach to %d: no such process; find the id with ps "
				      "or pidof",
			    pid);
	if (thread.pid == getpid() || pid == run->janitor)
		return fail(error, "cannot attach to %d: that is systrail itself", pid);
	if (run->config->target.follow)
		proc_list(&tids, pid);
	for (size_t i = 0; i < tids.count && !alive; i++)
		alive = proc_is_alive(tids.items[i]);
	free(tids.items);
	return alive || proc_is_alive(pid) ||
	       fail(error,
		    "cannot attach to %d: it has exited; if only its first thread has, add -f",
		    pid);
}

/*
 * Checks a process that the user has named, and announces its threads. It may end before tracing is
 * on, with no record, so the handle that will give its status is opened first.
 */
static bool take_named(struct targets *targets, pid_t pid, struct error *error)
{
	size_t known = targets->fresh_count;

	if (!check_process(&targets->run, pid, error))
		return false;
	if (map_get(&targets->fresh_ids, (uint32_t)pid))
		return true;
	targets_hold_status(targets, pid);
	scan_process(targets, pid, false);
	if (targets->fresh_count == known)
		return fail(error, "cannot attach to %d: it has exited", pid);
	ARRAY_PUSH(targets->roots.items, targets->roots.count, pid);
	return true;
}

static void announce_command(struct targets *targets)
{
	const struct surroundings *run = &targets->run;
	const struct config *config = run->config;
	const struct syscall *execve = syscall_by_name("execve");
	pid_t pid = run->command->pid;
	struct note_thread thread = {.tid = pid,
				     .pid = pid,
				     .parent_pid = getpid(),
				     .abi = host_arch.native,
				     .state = THREAD_LAUNCHED,
				     .comm = "systrail"};

	if (config->interactive || syscall_set_has(&config->filter.syscalls, execve))
		command_post_arguments(run->command, run->notes,
				       !syscall_set_has(&config->style.abbreviated, execve));
	ARRAY_PUSH(targets->roots.items, targets->roots.count, pid);
	announce(targets, &thread, false);
}

/* With event-fork, the threads and children that ours create later are left out too. */
bool targets_list_machine(struct targets *targets, struct error *error)
{
	const struct surroundings *run = &targets->run;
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
			scan_process(targets, ids.items[i], false);
	bool ok = sources_remove(run->sources, &excluded, error);

	free(excluded.items);
	free(ids.items);
	return ok;
}

static bool is_traced(const struct targets *targets, pid_t pid)
{
	return map_get(&targets->live, (uint32_t)pid) || ids_contain(&targets->roots, pid);
}

/* Each process that this adds to the trace becomes a root. */
static void scan_found(struct targets *targets, struct ids *found, bool are_selected)
{
	for (size_t i = 0; i < found->count; i++) {
		size_t known = targets->fresh_count;

		scan_process(targets, found->items[i], are_selected);
		if (targets->fresh_count > known && !is_traced(targets, found->items[i]))
			ARRAY_PUSH(targets->roots.items, targets->roots.count, found->items[i]);
	}
	found->count = 0;
}

static void scan_selected(struct targets *targets)
{
	struct ids found = {0};

	selection_find_trees(&targets->selection, &found);
	scan_found(targets, &found, false);
	selection_find_matches(&targets->selection, &found);
	scan_found(targets, &found, true);
	free(found.items);
}

/* Before the process is listed, so that none of the children is one that -f has followed. */
static void mention_tree(struct targets *targets, pid_t pid)
{
	const struct config *config = targets->run.config;
	struct ids below = {0};
	size_t left_out = 0;

	if (!config->target.follow || config->as_strace || config->filter.quiet & QUIET_ATTACH ||
	    ids_contain(&targets->selection.trees, pid))
		return;
	processes_below(&(struct ids){&pid, 1}, &below);
	for (size_t i = 0; i < below.count; i++)
		left_out += !is_traced(targets, below.items[i]) && proc_is_alive(below.items[i]);
	if (left_out)
		voice_say(targets->run.voice,
			  "%d has %zu running descendant%s, which -f leaves out; --tree %d takes "
			  "them all",
			  pid, left_out, left_out > 1 ? "s" : "", pid);
	free(below.items);
}

static bool select_container(struct targets *targets, const char *word, struct error *error)
{
	return chosen_containers_add(&targets->selection.containers, word,
				     &targets->selection.cgroups, targets->run.voice, error);
}

static bool select_initial(struct targets *targets, struct error *error)
{
	const struct target_config *config = &targets->run.config->target;
	struct selection *selection = &targets->selection;

	for (size_t i = 0; i < config->tree_count; i++)
		ARRAY_PUSH(selection->trees.items, selection->trees.count, config->trees[i]);
	for (size_t i = 0; i < config->names.count; i++)
		if (!selection_add_name(selection, config->names.items[i], error))
			return fail(error, "--name: %s", error->text);
	for (size_t i = 0; i < config->cgroups.count; i++)
		if (!selection_add_cgroup(selection, config->cgroups.items[i], error))
			return fail(error, "--cgroup: %s", error->text);
	for (size_t i = 0; i < config->containers.count; i++)
		if (!select_container(targets, config->containers.items[i], error))
			return fail(error, "--container: %s", error->text);
	return !selection_is_open(selection) || check_proc(error);
}

/*
 * Before Linux 5.16 the pid list needs a real id, or it would be empty and trace everybody. The
 * janitor's will do, as it sleeps to the end.
 */
static bool list_placeholder(const struct surroundings *run, struct error *error)
{
	int32_t id = pid_list_translate(run->pids, run->janitor);

	return id ? pid_list_add(run->pids, &(struct kernel_ids){&id, 1}, error)
		  : fail(error, "the tracefs janitor has ended");
}

bool targets_list_initial(struct targets *targets, struct error *error)
{
	const struct surroundings *run = &targets->run;
	const struct target_config *config = &run->config->target;

	if (config->all && (proc_in_pid_namespace() || !proc_is_ours()))
		return fail(error,
			    "--all would trace processes that this pid namespace cannot see; run "
			    "it on the host, or use -f -p 1 here");
	targets->selection = (struct selection){
		.outputs = {STDERR_FILENO, run->output, STDOUT_FILENO},
		.output_count = run->config->interactive ? 3 : 2,
		.janitor = run->janitor,
	};
	if (!select_initial(targets, error))
		return false;
	if (config->command)
		announce_command(targets);
	for (size_t i = 0; i < config->pid_count; i++) {
		/* As in strace, the trace goes on with those that can be had. */
		if (take_named(targets, config->pids[i], error))
			continue;
		if (!targets->roots.count && i + 1 == config->pid_count)
			return false;
		voice_say(run->voice, "%s", error->text);
	}
	size_t given = targets->roots.count;

	scan_selected(targets);
	for (size_t i = !!config->command; i < given; i++)
		mention_tree(targets, targets->roots.items[i]);
	return (!selection_is_open(&targets->selection) || !run->janitor ||
		list_placeholder(run, error)) &&
	       list_fresh(targets, 0, error);
}

static void say_attached(const struct surroundings *run, pid_t pid)
{
	const struct config *config = run->config;
	struct ids tids = {0};

	if (config->filter.quiet & QUIET_ATTACH)
		return;
	proc_list(&tids, pid);
	if (tids.count > 1 && config->target.follow)
		voice_say(run->voice, "Process %d attached with %zu threads", pid, tids.count);
	else
		voice_say(run->voice, "Process %d attached", pid);
	if (proc_is_stopped(pid) && !config->as_strace)
		voice_say(run->voice,
			  "Process %d is stopped, and makes no calls until it is continued", pid);
	if (tids.count > 1 && !config->target.follow && !config->as_strace)
		voice_say(run->voice, "only one of its %zu threads is traced; -f traces them all",
			  tids.count);
	if (tids.count > 1 && !config->target.follow && config_tracks_descriptors(config) &&
	    !run->capture->sees_kernel)
		voice_say(run->voice,
			  "a descriptor that another thread replaces keeps its old name");
	free(tids.items);
}

static void await_arrivals(struct targets *targets)
{
	const struct surroundings *run = &targets->run;
	struct selection *selection = &targets->selection;

	if (!selection_is_open(selection) || selection->polls)
		return;
	selection->polls = !run->selector;
	if (run->selector)
		selection_await(selection, run->selector);
	else
		voice_say(run->voice,
			  "cannot watch for new processes by BPF: %s\n"
			  "looking for them four times a second, which misses their first calls",
			  run->bpf_cause);
}

void targets_announce_listed(struct targets *targets, const struct ids *tids)
{
	scan_threads(targets, tids, false);
	targets_finish_fresh(targets, true);
}

/*
 * Scans the roots from first on, and with search set the selection, until a scan finds no thread
 * that the kernel has not listed.
 */
static bool settle(struct targets *targets, size_t first, bool search, struct error *error)
{
	const struct surroundings *run = &targets->run;
	bool ok = true;

	await_arrivals(targets);
	for (int scan = 0; ok && scan < SCANS_MAX; scan++) {
		uint64_t changed_at = sources_changed_at(run->sources);
		size_t known = targets->fresh_count;

		for (size_t i = first; i < targets->roots.count; i++)
			scan_process(targets, targets->roots.items[i], false);
		if (search)
			scan_selected(targets);
		if (targets->fresh_count == known)
			break;
		ok = list_fresh(targets, known, error);
		if (sources_changed_at(run->sources) == changed_at)
			break;
	}
	targets_finish_fresh(targets, ok);
	targets->selection.trees.count = 0;
	for (size_t i = first; ok && i < targets->roots.count; i++)
		say_attached(run, targets->roots.items[i]);
	return ok;
}

/* Settles a name or a cgroup that has just been added. */
static bool settle_selection(struct targets *targets, size_t first, struct error *error)
{
	const struct surroundings *run = &targets->run;
	bool ok = settle(targets, first, true, error);

	if (ok && targets->roots.count == first && selection_is_open(&targets->selection) &&
	    !(run->config->filter.quiet & QUIET_ATTACH))
		voice_say(run->voice, "no untraced process matches now; waiting for one");
	return ok;
}

bool targets_settle_initial(struct targets *targets, struct error *error)
{
	return settle_selection(targets, !!targets->run.config->target.command, error);
}

static bool may_attach(const struct targets *targets, struct error *error)
{
	return !targets->run.config->target.kill_on_exit ||
	       fail(error, "cannot attach under --kill-on-exit, which is only for the command");
}

bool targets_attach(struct targets *targets, pid_t pid, struct error *error)
{
	if (targets->run.config->target.all || is_traced(targets, pid))
		return fail(error, "%d is traced already", pid);
	if (!may_attach(targets, error) || !check_process(&targets->run, pid, error))
		return false;
	mention_tree(targets, pid);
	ARRAY_PUSH(targets->roots.items, targets->roots.count, pid);
	return settle(targets, targets->roots.count - 1, false, error);
}

static bool may_select(const struct targets *targets, struct error *error)
{
	const struct target_config *config = &targets->run.config->target;

	if (config->all)
		return fail(error, "every process is traced already");
	if (!config->follow)
		return fail(error, "this trace does not follow children; start systrail with -f");
	return may_attach(targets, error) && check_proc(error);
}

bool targets_add_tree(struct targets *targets, pid_t pid, struct error *error)
{
	size_t first = targets->roots.count;

	if (!may_select(targets, error) || !check_process(&targets->run, pid, error))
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

bool targets_add_container(struct targets *targets, const char *word, struct error *error)
{
	return may_select(targets, error) && select_container(targets, word, error) &&
	       settle_selection(targets, targets->roots.count, error);
}

void targets_poll(struct targets *targets)
{
	struct selection *selection = &targets->selection;

	if (chosen_containers_renew(&selection->containers, &selection->cgroups,
				    targets->run.voice) ||
	    selection->polls)
		targets_search(targets);
}

void targets_search(struct targets *targets)
{
	struct error error;

	if (selection_is_open(&targets->selection) &&
	    !settle(targets, targets->roots.count, true, &error))
		voice_say(targets->run.voice, "%s", error.text);
}

void targets_admit(struct targets *targets)
{
	size_t first = targets->roots.count;
	size_t count = targets->arrived_count;
	struct error error;

	for (size_t i = 0; i < count; i++) {
		const struct note_thread *thread = &targets->arrived[i];

		if (!map_get(&targets->live, (uint32_t)thread->tid) || !proc_is_alive(thread->tid))
			continue;
		ARRAY_PUSH(targets->fresh, targets->fresh_count, *thread);
		if (thread->tid == thread->pid && !ids_contain(&targets->roots, thread->pid) &&
		    !map_get(&targets->live, (uint32_t)thread->parent_pid))
			ARRAY_PUSH(targets->roots.items, targets->roots.count, thread->pid);
	}
	targets->arrived_count = 0;
	if (!targets->fresh_count)
		return;
	bool ok = list_fresh(targets, 0, &error);

	targets_finish_fresh(targets, ok);
	if (!ok)
		voice_say(targets->run.voice, "%s", error.text);
	for (size_t i = first; ok && i < targets->roots.count; i++)
		say_attached(&targets->run, targets->roots.items[i]);
	if (count >= MOVED_THREADS_MAX)
		targets_search(targets);
}

/* Asks /proc and the pid list what became of threads that the stream has lost sight of. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "output/needs.h"
#include "targets/targets.h"
#include "tracker/threads.h"

static void post_correction(const struct targets *targets, const struct live_thread *thread)
{
	struct note_thread note;

	if (!proc_is_ours() || !proc_describe(thread->tid, &note))
		return;
	note.kernel_tid = thread->kernel_tid;
	note.state = THREAD_CORRECTED;
	notes_post(targets->run.notes, NOTE_THREAD, &note, sizeof(note));
}

/* Under -f, a leader's end is told with that of its threads. */
static bool seems_gone(const struct targets *targets, const struct live_thread *thread)
{
	if (proc_is_alive(thread->tid))
		return false;
	return thread->tid != thread->pid || !targets->run.config->target.follow ||
	       !proc_has_other_threads(thread->pid);
}

/*
 * In an exec from a thread, the leader is a zombie for a moment, and then the thread's own id goes.
 * So one look proves nothing, and the tracker is told whether the process is still there.
 */
static void check_end(struct targets *targets, struct live_thread *thread, bool gone)
{
	if (gone && thread->seemed_gone)
		notes_post(targets->run.notes, NOTE_GONE,
			   &(struct note_id){thread->tid, thread->tid != thread->pid &&
								  proc_is_alive(thread->pid)},
			   sizeof(struct note_id));
	targets->has_doubts |= gone && !thread->seemed_gone;
	thread->seemed_gone = gone;
}

static bool is_stray(struct targets *targets, int32_t kernel_tid)
{
	return kernel_tid && !threads_find(targets->run.tracker, kernel_tid);
}

/* In a pid namespace, an id can only be translated to the kernel's, and not back. */
static void list_local_strays(struct targets *targets, const struct kernel_ids *traced)
{
	struct map unknown = {0};
	struct ids processes = {0};
	struct ids threads = {0};

	for (size_t i = 0; i < traced->count; i++)
		if (is_stray(targets, traced->items[i]))
			map_put(&unknown, (uint32_t)traced->items[i], targets);
	if (unknown.count)
		proc_list(&processes, 0);
	for (size_t i = 0; i < processes.count; i++)
		proc_list(&threads, processes.items[i]);
	for (size_t i = 0; i < threads.count; i++)
		if (map_get(&unknown,
			    (uint32_t)pid_list_translate(targets->run.pids, threads.items[i])))
			ARRAY_PUSH(targets->strays.items, targets->strays.count, threads.items[i]);
	map_free(&unknown, NULL);
	free(processes.items);
	free(threads.items);
}

/* BPF keeps a list of its own, which lacks a child if the run at its birth was skipped. */
static void mirror_list(const struct targets *targets, const struct kernel_ids *traced)
{
	struct source_threads threads = {0};
	struct error error;

	for (size_t i = 0; i < traced->count; i++)
		source_threads_add_id(&threads, traced->items[i]);
	if (!targets_add_threads(targets, &threads, &error))
		voice_say(targets->run.voice, "%s", error.text);
	free(threads.items);
}

static void add_untold(struct call_source *calls, struct kernel_ids *traced)
{
	struct source_threads untold = {0};

	calls->ops->list_untold(calls, &untold);
	for (size_t i = 0; i < untold.count; i++)
		ARRAY_PUSH(traced->items, traced->count, untold.items[i].kernel_tid);
	free(untold.items);
}

/* The kernel has listed each child, whether or not the record of its birth was lost. */
static void list_strays(struct targets *targets)
{
	struct kernel_ids traced = {0};

	if (targets->run.calls_by_tracefs) {
		traced = pid_list_traced(targets->run.pids);
		mirror_list(targets, &traced);
	}
	if (targets->run.calls)
		add_untold(targets->run.calls, &traced);
	if (targets->run.pids->namespaced)
		list_local_strays(targets, &traced);
	else
		for (size_t i = 0; i < traced.count; i++)
			if (is_stray(targets, traced.items[i]))
				ARRAY_PUSH(targets->strays.items, targets->strays.count,
					   traced.items[i]);
	targets->strays_listed_at = monotonic_ns();
	free(traced.items);
}

/* By now the stream has shown each birth that it has. */
static void take_strays(struct targets *targets)
{
	struct ids *strays = &targets->strays;
	size_t kept = 0;

	for (size_t i = 0; i < strays->count; i++)
		if (strays->items[i] != targets->selection.janitor &&
		    is_stray(targets, pid_list_translate(targets->run.pids, strays->items[i])))
			strays->items[kept++] = strays->items[i];
	strays->count = kept;
	targets_announce_listed(targets, strays);
	strays->count = 0;
}

static void recover_births(struct targets *targets)
{
	const struct target_config *config = &targets->run.config->target;

	if (targets->strays.count && targets->stream_time > targets->strays_listed_at)
		take_strays(targets);
	if (!targets->lacks_births || targets->strays.count)
		return;
	targets->lacks_births = false;
	if (config->follow && !config->all && proc_is_ours())
		list_strays(targets);
	targets_search(targets);
}

void targets_sweep(struct targets *targets)
{
	bool thorough = targets->had_loss || targets->has_doubts;
	size_t cursor = 0;

	/* While losses go on, reading /proc would only add to them. */
	if (targets->lacks_descriptors && !targets->had_loss)
		targets_seed_all(targets);
	targets->lacks_descriptors = targets->had_loss && proc_is_ours() &&
				     config_streams_descriptors(targets->run.config);
	targets->lacks_births |= targets->had_loss;
	targets->has_doubts = false;
	for (struct live_thread *thread; (thread = map_next(&targets->live, &cursor));) {
		bool gone = seems_gone(targets, thread);

		check_end(targets, thread, gone);
		/* Otherwise it is enough to know that the trace is not waiting for nobody. */
		if (!gone && !thorough)
			break;
		if (!gone && targets->had_loss)
			post_correction(targets, thread);
	}
	targets->had_loss = false;
	recover_births(targets);
}

bool targets_are_unsettled(const struct targets *targets)
{
	return targets->had_loss || targets->has_doubts || targets->lacks_descriptors ||
	       targets->lacks_births || targets->strays.count;
}

bool targets_have_ended(const struct targets *targets)
{
	return !targets->live.count && !selection_is_open(&targets->selection) &&
	       !targets_are_unsettled(targets) && targets->stream_time > targets->changed_until;
}

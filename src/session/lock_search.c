#include "session/lock_search.h"

#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "base/alloc.h"
#include "base/units.h"
#include "output/report.h"
#include "wire/lock_notes.h"

#define SEARCH_EVERY_NS (100 * NS_PER_MS)
/* With many threads, the pause is this many times the CPU time of the search. */
#define SEARCH_PAUSE 50
/* A trigger without a condition ignores the pid list. */
#define STACK_TRIGGER "stacktrace if lock_addr != 0"

static bool enable_kernel_events(struct instance *instance, struct error *error)
{
	struct error no_stacks;

	if (!event_enable(instance, "lock", "contention_end", error) ||
	    !event_enable(instance, "lock", "contention_begin", error))
		return false;
	/* Without stacks the times are still right. */
	if (event_announce(instance, "ftrace", "kernel_stack", &no_stacks) >= 0)
		event_trigger(instance, "lock", "contention_begin", STACK_TRIGGER, &no_stacks);
	return true;
}

bool lock_watch_open(struct lock_watch *watch, const struct config *config,
		     const struct notes *notes, struct instance *instance, struct error *error)
{
	struct note_locks note = {0};

	if (!config->style.mutexes)
		return true;
	watch->announces = reports_have(config, REPORT_LOCKS);
	if (watch->announces)
		note.flags = event_exists(instance, "lock", "contention_begin")
				     ? LOCKS_KERNEL
				     : LOCKS_KERNEL_MISSING;
	if (proc_is_ours()) {
		note.flags |= LOCKS_SEARCH;
		watch->search.notes = notes;
	}
	notes_post(notes, NOTE_LOCKS, &note, sizeof(note));
	return !(note.flags & LOCKS_KERNEL) || enable_kernel_events(instance, error);
}

static struct ids traced_processes(struct targets *targets)
{
	struct ids pids = {0};
	struct map seen = {0};
	size_t cursor = 0;

	for (struct live_thread *thread; (thread = map_next(&targets->live, &cursor));) {
		if (map_get(&seen, (uint32_t)thread->pid))
			continue;
		map_put(&seen, (uint32_t)thread->pid, thread);
		ARRAY_PUSH(pids.items, pids.count, thread->pid);
	}
	map_free(&seen, NULL);
	return pids;
}

static uint64_t own_cpu_ns(void)
{
	struct timespec used = {0};

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (uint64_t)used.tv_sec * NS_PER_SEC + (uint64_t)used.tv_nsec;
}

static pid_t search(struct lock_watch *watch, struct targets *targets)
{
	if (!watch->search.notes || !targets->live.count)
		return 0;
	uint64_t began = own_cpu_ns();
	struct ids pids = traced_processes(targets);
	pid_t stuck = deadlocks_search(&watch->search, &pids);

	free(pids.items);
	watch->next_search =
		monotonic_ns() + MAX(SEARCH_EVERY_NS, (own_cpu_ns() - began) * SEARCH_PAUSE);
	return stuck;
}

void lock_watch_search(struct lock_watch *watch, struct targets *targets)
{
	search(watch, targets);
}

pid_t lock_watch_poll(struct lock_watch *watch, struct targets *targets)
{
	if (!watch->search.notes || monotonic_ns() < watch->next_search)
		return 0;
	pid_t stuck = search(watch, targets);

	if (!stuck || !watch->announces)
		return 0;
	watch->announces = false;
	return stuck;
}

void lock_watch_close(struct lock_watch *watch)
{
	deadlocks_free(&watch->search);
}

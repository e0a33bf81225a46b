#include "tracker/probes/goroutines.h"

#include <stdlib.h>

#include "base/alloc.h"

/* A goroutine takes more than 64 bytes, and an address has 48 bits. */
#define ADDRESS_SHIFT 6
#define PID_SHIFT 42

struct go_call {
	struct held_call held;
	uint64_t depth; /* of the stack pointer, below the top of the stack */
};

struct goroutine {
	int32_t pid;
	uint64_t key;
	struct go_call *calls; /* the outermost first */
	size_t count;
};

static struct goroutine *find_or_make(struct goroutines *goroutines, int32_t pid, uint64_t address)
{
	uint64_t key = (uint64_t)pid << PID_SHIFT ^ address >> ADDRESS_SHIFT;
	struct goroutine *goroutine = map_get(&goroutines->all, key);

	if (!goroutine) {
		goroutine = xcalloc(1, sizeof(*goroutine));
		*goroutine = (struct goroutine){.pid = pid, .key = key};
		map_put(&goroutines->all, key, goroutine);
	}
	return goroutine;
}

static void free_held(struct held_call *held)
{
	text_free(&held->record);
	if (held->stack)
		free(held->stack->frames);
	free(held->stack);
}

static void free_goroutine(void *item)
{
	struct goroutine *goroutine = item;

	while (goroutine->count)
		free_held(&goroutine->calls[--goroutine->count].held);
	free(goroutine->calls);
	free(goroutine);
}

static void end_innermost(struct goroutine *goroutine, struct thread *thread, enum call_end end,
			  uint64_t time, const struct record *leave)
{
	struct held_call *held = &goroutine->calls[--goroutine->count].held;

	held_call_show(held, thread, end, time, leave);
	free_held(held);
}

/* Ends the calls below this depth, and the site's own at it. Returns whether it had one. */
static bool end_call(struct goroutine *goroutine, struct thread *thread, const struct site *site,
		     uint64_t depth, enum call_end end, const struct record *record)
{
	struct go_call *calls = goroutine->calls;

	while (goroutine->count && calls[goroutine->count - 1].depth > depth)
		end_innermost(goroutine, thread, CALL_UNWOUND, record->time, NULL);
	/* Several probes on one function share a frame, and return in any order. */
	for (size_t i = goroutine->count; i-- && calls[i].depth == depth;) {
		struct go_call call = calls[i];

		if (call.held.site != site)
			continue;
		calls[i] = calls[goroutine->count - 1];
		calls[goroutine->count - 1] = call;
		end_innermost(goroutine, thread, end, record->time,
			      end == CALL_RETURNED ? record : NULL);
		return true;
	}
	return false;
}

void goroutines_enter(struct goroutines *goroutines, struct thread *thread, struct site *site,
		      const struct record *record)
{
	struct goroutine *goroutine = find_or_make(goroutines, thread->task.pid,
						   field_number(site->goroutine[0], record));
	struct go_call call = {{site, record->time, .cpu = record->cpu},
			       field_number(site->top[0], record) -
				       field_number(site->entry_sp, record)};

	end_call(goroutine, thread, site, call.depth, CALL_UNWOUND, record);
	text_add(&call.held.record, record->data, record->size);
	ARRAY_PUSH(goroutine->calls, goroutine->count, call);
	site->hits++;
	if (!(tracker_start(site->shown.tracker)->flags & START_USER_STACKS))
		return;
	free(map_remove(&goroutines->entered, thread->task.serial));
	map_put(&goroutines->entered, thread->task.serial,
		xmemdup(&goroutine->key, sizeof(goroutine->key)));
}

struct call *goroutines_stack(struct goroutines *goroutines, const struct thread *thread)
{
	uint64_t *key = map_remove(&goroutines->entered, thread->task.serial);
	struct goroutine *goroutine = key ? map_get(&goroutines->all, *key) : NULL;
	struct held_call *held = goroutine ? &goroutine->calls[goroutine->count - 1].held : NULL;

	free(key);
	if (!held || held->stack)
		return NULL;
	held->stack = xcalloc(1, sizeof(*held->stack));
	*held->stack = (struct call){CALL_PROBE, .task = &thread->task, .start = held->start};
	return held->stack;
}

void goroutines_leave(struct goroutines *goroutines, struct thread *thread, struct exit_user exit,
		      const struct record *record)
{
	struct site *site = exit.site;
	struct goroutine *goroutine = find_or_make(goroutines, thread->task.pid,
						   field_number(site->goroutine[1], record));
	uint64_t depth = field_number(site->top[1], record) - field_number(site->return_sp, record);
	enum call_end end = exit.kind == EXIT_JUMP ? CALL_JUMPED : CALL_RETURNED;

	if (!end_call(goroutine, thread, site, depth,
		      exit.kind == EXIT_UNWOUND ? CALL_UNWOUND : end, record) &&
	    exit.kind <= EXIT_RETURN && !(site->description.flags & SITE_FILTERED))
		site_show_return(site, thread, record);
	if (!goroutine->count)
		free_goroutine(map_remove(&goroutines->all, goroutine->key));
}

static int compare_ages(const void *left, const void *right)
{
	uint64_t a = (*(struct goroutine *const *)left)->calls->held.start;
	uint64_t b = (*(struct goroutine *const *)right)->calls->held.start;

	return (a > b) - (a < b);
}

void goroutines_end(struct goroutines *goroutines, struct thread *thread, enum call_end end,
		    uint64_t time)
{
	struct goroutine **all = NULL;
	size_t cursor = 0;
	size_t count = 0;

	for (struct goroutine *goroutine; (goroutine = map_next(&goroutines->all, &cursor));)
		if (goroutine->pid == thread->task.pid)
			ARRAY_PUSH(all, count, goroutine);
	if (count)
		qsort(all, count, sizeof(struct goroutine *), compare_ages);
	for (size_t i = 0; i < count; i++) {
		while (all[i]->count)
			end_innermost(all[i], thread, end, time, NULL);
		free_goroutine(map_remove(&goroutines->all, all[i]->key));
	}
	free(all);
}

void goroutines_free(struct goroutines *goroutines)
{
	map_free(&goroutines->all, free_goroutine);
	map_free(&goroutines->entered, free);
}

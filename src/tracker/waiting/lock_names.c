#include "tracker/waiting/lock_names.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "base/units.h"
#include "host/holders.h"
#include "host/proc.h"
#include "probes/variable_names.h"
#include "tracker/threads.h"
#include "wire/lock_notes.h"

struct lock_names {
	struct tracker *tracker;
	struct mappings mappings;
	struct variable_names *finder;
	struct map variables; /* "" for an address that has no name */
	struct holders threads;
	struct map holders; /* struct note_holder */
	uint64_t second;    /* of those that a live run has: ids are reused, and names change */
};

static char *look_up_variable(struct lock_names *names, uint64_t key, int32_t pid,
			      const struct mapping *code, uint64_t address)
{
	const struct tracker_options *options = tracker_options(names->tracker);
	struct text note = {0};

	if (!names->finder)
		names->finder = variable_names_create(options->debuginfo);
	char *name = code ? variable_name_in_process(names->finder, pid, code, address)
			  : variable_name_in_kernel(names->finder, address);

	if (!name)
		return xstrdup("");
	text_add(&note, &(struct note_lock_name){key}, sizeof(struct note_lock_name));
	text_put(&note, name);
	if (options->lookups)
		notes_post(options->lookups, NOTE_LOCK_NAME, note.data, note.len);
	text_free(&note);
	return name;
}

const char *lock_names_variable(struct tracker *tracker, int32_t pid, uint64_t address)
{
	struct lock_names *names = tracker_decoder_state(tracker, &lock_names_decoder);
	/* A file's variables lie above its code. */
	const struct mapping *code = pid ? mappings_below(&names->mappings, pid, address) : NULL;
	uint64_t key = hash_number(hash_number(HASH_START, (uint32_t)pid), address);

	if (pid && !code)
		return NULL;
	if (code)
		key = hash_number(hash_number(key, code->file->key), code->start);
	char *name = map_get(&names->variables, key);

	if (!name && tracker_options(tracker)->live) {
		name = look_up_variable(names, key, pid, code, address);
		map_put(&names->variables, key, name);
	}
	return name && *name ? name : NULL;
}

static void keep_holder(struct lock_names *names, struct note_holder note)
{
	note.comm[sizeof(note.comm) - 1] = '\0';
	if (!map_get(&names->holders, note.key))
		map_put(&names->holders, note.key, xmemdup(&note, sizeof(note)));
}

static void look_up_holder(struct lock_names *names, uint64_t key, const struct thread *waiter,
			   uint64_t address, struct mutex_owner owner)
{
	const struct notes *lookups = tracker_options(names->tracker)->lookups;
	struct note_holder note = {.key = key};
	/* The process outlasts the waiter, but a first thread that has ended shows no mappings. */
	pid_t asked = owner.shared ? waiter->task.tid : waiter->task.pid;
	enum holder_answer answer =
		proc_is_ours() ? holders_find(&names->threads, asked, address, owner, &note.tid)
			       : HOLDER_NOT_FOUND;

	if (answer == HOLDER_FOUND)
		proc_name(note.tid, note.comm, sizeof(note.comm));
	else if (answer == HOLDER_ELSEWHERE)
		note.tid = HOLDER_FOREIGN;
	if (lookups && note.tid)
		notes_post(lookups, NOTE_HOLDER, &note, sizeof(note));
	keep_holder(names, note);
}

void lock_names_holder(struct tracker *tracker, const struct thread *waiter,
		       struct mutex_owner owner, struct lock *lock)
{
	struct lock_names *names = tracker_decoder_state(tracker, &lock_names_decoder);
	uint64_t second = tracker_position(tracker)->time / NS_PER_SEC;
	uint64_t key = hash_number(hash_number(HASH_START, second << 1 | owner.shared),
				   (uint64_t)waiter->task.pid << 32 | (uint32_t)owner.id);

	if (tracker_options(tracker)->live && !map_get(&names->holders, key)) {
		if (second != names->second)
			map_free(&names->holders, free);
		names->second = second;
		look_up_holder(names, key, waiter, lock->address, owner);
	}
	const struct note_holder *found = map_get(&names->holders, key);
	int32_t tid = found ? found->tid : 0;
	/* A thread that had ended by the time of the lookup is still there in the stream. */
	const struct thread *traced = threads_find_local(tracker, tid ? tid : owner.id);

	if (traced && (owner.shared || traced->task.pid == waiter->task.pid)) {
		lock->holder = traced->task.tid;
		memcpy(lock->holder_comm, traced->task.comm, sizeof(lock->holder_comm));
	} else if (tid > 0) {
		lock->holder = tid;
		memcpy(lock->holder_comm, found->comm, sizeof(lock->holder_comm));
	}
}

static void on_note(void *state, const struct record *note)
{
	struct lock_names *names = state;
	struct note_lock_name name;
	struct note_holder holder;

	mappings_note(&names->mappings, note);
	if (note_read(note, NOTE_HOLDER, &holder, sizeof(holder)))
		keep_holder(names, holder);
	if (note_read(note, NOTE_LOCK_NAME, &name, sizeof(name)) &&
	    !map_get(&names->variables, name.key))
		map_put(&names->variables, name.key,
			xmemdup(note->data + sizeof(name), note->size - sizeof(name)));
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct lock_names *names = state;

	if (event->change != TASK_EXEC && tracker_start(names->tracker)->flags & START_USER_STACKS)
		mappings_count_thread(&names->mappings, thread->task.pid,
				      event->change < TASK_EXEC ? 1 : -1);
}

static void *create(struct tracker *tracker)
{
	struct lock_names *names = xcalloc(1, sizeof(*names));

	names->tracker = tracker;
	return names;
}

static void destroy(void *state)
{
	struct lock_names *names = state;

	variable_names_destroy(names->finder);
	mappings_free(&names->mappings);
	map_free(&names->variables, free);
	map_free(&names->holders, free);
	holders_free(&names->threads);
	free(names);
}

const struct decoder lock_names_decoder = {
	.create = create,
	.note = on_note,
	.task = on_task,
	.destroy = destroy,
};

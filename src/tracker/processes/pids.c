/*
 * The BPF capture tells a new thread's id in every namespace, so those are exact even if it is gone
 * by the time of its lines. Any other id is looked up in /proc, once a second at most.
 */
#include "tracker/processes/pids.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/units.h"
#include "host/pid_namespaces.h"
#include "host/proc.h"
#include "model/pid_directory.h"
#include "tracker/saver.h"
#include "tracker/threads.h"

/* How long an id still stands for a thread that the stream no longer shows. */
#define REMEMBER_NS NS_PER_SEC
/* In keys, for the namespace that systrail runs in. */
#define OWN_NAMESPACE 0

/* A thread that the stream has shown. It is under one key for each of its ids. */
struct thread_ids {
	const struct thread *thread; /* NULL unless it is traced */
	uint64_t until;		     /* when it is forgotten, if it is not */
	struct pid_owner owner;
	unsigned references;
};

/* Answers of /proc for one id. A replay has those of every second. */
struct pid_answer {
	struct note_pid note;
	struct pid_answer *older;
};

/* For each thread. */
struct pid_room {
	struct thread_ids *identity;
	uint32_t namespace; /* 0 if unknown */
	bool asked;
};

struct pids {
	struct pid_directory directory;
	struct tracker *tracker;
	const struct tracker_options *options;
	size_t room;
	uint32_t own_namespace;
	uint32_t second;
	struct map identities;
	struct map answers;
	struct map namespaces; /* struct note_namespace by serial, in a replay */
};

static uint64_t key_of(const struct pids *pids, uint32_t namespace, int32_t id)
{
	return (uint64_t)(namespace == pids->own_namespace ? OWN_NAMESPACE : namespace) << 32 |
	       (uint32_t)id;
}

static uint64_t now(const struct pids *pids)
{
	return tracker_position(pids->tracker)->time;
}

static void release_identity(void *value)
{
	struct thread_ids *identity = value;

	if (identity && !--identity->references)
		free(identity);
}

static void list_identity(struct pids *pids, uint64_t key, struct thread_ids *identity)
{
	struct thread_ids *old = map_get(&pids->identities, key);

	identity->references++;
	map_put(&pids->identities, key, identity);
	release_identity(old);
}

static bool is_current(const struct pids *pids, const struct thread_ids *identity)
{
	return identity->thread || now(pids) < identity->until;
}

static void free_answers(void *value)
{
	for (struct pid_answer *answer = value, *older; answer; answer = older) {
		older = answer->older;
		free(answer);
	}
}

static const struct note_pid *add_answer(struct pids *pids, const struct note_pid *note)
{
	uint64_t key = (uint64_t)note->namespace << 32 | (uint32_t)note->id;
	struct pid_answer *answer = xcalloc(1, sizeof(*answer));

	*answer = (struct pid_answer){*note, map_get(&pids->answers, key)};
	answer->note.comm[sizeof(note->comm) - 1] = '\0';
	map_put(&pids->answers, key, answer);
	return &answer->note;
}

static const struct note_pid *ask_proc(struct pids *pids, struct note_pid note)
{
	if (note.second != pids->second)
		map_free(&pids->answers, free_answers);
	pids->second = note.second;
	note.own_id = note.namespace == OWN_NAMESPACE
			      ? note.id
			      : pid_namespace_translate(note.namespace, note.id);
	if (note.own_id)
		proc_name(note.own_id, note.comm, sizeof(note.comm));
	if (note.own_id && pids->options->lookups)
		notes_post(pids->options->lookups, NOTE_PID, &note, sizeof(note));
	return add_answer(pids, &note);
}

static bool look_up(struct pids *pids, uint64_t key, struct pid_owner *owner)
{
	struct note_pid question = {.second = (uint32_t)(now(pids) / NS_PER_SEC),
				    .namespace = (uint32_t)(key >> 32),
				    .id = (int32_t)key};
	const struct pid_answer *answer = map_get(&pids->answers, key);

	while (answer && answer->note.second != question.second)
		answer = answer->older;
	if (!answer && !(pids->options->live && pids->own_namespace))
		return false;
	const struct note_pid *note = answer ? &answer->note : ask_proc(pids, question);

	*owner = (struct pid_owner){.id = note->own_id};
	memcpy(owner->comm, note->comm, sizeof(owner->comm));
	return owner->id;
}

static uint32_t namespace_of(struct pids *pids, struct thread *thread)
{
	struct pid_room *room = thread_room(thread, pids->room);
	const struct note_namespace *noted = map_get(&pids->namespaces, thread->task.serial);

	if (room->namespace || room->asked)
		return room->namespace;
	room->asked = true;
	if (!pids->options->live || !pids->own_namespace)
		return room->namespace = noted ? noted->inode : 0;
	room->namespace = pid_namespace_of(thread->task.tid);
	if (room->namespace && pids->options->lookups)
		notes_post(pids->options->lookups, NOTE_NAMESPACE,
			   &(struct note_namespace){thread->task.serial, room->namespace, 0},
			   sizeof(struct note_namespace));
	return room->namespace;
}

static bool find(struct pid_directory *directory, const struct task *asker, int32_t id,
		 struct pid_owner *owner)
{
	struct pids *pids = (struct pids *)directory;
	uint32_t namespace = namespace_of(pids, (struct thread *)thread_of(asker));
	uint64_t key = key_of(pids, namespace, id);
	const struct thread_ids *identity = map_get(&pids->identities, key);

	if (!namespace)
		return false;
	if (!identity || !is_current(pids, identity))
		return look_up(pids, key, owner);
	*owner = identity->owner;
	if (identity->thread)
		memcpy(owner->comm, identity->thread->task.comm, sizeof(owner->comm));
	else if (!owner->ended && !look_up(pids, key_of(pids, OWN_NAMESPACE, owner->id), owner))
		*owner = identity->owner;
	return true;
}

static struct thread_ids *new_identity(struct pids *pids, const struct thread *thread, int32_t id)
{
	struct thread_ids *identity = xcalloc(1, sizeof(*identity));

	*identity = (struct thread_ids){thread, now(pids) + REMEMBER_NS, {.id = id}, 1};
	list_identity(pids, key_of(pids, OWN_NAMESPACE, id), identity);
	return identity;
}

static void begin_thread(struct pids *pids, struct thread *thread)
{
	struct pid_room *room = thread_room(thread, pids->room);

	thread->task.pids = &pids->directory;
	room->identity = new_identity(pids, thread, thread->task.tid);
}

static void end_thread(struct pids *pids, struct thread *thread, bool ended)
{
	struct pid_room *room = thread_room(thread, pids->room);
	struct thread_ids *identity = room->identity;

	if (!identity)
		return;
	identity->thread = NULL;
	identity->until = now(pids) + REMEMBER_NS;
	identity->owner.ended = ended;
	if (ended)
		memcpy(identity->owner.comm, thread->task.comm, sizeof(thread->task.comm));
	release_identity(identity);
	room->identity = NULL;
}

/* A thread that made an exec has taken its leader's ids. */
static void succeed_leader(struct pids *pids, struct thread *thread)
{
	struct thread_ids *leader =
		map_get(&pids->identities, key_of(pids, OWN_NAMESPACE, thread->task.tid));

	end_thread(pids, thread, true);
	if (!leader || leader->thread) {
		begin_thread(pids, thread);
		return;
	}
	leader->thread = thread;
	leader->owner.ended = false;
	leader->references++;
	((struct pid_room *)thread_room(thread, pids->room))->identity = leader;
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct pids *pids = state;
	struct pid_room *room = thread_room(thread, pids->room);

	/* The command starts where systrail is. A recording asks of the others while they live. */
	if (event->change == TASK_FOUND && thread->hidden)
		room->namespace = pids->own_namespace;
	else if (event->change == TASK_FOUND && (pids->options->pids || pids->options->lookups))
		namespace_of(pids, thread);
	if (!pids->options->pids)
		return;
	if (event->change == TASK_FOUND || event->change == TASK_BORN)
		begin_thread(pids, thread);
	else if (event->change != TASK_EXEC)
		end_thread(pids, thread, event->change != TASK_DETACHED);
	else if (event->other && event->other != thread->task.tid)
		succeed_leader(pids, thread);
}

static struct capture_id id_at(struct span ids, size_t level)
{
	struct capture_id id;

	memcpy(&id, ids.data + level * sizeof(id), sizeof(id));
	return id;
}

static void on_capture(void *state, struct thread *parent, const struct capture_record *head,
		       struct span ids)
{
	struct pids *pids = state;
	size_t count = ids.size / sizeof(struct capture_id), level = 0;

	(void)parent;
	if (head->kind != CAPTURED_BIRTH || !pids->options->pids)
		return;
	while (level < count && id_at(ids, level).namespace != pids->own_namespace)
		level++;
	if (level == count)
		return;
	struct thread *child = threads_find(pids->tracker, head->value);
	struct pid_room untraced = {0};
	struct pid_room *room = child ? thread_room(child, pids->room) : &untraced;

	room->namespace = id_at(ids, count - 1).namespace;
	if (!child)
		room->identity = new_identity(pids, NULL, id_at(ids, level).id);
	while (room->identity && ++level < count)
		list_identity(pids, key_of(pids, id_at(ids, level).namespace, id_at(ids, level).id),
			      room->identity);
	release_identity(untraced.identity);
}

static void on_note(void *state, const struct record *note)
{
	struct pids *pids = state;
	struct note_namespace namespace;
	struct note_pid pid;

	if (note_read(note, NOTE_PID, &pid, sizeof(pid)))
		add_answer(pids, &pid);
	if (!note_read(note, NOTE_NAMESPACE, &namespace, sizeof(namespace)))
		return;
	if (!namespace.serial)
		pids->own_namespace = namespace.inode;
	else if (!map_get(&pids->namespaces, namespace.serial))
		map_put(&pids->namespaces, namespace.serial,
			xmemdup(&namespace, sizeof(namespace)));
}

static void on_tick(void *state, uint64_t time)
{
	struct pids *pids = state;
	struct map kept = {0};

	if (time % REMEMBER_NS)
		return;
	for (size_t i = 0; i < pids->identities.capacity; i++) {
		const struct map_slot *slot = &pids->identities.slots[i];

		if (slot->value && is_current(pids, slot->value))
			map_put(&kept, slot->key, slot->value);
		else
			release_identity(slot->value);
	}
	map_free(&pids->identities, NULL);
	pids->identities = kept;
}

static void *create(struct tracker *tracker)
{
	struct pids *pids = xcalloc(1, sizeof(*pids));
	const struct tracker_options *options = tracker_options(tracker);

	*pids = (struct pids){.directory.find = find,
			      .tracker = tracker,
			      .options = options,
			      .room = tracker_reserve_room(tracker, sizeof(struct pid_room))};
	if (options->live && (options->pids || options->lookups) && proc_is_ours())
		pids->own_namespace = pid_namespace_of(0);
	if (pids->own_namespace && options->lookups)
		notes_post(options->lookups, NOTE_NAMESPACE,
			   &(struct note_namespace){.inode = pids->own_namespace},
			   sizeof(struct note_namespace));
	return pids;
}

static void save(void *state, struct saver *saver)
{
	const struct pids *pids = state;
	struct note_namespace note = {.inode = pids->own_namespace};
	size_t cursor = 0;

	notes_post(&saver->notes, NOTE_NAMESPACE, &note, sizeof(note));
	for (struct thread *thread; (thread = threads_next(pids->tracker, &cursor));) {
		note.serial = thread->task.serial;
		note.inode = ((struct pid_room *)thread_room(thread, pids->room))->namespace;
		notes_post(&saver->notes, NOTE_NAMESPACE, &note, sizeof(note));
	}
}

static void destroy(void *state)
{
	struct pids *pids = state;

	map_free(&pids->identities, release_identity);
	map_free(&pids->answers, free_answers);
	map_free(&pids->namespaces, free);
	free(pids);
}

const struct decoder pids_decoder = {
	.create = create,
	.note = on_note,
	.capture = on_capture,
	.task = on_task,
	.tick = on_tick,
	.save = save,
	.destroy = destroy,
};

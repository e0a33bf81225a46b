#include "tracker/tls/tls_calls.h"

#include <stdlib.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/units.h"
#include "model/descriptors.h"
#include "syscalls/print.h"
#include "syscalls/set.h"
#include "syscalls/tls_records.h"
#include "syscalls/transferred.h"
#include "tracker/nesting.h"
#include "tracker/probes/probe_sites.h"
#include "wire/pieces.h"

/* A process may send its first record this long before one of its calls of TLS has ended. */
#define UNSEEN_AFTER_NS NS_PER_SEC

struct speaker {
	struct map sockets;    /* the descriptor of each session, plus 1 */
	uint64_t unseen_since; /* when it first sent a record that no session is known for */
	bool is_seen;
};

/* The read that the thread's next call of TLS may be for. */
struct last_read {
	uint64_t time; /* or 0 */
	int fd;
};

struct tls_calls {
	struct tracker *tracker;
	struct syscall_set transfers;
	struct style whole;  /* has every buffer visited */
	struct map speakers; /* by pid */
	struct map told;     /* by the hash of a name */
	size_t read_room;
};

static struct speaker *speaker_of(struct tls_calls *self, const struct task *task)
{
	struct speaker *speaker = map_get(&self->speakers, (uint32_t)task->pid);

	if (!speaker)
		map_put(&self->speakers, (uint32_t)task->pid,
			speaker = xcalloc(1, sizeof(*speaker)));
	return speaker;
}

/* 0 if the site has no such value, or the entry was not seen. */
static uint64_t value_of(const struct call *call, enum tls_value which)
{
	const struct shown_values *shown = call->site;

	if (which >= shown->count || shown->arguments[which].description->role != ROLE_ARGUMENT)
		return 0;
	return field_read(shown->arguments[which].value.own,
			  (const uint8_t *)call->entry_record.data, call->entry_record.len);
}

/* The outermost, as that is the one that is shown. */
static const struct call *tls_around(const struct call *call)
{
	const struct call *around = NULL;

	while ((call = call->parent))
		around = call_site_flags(call) & SITE_TLS ? call : around;
	return around;
}

static struct description *if_socket(struct description *description)
{
	return description && !strncmp(description->name, "socket", strlen("socket")) ? description
										      : NULL;
}

/* NULL if the number has got another meaning after that time. */
static struct description *socket_at(const struct task *task, int fd, uint64_t time)
{
	const struct slot *slot = fd < 0 ? NULL : descriptors_slot(task->descriptors, fd);

	return slot && slot->since <= time ? if_socket(slot->description) : NULL;
}

static void bind_session(struct tls_calls *self, const struct task *task, uint64_t session, int fd,
			 struct description *socket)
{
	socket->tls_session = session;
	map_put(&speaker_of(self, task)->sockets, session, (void *)((intptr_t)fd + 1));
}

static void tell_unseen(struct tls_calls *self, struct speaker *speaker, const struct task *task)
{
	struct text *remarks = tracker_options(self->tracker)->remarks;
	uint64_t name = hash_more(HASH_START, task->comm, strlen(task->comm));

	if (remarks && speaker->unseen_since && !speaker->is_seen && !map_get(&self->told, name)) {
		text_printf(remarks, "process %d (", task->pid);
		escape_name(remarks, task->comm);
		text_put(remarks, ") sends TLS whose plain text systrail has not seen\n");
		map_put(&self->told, name, self);
	}
}

static void take_first_part(void *first, const struct dump_part *part)
{
	if (!((struct span *)first)->data)
		*(struct span *)first = part->bytes;
}

static void see_stranger(struct tls_calls *self, struct thread *thread, const struct call *call)
{
	struct span first = {0};

	dump_visit(call, &self->whole, take_first_part, &first);
	enum tls_record record = tls_record_at(first);

	if (transfer_reads(call->syscall) && record) {
		*(struct last_read *)thread_room(thread, self->read_room) =
			(struct last_read){call->finish, (int)call->args[0]};
		thread->tells_socket = true;
	} else if (record == TLS_RECORD_DATA || record == TLS_RECORD_CHANGE) {
		struct speaker *speaker = speaker_of(self, call->task);

		speaker->unseen_since = speaker->unseen_since ?: call->finish;
		if (call->finish >= speaker->unseen_since + UNSEEN_AFTER_NS)
			tell_unseen(self, speaker, call->task);
	}
}

static void see_syscall(struct tls_calls *self, struct thread *thread, const struct call *call)
{
	int fd = (int)call->args[0];
	struct description *socket =
		call->syscall && !call->args_unknown &&
				syscall_set_has(&self->transfers, call->syscall)
			? if_socket(descriptors_before(call, fd))
			: NULL;
	const struct call *around = socket ? tls_around(call) : NULL;
	uint64_t session = around ? value_of(around, TLS_SESSION) : 0;

	thread->tells_socket = session && socket->tls_session != session;
	if (socket && !call->error && transfer_reads(call->syscall))
		((struct last_read *)thread_room(thread, self->read_room))->time = 0;
	if (session)
		bind_session(self, call->task, session, fd, socket);
	else if (socket && !socket->tls_session && !call->error)
		see_stranger(self, thread, call);
}

/* A connection of another kind has other things in these places. */
static int socket_of_goroutine(const struct call *call)
{
	uint64_t family = value_of(call, TLS_FAMILY);
	int fd = (int)value_of(call, TLS_FD);

	return (family == AF_INET || family == AF_INET6 || family == AF_UNIX) &&
			       value_of(call, TLS_SOCKET_TYPE) == SOCK_STREAM &&
			       socket_at(call->task, fd, call->start)
		       ? fd
		       : -1;
}

static int socket_of_session(struct tls_calls *self, struct thread *thread, uint64_t session)
{
	const struct task *task = &thread->task;
	struct last_read *room = thread_room(thread, self->read_room);
	struct last_read last = *room;
	int fd = (int)((intptr_t)map_get(&speaker_of(self, task)->sockets, session) - 1);
	struct description *socket = socket_at(task, fd, UINT64_MAX);

	room->time = 0;
	if (socket && socket->tls_session == session)
		return fd;
	socket = session && last.time ? socket_at(task, last.fd, last.time) : NULL;
	if (!socket || socket->tls_session)
		return -1;
	bind_session(self, task, session, last.fd, socket);
	return last.fd;
}

static void take_result(struct call *call)
{
	const struct site *site = call->site;
	struct span rest = {(const uint8_t *)call->outputs.data, call->outputs.len};
	int64_t size = -1;
	struct capture_piece piece;

	for (const uint8_t *bytes; pieces_next(&rest, &piece, &bytes);) {
		if (piece.kind == CAPTURED_OUTPUT_HEAD && piece.size == sizeof(size)) {
			call->args[1] = piece.address;
			memcpy(&size, bytes, sizeof(size));
		} else if (piece.kind == CAPTURED_OUTPUT) {
			memory_add(&call->memory, piece.address, bytes, piece.size, PIECE_AFTER);
		}
	}
	call->ret = (int32_t)field_read(site->shown.result.value.own,
					(const uint8_t *)call->return_record.data,
					call->return_record.len);
	call->tls.has_result = call->end == CALL_RETURNED;
	if (site->description.flags & SITE_TLS_SUCCEEDS) {
		call->tls.has_result &= !call->ret || size >= 0;
		call->ret = call->ret ? size : -1;
	}
}

static void see_tls(struct tls_calls *self, struct thread *thread, struct call *call)
{
	uint32_t flags = call_site_flags(call);
	uint64_t session = value_of(call, TLS_SESSION);
	int count = (int)value_of(call, TLS_COUNT);
	struct description *given =
		flags & SITE_TLS_BINDS ? socket_at(call->task, count, UINT64_MAX) : NULL;

	if (given)
		bind_session(self, call->task, session, count, given);
	int fd = flags & SITE_GOROUTINE ? socket_of_goroutine(call)
					: socket_of_session(self, thread, session);

	if (call->tls.is_hidden)
		return;
	speaker_of(self, call->task)->is_seen = true;
	call->tls = (struct tls_call){true, flags & SITE_TLS_READS, .fd = fd, .session = session};
	call->args[1] = 0;
	call->args[2] = (uint32_t)count;
	take_result(call);
	if (call->tls.fd >= 0)
		descriptors_pin(call, call->task->descriptors, call->tls.fd, 0);
}

static void on_leave(void *state, struct thread *thread, struct call *call)
{
	if (call->kind == CALL_SYSCALL)
		see_syscall(state, thread, call);
	else if (call_site_flags(call) & SITE_TLS)
		see_tls(state, thread, call);
}

static void on_note(void *state, const struct record *note)
{
	struct tls_calls *self = state;
	struct note_switch change;

	if (!note_read(note, NOTE_SWITCH, &change, sizeof(change)) || change.kind != SWITCH_TLS)
		return;
	self->transfers = (struct syscall_set){0};
	if (change.value)
		transfers_add_calls(&self->transfers);
	tracker_on_leave(self->tracker, HOOK_OF_TLS, (struct leave_hook){on_leave, self});
}

static void free_speaker(void *speaker)
{
	map_free(&((struct speaker *)speaker)->sockets, NULL);
	free(speaker);
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct tls_calls *self = state;
	const struct task *task = &thread->task;
	struct speaker *speaker = event->change >= TASK_EXEC && task->tid == task->pid
					  ? map_remove(&self->speakers, (uint32_t)task->pid)
					  : NULL;

	if (speaker) {
		tell_unseen(self, speaker, task);
		free_speaker(speaker);
	}
}

static void *create(struct tracker *tracker)
{
	struct tls_calls *self = xcalloc(1, sizeof(*self));

	self->tracker = tracker;
	self->read_room = tracker_reserve_room(tracker, sizeof(struct last_read));
	style_init(&self->whole);
	self->whole.dumped_reads.inverted = self->whole.dumped_writes.inverted = true;
	return self;
}

static void destroy(void *state)
{
	struct tls_calls *self = state;

	map_free(&self->speakers, free_speaker);
	map_free(&self->told, NULL);
	free(self);
}

const struct decoder tls_decoder = {
	.create = create,
	.note = on_note,
	.task = on_task,
	.destroy = destroy,
};

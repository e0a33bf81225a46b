#include "tracker/calls/captures.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "syscalls/roles.h"
#include "tracker/probes/nesting.h"
#include "tracker/threads.h"
#include "wire/capture_fields.h"

/* The smallest page that any kernel has: a proof covers at least this much. */
#define PAGE_MIN 4096
#define WORD 8

/* For each thread: what was captured ahead of the entry record of the call with this number. */
struct early_pieces {
	struct memory memory;
	const void *first; /* the event that gave the first of them */
	int32_t nr;
};

struct captures {
	struct tracker *tracker;
	size_t room;
	struct memory launch;
	struct {
		struct field state, family, protocol, port, address4, address6;
	} tcp;
	const struct syscall *connect;
};

struct capture_fields {
	const struct captures *captures;
	enum capture_role role;
	struct field nr, address, first_proof, last_proof, string, code;
	struct field data; /* all the numbered fields, which lie end to end */
};

/* A field whose fetch failed takes no room, but may claim the text of the next one. */
static bool proven(struct field proof, struct field next, const struct record *record)
{
	struct span text = field_bytes(proof, record->data, record->size);

	return text.size && text.data[0] &&
	       text.data != field_bytes(next, record->data, record->size).data;
}

/* A fetch that faults leaves stale bytes, so only what a proof covers is taken. */
static struct span proven_bytes(const struct capture_fields *fields, const struct record *record,
				uint64_t address)
{
	struct span data = field_bytes(fields->data, record->data, record->size);

	if (fields->string.size) {
		struct span string = field_bytes(fields->string, record->data, record->size);

		if (string.size && string.data[0])
			return string;
		/* An empty string is reported as a fault. */
		data.size = data.size && !data.data[0] &&
			    proven(fields->first_proof, fields->string, record);
		return data;
	}
	if (!proven(fields->first_proof, fields->last_proof, record))
		return (struct span){0};
	if (fields->last_proof.size && !proven(fields->last_proof, (struct field){0}, record))
		data.size =
			MIN(data.size, MAX(WORD, (PAGE_MIN - address % PAGE_MIN) / WORD * WORD));
	return data;
}

bool captures_late_input_holds(const struct call *call, uint64_t address, size_t size)
{
	unsigned uses = 0;

	if (!call->syscall || memory_at(&call->memory, MEMORY_BEFORE, address).size >= size ||
	    memory_at(&call->memory, MEMORY_AFTER, address).size ||
	    (syscall_is_exec(call->syscall) && call->new_program))
		return false;
	for (unsigned i = 0; i < syscall_arg_count(call->syscall); i++)
		uses += call->args[i] == address;
	return uses < 2;
}

/* The relay drops a pointer's tag, but the printers will ask for the address as it was passed. */
static uint64_t as_passed(const struct call *call, uint64_t address)
{
	for (size_t i = 0; i < COUNT_OF(call->args); i++)
		if (call->args[i] == address)
			return address;
	for (size_t i = 0; i < COUNT_OF(call->args); i++)
		if ((call->args[i] & ~abi_tag_mask(call->abi)) == address)
			return call->args[i];
	return address;
}

static void on_capture(void *context, struct thread *thread, const struct record *record)
{
	const struct capture_fields *fields = context;
	uint64_t address = field_number(fields->address, record);
	int32_t nr = (int32_t)field_number(fields->nr, record);
	struct span bytes = proven_bytes(fields, record, address);
	uint32_t flags = fields->string.size ? PIECE_STRING : 0;

	if (!thread || !bytes.size)
		return;
	struct early_pieces *early = thread_room(thread, fields->captures->room);
	struct call *call = thread->syscall;

	if (fields->role == CAPTURE_ENTRY && (!call || call->nr != nr)) {
		/* A call that is captured but no longer traced has no entry to claim its pieces. */
		if (early->nr != nr || early->first == fields)
			memory_clear(&early->memory);
		if (!early->memory.count)
			early->first = fields;
		early->nr = nr;
		memory_add(&early->memory, address, bytes.data, bytes.size, flags);
		return;
	}
	if (call)
		address = as_passed(call, address);
	/* An exec ends under the number of execve, whichever call it was. */
	if (!call || (call->nr != nr && !call->new_program) ||
	    (fields->role == CAPTURE_LATE_INPUT &&
	     !captures_late_input_holds(call, address, bytes.size)))
		return;
	if (fields->role == CAPTURE_NEW_STACK)
		call->new_stack = address;
	if (fields->role >= CAPTURE_OUTPUT)
		flags |= PIECE_AFTER;
	memory_add(&call->memory, address, bytes.data, bytes.size, flags);
}

static void on_exit_code(void *context, struct thread *thread, const struct record *record)
{
	const struct capture_fields *fields = context;

	if (thread)
		thread->status = (int)(field_number(fields->code, record) & 0xffff);
}

static struct field find_data(struct tep_event *event)
{
	struct field all = field_find(event, CAPTURE_DATA "0");

	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		if (all.size && field->name[0] == CAPTURE_DATA[0] &&
		    field->offset == all.offset + all.size && field->size <= PAGE_MIN - all.size)
			all.size += (uint16_t)field->size;
	return all;
}

static void bind_capture(struct captures *captures, struct note_capture note)
{
	struct tep_event *event = tracker_event(captures->tracker, note.event_id);

	if (!event)
		return;
	struct capture_fields *fields = tracker_own(captures->tracker, xcalloc(1, sizeof(*fields)));

	*fields = (struct capture_fields){
		.captures = captures,
		.role = note.role,
		.nr = field_find(event, CAPTURE_NR),
		.address = field_find(event, CAPTURE_ADDRESS),
		.first_proof = field_find(event, CAPTURE_FIRST_PROOF),
		.last_proof = field_find(event, CAPTURE_LAST_PROOF),
		.string = field_find(event, CAPTURE_STRING),
		.code = field_find(event, CAPTURE_CODE),
		.data = find_data(event),
	};
	tracker_bind(captures->tracker, event->id,
		     note.role == CAPTURE_EXIT_CODE ? on_exit_code : on_capture, fields);
}

/* The socket's first change of state comes inside connect(), and names the peer. */
static void on_tcp_state(void *context, struct thread *thread, const struct record *record)
{
	const struct captures *captures = context;
	struct call *call = thread ? thread->syscall : NULL;

	if (!call || call->syscall != captures->connect || call->args_unknown ||
	    field_number(captures->tcp.state, record) != TCP_SYN_SENT ||
	    field_number(captures->tcp.protocol, record) != IPPROTO_TCP ||
	    memory_at(&call->memory, MEMORY_BEFORE, call->args[1]).size)
		return;
	struct sockaddr_in6 peer = {
		.sin6_family = (sa_family_t)field_number(captures->tcp.family, record),
		.sin6_port = htons((uint16_t)field_number(captures->tcp.port, record)),
	};
	bool wide = peer.sin6_family == AF_INET6;
	struct span host = field_bytes(wide ? captures->tcp.address6 : captures->tcp.address4,
				       record->data, record->size);
	size_t at = wide ? offsetof(struct sockaddr_in6, sin6_addr)
			 : offsetof(struct sockaddr_in, sin_addr);

	if (host.size != (wide ? sizeof(struct in6_addr) : sizeof(struct in_addr)))
		return;
	memcpy((char *)&peer + at, host.data, host.size);
	memory_add(&call->memory, call->args[1], &peer, at + host.size, 0);
}

/* source/tracefs/copies.c has a stack follow the entry of a call whose string the kernel altered.
 */
static void on_altered_mark(void *context, struct thread *thread, const struct record *record)
{
	const struct captures *captures = context;
	struct call *call = thread ? thread->newest : NULL;

	(void)record;
	if (!call || call->kind != CALL_SYSCALL || thread->launching ||
	    !(tracker_start(captures->tracker)->flags & START_ALTERED_MARKS))
		return;
	for (uint32_t i = 0; i < call->memory.count; i++) {
		struct piece *piece = &call->memory.pieces[i];
		const char *start = call->memory.bytes.data + piece->offset;
		const char *dot = memchr(start, '.', piece->size);

		if (dot && piece->flags & PIECE_STRING)
			piece->size = (uint32_t)(dot - start);
	}
}

static void on_format(void *state, struct tep_event *event)
{
	struct captures *captures = state;

	if (event_is(event, "ftrace", "kernel_stack"))
		tracker_bind(captures->tracker, event->id, on_altered_mark, captures);
	if (!event_is(event, "sock", "inet_sock_set_state"))
		return;
	captures->connect = syscall_by_name("connect");
	captures->tcp.state = field_find(event, "newstate");
	captures->tcp.family = field_find(event, "family");
	captures->tcp.protocol = field_find(event, "protocol");
	captures->tcp.port = field_find(event, "dport");
	captures->tcp.address4 = field_find(event, "daddr");
	captures->tcp.address6 = field_find(event, "daddr_v6");
	tracker_bind(captures->tracker, event->id, on_tcp_state, captures);
}

/* An empty piece ends what was read from a blocked call. */
static void add_blocked_memory(struct captures *captures, struct note_memory head,
			       struct span bytes)
{
	struct thread *thread = threads_find(captures->tracker, head.kernel_tid);
	struct call *call = thread ? thread->syscall : NULL;

	if (!call || call->start != head.call_start ||
	    tracker_spans_gap(captures->tracker, call, call->cpu,
			      tracker_position(captures->tracker)->time))
		return;
	memory_add(&call->memory, head.address, bytes.data, bytes.size,
		   head.flags & (PIECE_STRING | PIECE_UNSURE));
	call->has_unsure |= head.flags & PIECE_UNSURE;
	call->settled |= !bytes.size;
}

static void on_note(void *state, const struct record *note)
{
	struct captures *captures = state;
	struct note_capture capture;
	struct note_memory head;

	if (note_read(note, NOTE_CAPTURE, &capture, sizeof(capture)))
		bind_capture(captures, capture);
	else if (note_read(note, NOTE_MEMORY, &head, sizeof(head)))
		add_blocked_memory(
			captures, head,
			(struct span){note->data + sizeof(head), note->size - sizeof(head)});
	else if (note_read(note, NOTE_LAUNCH, &head, sizeof(head)))
		memory_add(&captures->launch, head.address, note->data + sizeof(head),
			   note->size - sizeof(head), head.flags & PIECE_STRING);
}

static void take_early_pieces(struct early_pieces *early, struct call *call)
{
	if (early->nr == call->nr) {
		struct memory empty = call->memory;

		call->memory = early->memory;
		early->memory = empty;
	}
	memory_clear(&early->memory);
}

static void add_launch(const struct memory *launch, struct call *call)
{
	for (uint32_t i = 0; i < launch->count; i++)
		memory_add(&call->memory, launch->pieces[i].address,
			   launch->bytes.data + launch->pieces[i].offset, launch->pieces[i].size,
			   launch->pieces[i].flags);
}

void captures_claim(struct tracker *tracker, struct thread *thread)
{
	const struct captures *captures = tracker_decoder_state(tracker, &capture_decoder);
	struct early_pieces *early = thread_room(thread, captures->room);

	if (early->memory.count)
		take_early_pieces(early, thread->syscall);
	if (thread->launching)
		add_launch(&captures->launch, thread->syscall);
}

/* The tracepoint has execve's path exactly as it was passed, even from an untouched page. */
static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	const struct captures *captures = state;
	struct early_pieces *early = thread_room(thread, captures->room);
	struct call *call = thread->syscall;

	if (event->change >= TASK_SUPERSEDED)
		memory_free(&early->memory);
	if (event->change != TASK_EXEC || !call || !syscall_is_exec(call->syscall))
		return;
	call->new_program = true;
	if (call->syscall == syscall_by_name("execve") && *event->path)
		memory_add(&call->memory, call->args[0], event->path, strlen(event->path) + 1,
			   PIECE_STRING);
}

static void *create(struct tracker *tracker)
{
	struct captures *captures = xcalloc(1, sizeof(*captures));

	captures->tracker = tracker;
	captures->room = tracker_reserve_room(tracker, sizeof(struct early_pieces));
	return captures;
}

static void destroy(void *state)
{
	memory_free(&((struct captures *)state)->launch);
	free(state);
}

const struct decoder capture_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.task = on_task,
	.destroy = destroy,
};

#include "tracker/tracefs_capture/pieces.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "syscalls/set.h"
#include "tracker/calls/call_memory.h"
#include "tracker/tracefs_capture/kernel_copies.h"
#include "wire/capture_fields.h"
#include "wire/per_call.h"

/* The smallest page that any kernel has: a proof covers at least this much. */
#define PAGE_MIN 4096
#define WORD 8

/* For each thread: what was captured ahead of the entry record of the call with this number. */
struct early_pieces {
	struct memory memory;
	const void *first;		     /* the format that gave the first of them */
	const struct per_call_format *namer; /* in case the call has no row; or NULL */
	int32_t nr;
};

struct captures {
	struct tracker *tracker;
	size_t room;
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

/* A sys_enter_NAME event. */
struct per_call_format {
	const struct captures *captures;
	struct field nr;
	struct field args[6];
	uint8_t arg_count;
	struct kernel_copies copies;
	const char *name;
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

/* A call that is captured but no longer traced has no entry to claim its pieces. */
static struct early_pieces *early_pieces_for(const struct captures *captures, struct thread *thread,
					     int32_t nr, const void *format)
{
	struct early_pieces *early = thread_room(thread, captures->room);

	if (early->nr != nr || early->first == format) {
		memory_clear(&early->memory);
		early->namer = NULL;
	}
	if (!early->memory.count)
		early->first = format;
	early->nr = nr;
	return early;
}

static void name_call(struct call *call, const struct per_call_format *format)
{
	if (format && !call->syscall) {
		call->name = format->name;
		call->arg_count = format->arg_count;
	}
}

static void on_per_call_entry(void *context, struct thread *thread, const struct record *record)
{
	const struct per_call_format *format = context;
	int32_t nr = (int32_t)field_number(format->nr, record);
	uint64_t args[COUNT_OF(format->args)];

	if (!thread)
		return;
	for (size_t i = 0; i < COUNT_OF(args); i++)
		args[i] = field_number(format->args[i], record);
	if (thread->syscall && thread->syscall->nr == nr) {
		kernel_copies_add(&thread->syscall->memory, args, &format->copies, record);
		name_call(thread->syscall, format);
		return;
	}
	struct early_pieces *early = early_pieces_for(format->captures, thread, nr, format);

	kernel_copies_add(&early->memory, args, &format->copies, record);
	early->namer = format;
}

static void bind_per_call_entry(struct captures *captures, struct tep_event *event)
{
	struct per_call_format *format =
		tracker_own(captures->tracker, xcalloc(1, sizeof(*format)));
	struct text name = {0};

	format->captures = captures;
	format->arg_count = (uint8_t)per_call_fields(event, &format->nr, format->args);
	if (!(tracker_start(captures->tracker)->flags & START_NO_KERNEL_COPIES))
		kernel_copies_find(&format->copies, event);
	escape_name(&name, event->name + strlen(PER_CALL_ENTRY));
	format->name = tracker_own(captures->tracker, text_string(&name));
	tracker_bind(captures->tracker, event->id, on_per_call_entry, format);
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
	struct call *call = thread->syscall;

	if (fields->role == CAPTURE_ENTRY && (!call || call->nr != nr)) {
		memory_add(&early_pieces_for(fields->captures, thread, nr, fields)->memory, address,
			   bytes.data, bytes.size, flags);
		return;
	}
	if (call)
		address = as_passed(call, address);
	/* An exec ends under the number of execve, whichever call it was. */
	if (!call || (call->nr != nr && !call->new_program))
		return;
	if (fields->role == CAPTURE_LATE_INPUT) {
		call_memory_add_late(fields->captures->tracker, call, address, bytes, flags);
		return;
	}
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

static void on_format(void *state, struct tep_event *event)
{
	struct captures *captures = state;

	if (is_per_call_entry(event))
		bind_per_call_entry(captures, event);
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

static void on_note(void *state, const struct record *note)
{
	struct note_capture capture;

	if (note_read(note, NOTE_CAPTURE, &capture, sizeof(capture)))
		bind_capture(state, capture);
}

void tracefs_pieces_claim(void *state, struct thread *thread)
{
	struct early_pieces *early = thread_room(thread, ((struct captures *)state)->room);

	if (!early->memory.count && !early->namer)
		return;
	if (early->nr == thread->syscall->nr) {
		memory_add_all(&thread->syscall->memory, &early->memory);
		name_call(thread->syscall, early->namer);
	}
	memory_clear(&early->memory);
	early->namer = NULL;
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct early_pieces *early = thread_room(thread, ((struct captures *)state)->room);

	if (event->change >= TASK_SUPERSEDED)
		memory_free(&early->memory);
}

static void *create(struct tracker *tracker)
{
	struct captures *captures = xcalloc(1, sizeof(*captures));

	captures->tracker = tracker;
	captures->room = tracker_reserve_room(tracker, sizeof(struct early_pieces));
	return captures;
}

const struct decoder tracefs_pieces_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.task = on_task,
	.destroy = free,
};

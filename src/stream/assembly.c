#include "stream/assembly.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "model/memory.h"
#include "syscalls/roles.h"

/* A thread keeps no more room than this from one call to the next. */
#define KEPT_BYTES_MAX ((size_t)64 * 1024)

struct assembled_thread {
	int32_t kernel_tid;
	int32_t witnessed_nr;
	int32_t status; /* from the capture, or -1 */
	bool by_bpf;
	bool compat;
	bool in_compat_call;  /* though the program may have 64 bits */
	bool has_witness;     /* of its next entry */
	bool has_new_program; /* inside an exec that has succeeded */
	bool maps_narrowly;
	struct capture_record waiting; /* of the pieces; its kind is 0 if there are none */
	struct text event;	       /* room for an entry, and then those pieces */
	uint64_t claimed_at;	       /* the time of its last entry or exit */
	uint64_t slept_at;	       /* when it was found blocked, or 0 */
	uint64_t found_at;	       /* when it was attached, or 0 */
	struct event_signal arriving;  /* its number is 0 if there is none */
};

static struct assembled_thread *thread_for(struct assembly *assembly, int32_t kernel_tid)
{
	struct assembled_thread *thread = assembly->recent;

	if (thread && thread->kernel_tid == kernel_tid)
		return thread;
	thread = map_get(&assembly->threads, (uint32_t)kernel_tid);
	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		*thread = (struct assembled_thread){kernel_tid, .status = -1};
		map_put(&assembly->threads, (uint32_t)kernel_tid, thread);
	}
	return assembly->recent = thread;
}

static void free_thread(void *thread)
{
	if (thread)
		text_free(&((struct assembled_thread *)thread)->event);
	free(thread);
}

static void forget(struct assembly *assembly, int32_t kernel_tid)
{
	free_thread(map_remove(&assembly->threads, (uint32_t)kernel_tid));
	assembly->recent = NULL;
}

void assembly_free(struct assembly *assembly)
{
	map_free(&assembly->threads, free_thread);
}

static void drop_waiting_pieces(struct assembly *assembly)
{
	size_t cursor = 0;

	for (struct assembled_thread *thread; (thread = map_next(&assembly->threads, &cursor));)
		thread->waiting.kind = 0;
}

void assembly_see_note(struct assembly *assembly, const struct record *note)
{
	struct note_thread found;
	struct note_blocked blocked;
	struct note_lost lost;

	if (note_read(note, NOTE_START, &assembly->start, sizeof(assembly->start)) &&
	    assembly->start.abi >= ABI_COUNT)
		assembly->start.abi = host_arch.native;
	if (note_read(note, NOTE_LOST, &lost, sizeof(lost))) {
		assembly->gap_until = MAX(assembly->gap_until, lost.until);
		drop_waiting_pieces(assembly);
	}
	if (assembly->start.flags & START_BPF_SOURCE)
		return;
	if (note_read(note, NOTE_BLOCKED, &blocked, sizeof(blocked)) ||
	    note_read(note, NOTE_BLOCKED_32, &blocked, sizeof(blocked)))
		thread_for(assembly, blocked.kernel_tid)->slept_at = note->time;
	if (!note_read(note, NOTE_THREAD, &found, sizeof(found)))
		return;
	struct assembled_thread *thread = thread_for(assembly, found.kernel_tid);

	thread->compat = found.abi < ABI_COUNT && found.abi != assembly->start.abi;
	if (found.state == THREAD_CORRECTED)
		return;
	thread->by_bpf = found.state == THREAD_SELECTED;
	thread->found_at = note->time;
}

void assembly_see_bpf_event(struct assembly *assembly, const struct capture_record *event)
{
	if (assembly->start.flags & START_BPF_SOURCE)
		return;
	if (event->kind == EVENT_END || event->kind == EVENT_EXEC)
		forget(assembly, event->kind == EVENT_END ? event->kernel_tid : event->value);
	if (event->kind == EVENT_ARRIVAL || event->kind == EVENT_EXEC || event->kind == EVENT_BIRTH)
		thread_for(assembly, event->kind == EVENT_BIRTH ? event->value : event->kernel_tid)
			->by_bpf = true;
}

bool assembly_owns(struct assembly *assembly, int32_t kernel_tid)
{
	const struct assembled_thread *thread = assembly->recent;

	if (!thread || thread->kernel_tid != kernel_tid)
		thread = map_get(&assembly->threads, (uint32_t)kernel_tid);
	return !(assembly->start.flags & START_BPF_SOURCE) && !(thread && thread->by_bpf);
}

static void keep_pieces(struct assembly *assembly, const struct record *capture)
{
	const struct capture_record *head = record_head(capture);
	struct assembled_thread *thread = thread_for(assembly, head->kernel_tid);
	struct span pieces = record_from(capture, sizeof(*head));

	thread->compat = head->flags & CAPTURED_COMPAT;
	if (!(head->flags & CAPTURED_CONTINUES)) {
		thread->waiting = *head;
		thread->event.len = 0;
		text_reserve(&thread->event, sizeof(struct event_entry));
		thread->event.len = sizeof(struct event_entry);
	}
	/* In a gap, its own tracefs record may be lost, and the next call's would claim it. */
	if (head->time <= assembly->gap_until || thread->waiting.time != head->time)
		thread->waiting.kind = 0;
	else if (thread->event.len < MEMORY_BYTES_MAX)
		text_add(&thread->event, pieces.data, pieces.size);
}

bool assembly_keep(struct assembly *assembly, const struct record *capture)
{
	const struct capture_record *head = record_head(capture);
	struct event_signal arriving = {0};

	switch (head->kind) {
	case CAPTURED_ENTRY:
	case CAPTURED_EXIT:
		keep_pieces(assembly, capture);
		return true;
	case CAPTURED_THREAD_END:
		thread_for(assembly, head->kernel_tid)->status = head->value & 0xffff;
		return true;
	case CAPTURED_DELIVERY:
		memcpy(&arriving, head, MIN(capture->size, sizeof(arriving)));
		if (head->time > assembly->gap_until)
			thread_for(assembly, head->kernel_tid)->arriving = arriving;
		return true;
	default:
		return false;
	}
}

void assembly_set_compat(struct assembly *assembly, int32_t kernel_tid, bool compat)
{
	thread_for(assembly, kernel_tid)->compat = compat;
}

void assembly_set_call_compat(struct assembly *assembly, int32_t kernel_tid, bool compat)
{
	thread_for(assembly, kernel_tid)->in_compat_call = compat;
}

void assembly_see_witness(struct assembly *assembly, int32_t kernel_tid, int32_t nr)
{
	struct assembled_thread *thread = thread_for(assembly, kernel_tid);

	thread->has_witness = true;
	thread->witnessed_nr = nr;
}

bool assembly_lacks_witness(struct assembly *assembly, int32_t kernel_tid, int32_t nr,
			    struct witness_gap *gap)
{
	const struct assembled_thread *thread = thread_for(assembly, kernel_tid);

	*gap = (struct witness_gap){MAX(thread->claimed_at, thread->slept_at),
				    MAX(thread->found_at, assembly->gap_until)};
	return !(thread->has_witness && thread->witnessed_nr == nr) && !thread->compat;
}

void assembly_see_mapping(struct assembly *assembly, int32_t kernel_tid, bool narrow)
{
	thread_for(assembly, kernel_tid)->maps_narrowly = narrow;
}

static struct capture_record head_of(struct moment at, enum event_kind kind, int32_t value)
{
	return (struct capture_record){at.time,	      at.kernel_tid, value,
				       .cpu = at.cpu, .kind = kind,  .flags = at.flags};
}

static void give(const struct assembly *assembly, const struct capture_record *event, size_t size)
{
	struct record record = record_of_event(event, size);

	assembly->out.record(assembly->out.context, &record);
}

/*
 * Gives an entry or an exit, with the waiting pieces if they match. They belong to the record that
 * follows them. A clock too coarse to show that gives no pieces.
 */
static void give_with_pieces(const struct assembly *assembly, struct assembled_thread *thread,
			     struct capture_record *event, size_t size, bool matches)
{
	uint64_t captured_at = thread->waiting.time;
	size_t skip = sizeof(struct event_entry) - size;

	event->flags |= thread->compat || thread->in_compat_call ? CAPTURED_COMPAT : 0;
	if (matches && thread->claimed_at < captured_at && captured_at < event->time)
		give(assembly, memcpy(thread->event.data + skip, event, size),
		     thread->event.len - skip);
	else
		give(assembly, event, size);
	thread->waiting.kind = 0;
	thread->claimed_at = event->time;
	if (thread->event.capacity > KEPT_BYTES_MAX)
		text_free(&thread->event);
}

void assemble_entry(struct assembly *assembly, struct moment at, int32_t nr, const uint64_t *args)
{
	struct assembled_thread *thread = thread_for(assembly, at.kernel_tid);
	const struct capture_record *waiting = &thread->waiting;
	struct event_entry entry = {.head = head_of(at, EVENT_ENTRY, nr)};

	memcpy(entry.args, args, sizeof(entry.args));
	thread->has_new_program = thread->has_witness = false;
	give_with_pieces(assembly, thread, &entry.head, sizeof(entry),
			 waiting->kind == CAPTURED_ENTRY && waiting->number == nr &&
				 !(waiting->flags & CAPTURED_COMPAT) == !thread->compat);
}

static bool is_exec(enum abi abi, int32_t nr)
{
	return syscall_is_exec(syscall_by_number(abi, nr));
}

/* Where the number of an exec's exit does not tell the new program's ABI, its mappings do. */
static bool is_new_program_compat(enum abi native, const struct assembled_thread *thread,
				  int32_t nr)
{
	if (!abi_renumbers_exec(native))
		return thread->maps_narrowly;
	return !is_exec(native, nr) && (is_exec(abi_compat(native), nr) || thread->compat);
}

/* An exec ends under the number of execve, whichever call it was, and in the new program's ABI. */
void assemble_exit(struct assembly *assembly, struct moment at, int32_t nr, int64_t result)
{
	struct assembled_thread *thread = thread_for(assembly, at.kernel_tid);
	const struct capture_record *waiting = &thread->waiting;
	struct event_exit exit = {head_of(at, EVENT_EXIT, nr), result, 0};
	bool matches = waiting->kind == CAPTURED_EXIT && waiting->value == (int32_t)result &&
		       (waiting->flags & CAPTURED_NEW_PROGRAM ? thread->has_new_program
							      : waiting->number == nr);

	if (thread->has_new_program && !result && !matches && !(at.flags & CAPTURED_COMPAT))
		thread->compat = is_new_program_compat(assembly->start.abi, thread, nr);
	thread->in_compat_call &= !thread->has_new_program;
	thread->has_new_program = false;
	give_with_pieces(assembly, thread, &exit.head, sizeof(exit), matches);
	thread->in_compat_call = false;
}

void assemble_birth(struct assembly *assembly, struct moment at, struct event_birth birth)
{
	int32_t child = birth.head.value;
	bool compat = thread_for(assembly, at.kernel_tid)->compat;

	forget(assembly, child);
	assembly_set_compat(assembly, child, compat);
	thread_for(assembly, child)->claimed_at = at.time;
	birth.head = head_of(at, EVENT_BIRTH, child);
	give(assembly, &birth.head, sizeof(birth));
}

void assemble_rename(struct assembly *assembly, struct moment at, const char *name)
{
	struct event_rename rename = {.head = head_of(at, EVENT_RENAME, 0)};

	memcpy(rename.name, name, strnlen(name, sizeof(rename.name) - 1));
	give(assembly, &rename.head, sizeof(rename));
}

/* A thread that execs goes on under its leader's id, which the mappings have come under. */
void assemble_exec(struct assembly *assembly, struct moment at, int32_t old_tid, const char *path)
{
	struct capture_record head = head_of(at, EVENT_EXEC, old_tid);
	bool compat = thread_for(assembly, old_tid)->compat;
	struct text event = {0};

	if (old_tid != at.kernel_tid)
		forget(assembly, old_tid);
	assembly_set_compat(assembly, at.kernel_tid, compat);
	thread_for(assembly, at.kernel_tid)->has_new_program = true;
	text_add(&event, &head, sizeof(head));
	text_put(&event, path);
	text_repeat(&event, '\0', sizeof(uint64_t) - event.len % sizeof(uint64_t));
	give(assembly, (const void *)event.data, event.len);
	text_free(&event);
}

void assemble_end(struct assembly *assembly, struct moment at)
{
	struct capture_record end =
		head_of(at, EVENT_END, thread_for(assembly, at.kernel_tid)->status);

	forget(assembly, at.kernel_tid);
	give(assembly, &end, sizeof(end));
}

static struct event_signal bare_signal(struct moment at, enum event_kind kind, int signal, int code,
				       int value)
{
	struct event_signal event = {head_of(at, kind, value), {signal, .code = code}, 0};

	event.head.number = (int16_t)signal;
	event.head.flags |= CAPTURED_CODE_ONLY;
	return event;
}

void assemble_signal(struct assembly *assembly, struct moment at, int signal, int code,
		     int handling)
{
	struct event_signal *arriving = &thread_for(assembly, at.kernel_tid)->arriving;
	struct event_signal event = bare_signal(at, EVENT_SIGNAL, signal, code, handling);

	if (arriving->head.number == signal && arriving->origin.code == code) {
		event.head.flags = arriving->head.flags & CAPTURED_CODE_ONLY;
		event.origin = arriving->origin;
		event.instruction = arriving->instruction;
	}
	arriving->head.number = 0;
	give(assembly, &event.head, sizeof(event));
}

void assemble_sending(struct assembly *assembly, struct moment at, int signal, int code,
		      int verdict)
{
	struct event_signal event = bare_signal(at, EVENT_SENDING, signal, code, verdict);

	if (!(assembly->start.flags & START_BPF_CAPTURE))
		give(assembly, &event.head, sizeof(event));
}

void assemble_stop(struct assembly *assembly, struct moment at)
{
	struct capture_record stop = head_of(at, EVENT_STOP, 0);

	give(assembly, &stop, sizeof(stop));
}

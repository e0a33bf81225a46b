#include "recording/dat_records.h"

#include <limits.h>
#include <sys/param.h>

#include "base/alloc.h"

/* The kernel gives out the lowest id that is free, so it never comes to these. */
#define FIRST_ID 65520

#define NUMBER(type, name, offset, size) \
	"\tfield:" type " " name ";\toffset:" #offset ";\tsize:" #size ";\tsigned:1;\n"
#define BYTES(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"

enum {
	OF_ENTRY,
	OF_EXIT,
	OF_BIRTH,
	OF_RENAME,
	OF_EXEC,
	OF_END,
	OF_SIGNAL,
};

static const struct {
	const char *system, *name, *fields, *print;
} formats[] = {
	[OF_ENTRY] = {"raw_syscalls", "sys_enter",
		      NUMBER("long", "id", 8, 8) BYTES("unsigned long args[6]", 16, 48),
		      "\"NR %ld (%lx, %lx, %lx, %lx, %lx, %lx)\", REC->id, REC->args[0], "
		      "REC->args[1], REC->args[2], REC->args[3], REC->args[4], REC->args[5]"},
	[OF_EXIT] = {"raw_syscalls", "sys_exit",
		     NUMBER("long", "id", 8, 8) NUMBER("long", "ret", 16, 8),
		     "\"NR %ld = %ld\", REC->id, REC->ret"},
	[OF_BIRTH] = {"task", "task_newtask",
		      NUMBER("long", "pid", 8, 8) BYTES("unsigned long clone_flags", 16, 8)
			      BYTES("char comm[16]", 24, 16),
		      "\"pid=%ld comm=%s clone_flags=%lx\", REC->pid, REC->comm, REC->clone_flags"},
	[OF_RENAME] = {"task", "task_rename",
		       NUMBER("long", "pid", 8, 8) BYTES("char newcomm[16]", 16, 16),
		       "\"pid=%ld newcomm=%s\", REC->pid, REC->newcomm"},
	[OF_EXEC] = {"sched", "sched_process_exec",
		     NUMBER("long", "pid", 8, 8) NUMBER("long", "old_pid", 16, 8)
			     BYTES("__data_loc char[] filename", 24, 4),
		     "\"filename=%s pid=%ld old_pid=%ld\", __get_str(filename), REC->pid, "
		     "REC->old_pid"},
	[OF_END] = {"sched", "sched_process_exit", NUMBER("long", "pid", 8, 8),
		    "\"pid=%ld\", REC->pid"},
	[OF_SIGNAL] =
		{"signal", "signal_deliver",
		 NUMBER("long", "sig", 8, 8) NUMBER("long", "code", 16, 8)
			 NUMBER("long", "has_handler", 24, 8),
		 "\"sig=%ld code=%ld has_handler=%ld\", REC->sig, REC->code, REC->has_handler"},
};

static void put_name(struct text *out, size_t index)
{
	text_add(out, formats[index].system, strlen(formats[index].system) + 1);
	text_printf(out, "name: %s\n", formats[index].name);
}

bool dat_records_format(struct text *out, size_t index)
{
	if (index >= COUNT_OF(formats))
		return false;
	put_name(out, index);
	text_printf(out, "ID: %zu\nformat:\n%s\n%s\nprint fmt: %s\n", FIRST_ID + index,
		    BYTES("unsigned short common_type", 0, 2)
			    BYTES("unsigned char common_flags", 2, 1)
				    BYTES("unsigned char common_preempt_count", 3, 1)
					    NUMBER("int", "common_pid", 4, 4),
		    formats[index].fields, formats[index].print);
	return true;
}

bool dat_records_replace(const char *note, size_t size)
{
	struct text name = {0};
	bool found = false;

	for (size_t i = 0; i < COUNT_OF(formats) && !found; i++) {
		name.len = 0;
		put_name(&name, i);
		found = size >= name.len && !memcmp(note, name.data, name.len);
	}
	text_free(&name);
	return found;
}

struct made_record {
	uint16_t id, flags;
	int32_t kernel_tid;
	int64_t words[3 + PATH_MAX / sizeof(int64_t)];
};

/* The record has count numbers, and then the bytes. */
static void give(struct record_sink out, const struct capture_record *head, unsigned format,
		 const int64_t *numbers, size_t count, struct span bytes)
{
	struct made_record made;

	made.id = (uint16_t)(FIRST_ID + format);
	made.flags = 0;
	made.kernel_tid = head->kernel_tid;
	memcpy(made.words, numbers, count * sizeof(*numbers));
	if (bytes.size)
		memcpy(made.words + count, bytes.data, bytes.size);
	out.record(out.context,
		   &(struct record){head->time, (const uint8_t *)&made, 0,
				    (uint32_t)((1 + count) * sizeof(*numbers) + bytes.size),
				    head->cpu, RECORD_TRACEFS});
}

static void give_exit(struct record_sink out, struct capture_record head, struct call_result end)
{
	head.time = end.time;
	give(out, &head, OF_EXIT, (int64_t[]){head.value, end.result}, 2, (struct span){0});
}

static void give_exec(struct record_sink out, const struct record *event)
{
	const struct capture_record *head = record_head(event);
	struct span path = record_from(event, sizeof(*head));

	path.size = MIN(path.size, PATH_MAX);
	give(out, head, OF_EXEC,
	     (int64_t[]){head->kernel_tid, head->value,
			 (int64_t)(path.size << 16 | 4 * sizeof(int64_t))},
	     3, path);
}

void dat_records_of(const struct record *event, struct record_sink out)
{
	const struct capture_record *head = record_head(event);
	const struct event_birth *birth = (const void *)head;
	struct span rest = {event->data + sizeof(*head),
			    event_fixed_size(head->kind) - sizeof(*head)};

	if (head->kind == EVENT_ENTRY || head->kind == EVENT_CALL)
		give(out, head, OF_ENTRY, &(int64_t){head->value}, 1, rest);
	if (head->kind == EVENT_CALL)
		give_exit(out, *head, *event_call_result(head));
	else if (head->kind == EVENT_EXIT)
		give_exit(out, *head,
			  (struct call_result){((const struct event_exit *)head)->result,
					       head->time});
	else if (head->kind == EVENT_BIRTH)
		give(out, head, OF_BIRTH, (int64_t[]){head->value, (int64_t)birth->clone_flags}, 2,
		     (struct span){(const uint8_t *)birth->name, sizeof(birth->name)});
	else if (head->kind == EVENT_RENAME)
		give(out, head, OF_RENAME, &(int64_t){head->kernel_tid}, 1, rest);
	else if (head->kind == EVENT_EXEC)
		give_exec(out, event);
	else if (head->kind == EVENT_END)
		give(out, head, OF_END, &(int64_t){head->kernel_tid}, 1, rest);
	else if (head->kind == EVENT_SIGNAL)
		give(out, head, OF_SIGNAL,
		     (int64_t[]){head->number, ((const struct event_signal *)head)->origin.code,
				 head->value & SIGNAL_HAS_HANDLER},
		     3, (struct span){0});
}

#include "stream/tracefs_adapter.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "wire/probe_notes.h"

#define FIELDS_MAX 4

typedef void adapt_function(struct assembly *assembly, const struct field *fields,
			    const struct record *record);

struct adaptation {
	const char *system, *name;
	adapt_function *adapt;
	const char *fields[FIELDS_MAX];
};

struct adapted_format {
	uint16_t id;
	bool is_shown;
	adapt_function *adapt;
	struct field fields[FIELDS_MAX];
};

static int32_t integer(struct field field, const struct record *record)
{
	return (int32_t)field_number(field, record);
}

static void read_arguments(struct field field, const struct record *record, uint64_t args[6])
{
	memset(args, 0, 6 * sizeof(*args));
	if (field.size <= 6 * sizeof(*args) && field.offset + field.size <= record->size)
		memcpy(args, record->data + field.offset, field.size);
}

static void adapt_entry(struct assembly *assembly, const struct field *fields,
			const struct record *record)
{
	uint64_t args[6];

	read_arguments(fields[1], record, args);
	assemble_entry(assembly, moment_of(record), integer(fields[0], record), args);
}

static void adapt_exit(struct assembly *assembly, const struct field *fields,
		       const struct record *record)
{
	assemble_exit(assembly, moment_of(record), integer(fields[0], record),
		      (int64_t)field_number(fields[1], record));
}

static void adapt_birth(struct assembly *assembly, const struct field *fields,
			const struct record *record)
{
	struct event_birth birth = {.head.value = integer(fields[0], record),
				    .clone_flags = field_number(fields[1], record)};

	field_string(fields[2], record, birth.name, sizeof(birth.name));
	assemble_birth(assembly, moment_of(record), birth);
}

/* Some kernels leave out whose name it is. */
static void adapt_rename(struct assembly *assembly, const struct field *fields,
			 const struct record *record)
{
	struct moment at = moment_of(record);
	char name[EVENT_NAME_SIZE];

	if (fields[0].size)
		at.kernel_tid = integer(fields[0], record);
	field_string(fields[1], record, name, sizeof(name));
	assemble_rename(assembly, at, name);
}

static void adapt_exec(struct assembly *assembly, const struct field *fields,
		       const struct record *record)
{
	struct moment at = moment_of(record);
	char path[PATH_MAX];

	at.kernel_tid = integer(fields[0], record);
	field_string(fields[2], record, path, sizeof(path));
	assemble_exec(assembly, at, integer(fields[1], record), path);
}

static void adapt_end(struct assembly *assembly, const struct field *fields,
		      const struct record *record)
{
	(void)fields;
	assemble_end(assembly, moment_of(record));
}

static void adapt_delivery(struct assembly *assembly, const struct field *fields,
			   const struct record *record)
{
	assemble_signal(
		assembly, moment_of(record), integer(fields[0], record), integer(fields[1], record),
		(field_number(fields[2], record) ? SIGNAL_HAS_HANDLER : 0) |
			(field_number(fields[3], record) & SA_ONSTACK ? SIGNAL_MAY_CHANGE_STACK
								      : 0));
}

static void adapt_sending(struct assembly *assembly, const struct field *fields,
			  const struct record *record)
{
	struct moment at = moment_of(record);
	int signal = integer(fields[0], record);
	int code = integer(fields[1], record);

	if (signal == SIGCHLD && code == CLD_STOPPED)
		assemble_stop(assembly, at);
	at.kernel_tid = integer(fields[2], record);
	assemble_sending(assembly, at, signal, code, integer(fields[3], record));
}

/* An exec maps the kernel's own pages for the new program, within that program's limit. */
static void adapt_mapping(struct assembly *assembly, const struct field *fields,
			  const struct record *record)
{
	assembly_see_mapping(assembly, record_thread(record),
			     field_number(fields[0], record) <= UINT64_C(1) << 32);
}

static const struct adaptation adaptations[] = {
	{"raw_syscalls", "sys_enter", adapt_entry, {"id", "args"}},
	{"raw_syscalls", "sys_exit", adapt_exit, {"id", "ret"}},
	{"task", "task_newtask", adapt_birth, {"pid", "clone_flags", "comm"}},
	{"task", "task_rename", adapt_rename, {"pid", "newcomm"}},
	{"sched", "sched_process_exec", adapt_exec, {"pid", "old_pid", "filename"}},
	{"sched", "sched_process_exit", adapt_end, {NULL}},
	{"signal", "signal_deliver", adapt_delivery, {"sig", "code", "sa_handler", "sa_flags"}},
	{"signal", "signal_generate", adapt_sending, {"sig", "code", "pid", "result"}},
	{"mmap", "vm_unmapped_area", adapt_mapping, {"high_limit"}},
};

static struct adapted_format *format_of(const struct tracefs_adapter *adapter, uint64_t id)
{
	for (size_t i = 0; i < adapter->format_count; i++)
		if (adapter->formats[i].id == id)
			return &adapter->formats[i];
	return NULL;
}

/* Those of calls come first, as they are looked for most often. */
static void add_format(void *context, struct tep_event *event)
{
	struct tracefs_adapter *adapter = context;

	for (const struct adaptation *way = adaptations; way < adaptations + COUNT_OF(adaptations);
	     way++) {
		struct adapted_format format = {(uint16_t)event->id, .adapt = way->adapt};

		if (!event_is(event, way->system, way->name) || format_of(adapter, format.id))
			continue;
		for (size_t i = 0; i < FIELDS_MAX && way->fields[i]; i++)
			format.fields[i] = field_find(event, way->fields[i]);
		ARRAY_PUSH(adapter->formats, adapter->format_count, format);
		if (way->adapt != adapt_entry && way->adapt != adapt_exit)
			continue;
		memmove(adapter->formats + 1, adapter->formats,
			(adapter->format_count - 1) * sizeof(format));
		adapter->formats[0] = format;
	}
}

/* Spares a second parsing of each probe's format. */
static bool has_adapted_system(const struct record *note)
{
	for (size_t i = 0; i < COUNT_OF(adaptations); i++)
		if (!strncmp((const char *)note->data, adaptations[i].system, note->size))
			return true;
	return false;
}

void tracefs_adapter_see_note(struct tracefs_adapter *adapter, const struct record *note)
{
	struct adapted_format *format;
	uint64_t numbers[2];

	if (adapter->merge)
		call_abi_see_note(&adapter->abi, note);
	if (note->value == NOTE_FORMAT && has_adapted_system(note))
		format_visit(record_from(note, 0), add_format, adapter);
	else if (note->value == PROBE_NOTE_EVENT && probe_note_read(note, numbers, 2, NULL, 0) &&
		 (format = format_of(adapter, numbers[1])))
		format->is_shown = true;
}

/* The formats of calls come first, in either order. False if the record is to come again. */
static bool tell_abi(const struct tracefs_adapter *adapter, const struct adapted_format *format,
		     const struct record *record)
{
	const struct adapted_format *exit = &adapter->formats[format == adapter->formats];
	uint64_t args[6];
	struct raw_entry entry = {moment_of(record),
				  integer(format->fields[0], record),
				  args,
				  adapter->merge,
				  exit->id,
				  exit->fields[0],
				  exit->fields[1]};

	read_arguments(format->fields[1], record, args);
	enum abi_verdict verdict = call_abi_judge(&adapter->abi, adapter->assembly, &entry);

	assembly_set_call_compat(adapter->assembly, entry.at.kernel_tid, verdict == CALL_IS_COMPAT);
	return verdict != CALL_IS_PUT_BACK;
}

/* A line for the record itself lies inside the call, and before the thread's exec or end. */
void tracefs_adapter_take(struct tracefs_adapter *adapter, const struct record *record)
{
	const struct adapted_format *format = format_of(adapter, record_format(record));
	struct assembly *assembly = adapter->assembly;
	bool comes_first =
		!format || (format->adapt != adapt_entry && format->adapt != adapt_exit &&
			    format->adapt != adapt_delivery && format->adapt != adapt_rename);

	if (!format && call_abi_take(&adapter->abi, assembly, record))
		return;
	if (adapter->abi.changed_at && format && format->adapt == adapt_entry &&
	    !tell_abi(adapter, format, record))
		return;
	if (comes_first && (!format || format->is_shown))
		assembly->out.record(assembly->out.context, record);
	if (format && assembly_owns(assembly, record_thread(record)))
		format->adapt(assembly, format->fields, record);
	if (!comes_first && format->is_shown)
		assembly->out.record(assembly->out.context, record);
}

bool tracefs_adapter_shows_end(const struct tracefs_adapter *adapter, const struct record *record)
{
	const struct adapted_format *format = format_of(adapter, record_format(record));

	return format && format->adapt == adapt_end && format->is_shown;
}

bool tracefs_adapter_shows_ends(const struct tracefs_adapter *adapter)
{
	for (size_t i = 0; i < adapter->format_count; i++)
		if (adapter->formats[i].adapt == adapt_end && adapter->formats[i].is_shown)
			return true;
	return false;
}

void tracefs_adapter_free(struct tracefs_adapter *adapter)
{
	call_abi_free(&adapter->abi);
	free(adapter->formats);
}

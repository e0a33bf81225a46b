/* Makes up the notes that another tool's file lacks, and packs its records into pages again. */
#include "recording/upgrade/foreign.h"

#ifdef HAVE_LIBTRACECMD

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <trace-cmd.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/map.h"
#include "model/arch.h"
#include "recording/journal.h"
#include "recording/page_builder.h"
#include "recording/upgrade/foreign_machine.h"
#include "wire/field.h"
#include "wire/note.h"
#include "wire/probe_notes.h"

#define PAGE_LIMIT 4096
#define RECORD_MAX 65536

struct foreign_event {
	struct field child; /* of an event that announces a new thread */
};

struct translation {
	int out;
	struct tep_handle *tep;
	struct text pending;
	struct map events;
	struct map threads; /* a set */
	struct page_builder *cpus;
	size_t cpu_count;
	uint64_t time;
	enum abi abi;
	bool knows_machine;
	bool has_other_calls; /* than those of the ABI */
	bool started;
	bool damaged;
};

static void put_chunk(struct translation *to, enum chunk_kind kind, unsigned id,
		      const void *payload, size_t size)
{
	struct chunk chunk = {(uint16_t)kind, (uint16_t)id, (uint32_t)size, to->time};

	text_add(&to->pending, &chunk, sizeof(chunk));
	text_add(&to->pending, payload, size);
}

static void put_page(struct translation *to, size_t cpu)
{
	struct page_builder *builder = &to->cpus[cpu];

	if (builder->page.len)
		put_chunk(to, CHUNK_PAGE, (unsigned)cpu, builder->page.data, builder->page.len);
	page_builder_clear(builder);
}

static void flush(struct translation *to)
{
	for (size_t cpu = 0; cpu < to->cpu_count; cpu++)
		put_page(to, cpu);
	put_chunk(to, CHUNK_MARK, 0, NULL, 0);
	if (!file_write_all(to->out, to->pending.data, to->pending.len))
		_exit(FOREIGN_UNREADABLE);
	to->pending.len = 0;
}

/* An array's type is kept as "char[16]"; only a dynamic one is declared that way round. */
static void put_fields(struct text *out, const struct tep_format_field *field)
{
	for (; field; field = field->next) {
		size_t base = field->flags & TEP_FIELD_IS_DYNAMIC ? strlen(field->type)
								  : strcspn(field->type, "[");

		text_printf(out, "\tfield:%.*s %s%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n",
			    (int)base, field->type, field->name, field->type + base, field->offset,
			    field->size, !!(field->flags & TEP_FIELD_IS_SIGNED));
	}
	text_char(out, '\n');
}

/* The library keeps no format's text, so it is written again from the fields. */
static void put_format(struct translation *to, const struct tep_event *event)
{
	struct text note = {0};

	text_add(&note, event->system, strlen(event->system) + 1);
	text_printf(&note, "name: %s\nID: %d\nformat:\n", event->name, event->id);
	put_fields(&note, event->format.common_fields);
	put_fields(&note, event->format.fields);
	text_put(&note, "print fmt: \"\"\n");
	put_chunk(to, CHUNK_NOTE, NOTE_FORMAT, note.data, note.len);
	text_free(&note);
}

static void post_note(void *context, enum note_type type, uint64_t time, const void *payload,
		      size_t size)
{
	(void)time;
	put_chunk(context, CHUNK_NOTE, type, payload, size);
}

/* As if --event had asked for it, unless it is a syscall or the stack of another event. */
static void show_event(struct translation *to, const struct tep_event *event)
{
	bool is_stack = !strcmp(event->name, "kernel_stack") || !strcmp(event->name, "user_stack");

	if (is_stack || !strcmp(event->system, "syscalls") ||
	    !strcmp(event->system, "raw_syscalls"))
		return;
	probe_note_post(&(struct notes){post_note, to}, PROBE_NOTE_EVENT, 0,
			(uint64_t[]){to->events.count, (uint64_t)event->id}, 2,
			(const char *[]){NULL}, 1);
}

static const struct foreign_event *announce_event(struct translation *to, int id)
{
	struct foreign_event *known = map_get(&to->events, (uint64_t)id);

	if (known)
		return known;
	struct tep_event *event = tep_find_event(to->tep, id);

	known = xcalloc(1, sizeof(*known));
	map_put(&to->events, (uint64_t)id, known);
	if (!event)
		return known;
	if (to->has_other_calls && strstr(event->system, "syscalls"))
		_exit(FOREIGN_OTHER_CALLS);
	put_format(to, event);
	show_event(to, event);
	if (!strcmp(event->name, "task_newtask"))
		known->child = field_find(event, "pid");
	return known;
}

/* The file does not say which process a thread belongs to. */
static void announce_thread(struct translation *to, int32_t tid)
{
	if (map_get(&to->threads, (uint32_t)tid))
		return;
	struct note_thread thread = {.kernel_tid = tid, .tid = tid, .pid = tid, .abi = to->abi};

	map_put(&to->threads, (uint32_t)tid, to);
	if (!tid || tep_is_pid_registered(to->tep, tid))
		snprintf(thread.comm, sizeof(thread.comm), "%s",
			 tep_data_comm_from_pid(to->tep, tid));
	put_chunk(to, CHUNK_NOTE, NOTE_THREAD, &thread, sizeof(thread));
}

static void announce(struct translation *to, struct tep_record *record)
{
	const struct note_start start = {.abi = to->abi,
					 .flags = START_ALL | START_FOLLOW |
						  (to->knows_machine ? 0 : START_ABI_IS_UNKNOWN)};

	if (!to->started)
		put_chunk(to, CHUNK_NOTE, NOTE_START, &start, sizeof(start));
	to->started = true;
	const struct foreign_event *event = announce_event(to, tep_data_type(to->tep, record));

	announce_thread(to, tep_data_pid(to->tep, record));
	if (event->child.size)
		map_put(&to->threads,
			(uint32_t)field_read(event->child, record->data, (size_t)record->size), to);
}

static int take_record(struct tracecmd_input *input, struct tep_record *record, int index,
		       void *context)
{
	struct translation *to = context;
	size_t cpu = (size_t)record->cpu;
	size_t size = (size_t)record->size;

	(void)input;
	(void)index;
	if (cpu >= JOURNAL_CPUS_MAX || size < sizeof(uint64_t) || size > RECORD_MAX) {
		to->damaged = true;
		return 0;
	}
	while (to->cpu_count <= cpu)
		ARRAY_PUSH(to->cpus, to->cpu_count, (struct page_builder){0});
	/* With trace-cmd's default clock, time can step back a little. */
	to->time = MAX(to->time, MIN(record->ts, INT64_MAX));
	if (record->missed_events || to->cpus[cpu].page.len + size + PAGE_OVERHEAD > PAGE_LIMIT)
		flush(to);
	announce(to, record);
	if (record->missed_events) {
		page_builder_lost(&to->cpus[cpu], to->time,
				  (uint64_t)MAX(record->missed_events, 0));
		put_page(to, cpu);
	}
	page_builder_record(&to->cpus[cpu], to->time, record->data, size);
	return 0;
}

static bool is_joined(const char *file, size_t size)
{
	return memmem(file + 1, size - 1, DAT_MAGIC "6", sizeof(DAT_MAGIC "6")) ||
	       memmem(file + 1, size - 1, DAT_MAGIC "7", sizeof(DAT_MAGIC "7"));
}

/* The top buffer, and those of the instances. NULL if the file cannot be opened. */
static struct tracecmd_input **open_inputs(struct translation *to, int fd, size_t *count)
{
	struct tracecmd_input **inputs = NULL;

	*count = 0;
	lseek(fd, 0, SEEK_SET);
	struct tracecmd_input *top = tracecmd_open_fd(fd, TRACECMD_FL_LOAD_NO_PLUGINS);

	if (!top)
		return NULL;
	to->tep = tracecmd_get_tep(top);
	if (tep_is_file_bigendian(to->tep) || tep_get_header_page_size(to->tep) != sizeof(uint64_t))
		_exit(FOREIGN_OTHER_MACHINE);
	ARRAY_PUSH(inputs, *count, top);
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(top, i);

		to->damaged |= !instance;
		if (instance)
			ARRAY_PUSH(inputs, *count, instance);
	}
	return inputs;
}

/* The process ends after this, so nothing is freed: closing a damaged file can crash too. */
enum foreign_status foreign_translate(int fd, int out)
{
	struct translation to = {.out = out, .abi = host_arch.native};
	size_t size = (size_t)lseek(fd, 0, SEEK_END);
	const char *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	const char *machine = file == MAP_FAILED ? NULL : foreign_machine_stated(file, size);
	size_t count;

	if (file != MAP_FAILED && is_joined(file, size))
		return FOREIGN_JOINED;
	struct tracecmd_input **inputs = open_inputs(&to, fd, &count);

	if (inputs && !machine) {
		machine = foreign_machine_shown(inputs, count);
		free(inputs);
		inputs = open_inputs(&to, fd, &count);
	}
	if (!inputs)
		return FOREIGN_UNREADABLE;
	to.knows_machine = machine;
	if (machine) {
		to.abi = strcmp(machine, "aarch64") ? ABI_X86_64 : ABI_AARCH64;
		to.has_other_calls = to.abi == ABI_X86_64 && strcmp(machine, "x86_64") != 0;
	}
	to.damaged |= tracecmd_iterate_events_multi(inputs, (int)count, take_record, &to) < 0;
	flush(&to);
	free(inputs);
	return to.damaged ? FOREIGN_UNREADABLE : FOREIGN_DONE;
}

#else

enum foreign_status foreign_translate(int fd, int out)
{
	(void)fd;
	(void)out;
	return FOREIGN_UNREADABLE;
}

#endif

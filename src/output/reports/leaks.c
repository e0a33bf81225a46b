/* Pairs the calls that make descriptors, mappings and heap blocks with those that release them. */

#include <linux/close_range.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "output/reports/kinds.h"
#include "output/reports/leak_origins.h"
#include "syscalls/print.h"
#include "syscalls/subjects.h"
#include "syscalls/transferred.h"

#define PAGE_BYTES 4096
#define NONE (-1)

/*
 * Which arguments have the block that is given up, and the factors of the new one's size; and
 * which has the new one, where the result is an error number.
 */
static const struct allocator {
	const char *name;
	int block, size, times, given;
} allocators[] = {
	{"malloc", NONE, 0, NONE, NONE},	{"calloc", NONE, 0, 1, NONE},
	{"realloc", 0, 1, NONE, NONE},		{"reallocarray", 0, 1, 2, NONE},
	{"valloc", NONE, 0, NONE, NONE},	{"memalign", NONE, 1, NONE, NONE},
	{"aligned_alloc", NONE, 1, NONE, NONE}, {"posix_memalign", NONE, 0, NONE, 1},
	{"free", 0, NONE, NONE, NONE},
};

struct leaker {
	struct holdings holdings;
	uint32_t threads;
};

struct leaks {
	struct report report;
	struct map holders; /* by pid */
	struct table origins;
	void (*by_syscall[SYSCALL_ROWS_MAX])(struct leaks *leaks, struct holdings *held,
					     const struct call *call);
	struct style style;
	struct value value;
	struct text key;
	bool follows, lacks_threads, lacks_messages;
	bool saw_blocks, saw_free, is_heap_unreadable;
};

static struct leaker *holder_of(struct leaks *leaks, const struct task *task)
{
	struct leaker *holder = map_get(&leaks->holders, (uint32_t)task->pid);

	if (!holder) {
		holder = xcalloc(1, sizeof(*holder));
		map_put(&leaks->holders, (uint32_t)task->pid, holder);
	}
	return holder;
}

static struct leak_origin *hold(struct leaks *leaks, struct holdings *held, enum holding_kind kind,
				const struct call *call, uint64_t start, uint64_t size)
{
	struct leak_origin *origin = leak_origin_of(&leaks->origins, kind, call, &leaks->key);

	origin->made++;
	holdings_add(held, kind, (struct held_thing){start, size, call->finish, origin});
	return origin;
}

/* The standard streams are meant to stay open. */
static void hold_descriptor(struct leaks *leaks, struct holdings *held, const struct call *call,
			    int fd)
{
	if (fd <= STDERR_FILENO)
		return;
	struct leak_origin *origin = hold(leaks, held, HOLDING_DESCRIPTOR, call, (uint64_t)fd, 0);
	const struct slot *slot = descriptors_slot(call->task->descriptors, fd);

	if (slot && slot->description) {
		free(origin->example);
		origin->example = xstrdup(slot->description->name);
	}
}

static void see_pair(struct leaks *leaks, struct holdings *held, const struct call *call)
{
	int32_t fds[2];

	if (!memory_read(&call->memory, MEMORY_AFTER, subject_argument(call, "sv", call->args[0]),
			 fds, sizeof(fds)))
		return;
	hold_descriptor(leaks, held, call, fds[0]);
	hold_descriptor(leaks, held, call, fds[1]);
}

struct arrival {
	struct leaks *leaks;
	struct holdings *held;
	const struct call *call;
};

static void hold_arrived(void *context, int fd)
{
	const struct arrival *arrival = context;

	hold_descriptor(arrival->leaks, arrival->held, arrival->call, fd);
}

static void see_message(struct leaks *leaks, struct holdings *held, const struct call *call)
{
	leaks->lacks_messages |= !received_descriptors_visit(call, &leaks->style, hold_arrived,
							     &(struct arrival){leaks, held, call});
}

static void see_close(struct leaks *leaks, struct holdings *held, const struct call *call)
{
	(void)leaks;
	holdings_release(held, HOLDING_DESCRIPTOR, (uint32_t)call->args[0], 1, call->start);
}

static void see_close_range(struct leaks *leaks, struct holdings *held, const struct call *call)
{
	uint64_t first = (uint32_t)call->args[0];

	(void)leaks;
	if (!(call->args[2] & CLOSE_RANGE_CLOEXEC))
		holdings_release(held, HOLDING_DESCRIPTOR, first,
				 (uint32_t)call->args[1] - first + 1, call->start);
}

/* The descriptors that the new program has got stay the process's own. */
static void see_exec(struct leaks *leaks, struct holdings *held, const struct call *call)
{
	size_t count;
	struct held_thing *all = holdings_list(held, HOLDING_DESCRIPTOR, &count);

	(void)leaks;
	for (size_t i = 0; i < count; i++) {
		const struct slot *slot =
			descriptors_slot(call->task->descriptors, (int)all[i].start);

		if (!slot || !slot->description)
			holdings_release(held, HOLDING_DESCRIPTOR, all[i].start, 1, UINT64_MAX);
	}
	free(all);
	holdings_clear(held, HOLDING_MAPPING);
	holdings_clear(held, HOLDING_BLOCK);
}

static const struct allocator *allocator_of(const struct call *call)
{
	const char *name = call->name;

	if (call->kind != CALL_PROBE)
		return NULL;
	name += strncmp(name, "__libc_", strlen("__libc_")) ? 0 : strlen("__libc_");
	size_t size = strcspn(name, "@");

	for (size_t i = 0; i < COUNT_OF(allocators); i++)
		if (!strncmp(name, allocators[i].name, size) && !allocators[i].name[size])
			return &allocators[i];
	return NULL;
}

/* What an allocator takes for itself shows as its blocks. */
static bool is_in_allocator(const struct call *call)
{
	for (const struct call *outer = call->parent; outer; outer = outer->parent)
		if (allocator_of(outer))
			return true;
	return false;
}

/* Libraries stay for as long as their program. */
static bool is_by_loader(const struct call *call)
{
	for (uint32_t i = 0; i < call->frame_count; i++) {
		const char *object = call->frames[i]->object;

		if (!call->frames[i]->kernel)
			return object && (strstr(object, "/ld-linux") || strstr(object, "/ld-2."));
	}
	return false;
}

static void see_munmap(struct leaks *leaks, struct holdings *held, const struct call *call)
{
	(void)leaks;
	holdings_release(held, HOLDING_MAPPING, call->args[0], roundup(call->args[1], PAGE_BYTES),
			 call->start);
}

static void see_mmap(struct leaks *leaks, struct holdings *held, const struct call *call)
{
	uint64_t size = roundup(call->args[1], PAGE_BYTES);

	if (call->args[3] & MAP_DENYWRITE || is_by_loader(call) || is_in_allocator(call))
		holdings_release(held, HOLDING_MAPPING, (uint64_t)call->ret, size, UINT64_MAX);
	else
		hold(leaks, held, HOLDING_MAPPING, call, (uint64_t)call->ret, size);
}

/* A mapping that moves is still the same one. */
static void see_mremap(struct leaks *leaks, struct holdings *held, const struct call *call)
{
	const struct held_thing *old = holdings_find(held, HOLDING_MAPPING, call->args[0]);
	struct held_thing moved = {(uint64_t)call->ret, roundup(call->args[2], PAGE_BYTES),
				   old ? old->time : 0,
				   old && old->time <= call->start ? old->origin : NULL};

	if (!(call->args[3] & MREMAP_DONTUNMAP))
		see_munmap(leaks, held, call);
	if (moved.origin)
		holdings_add(held, HOLDING_MAPPING, moved);
}

/* Reads an argument, or for NONE the result. */
static bool read_number(struct leaks *leaks, const struct call *call, int index, uint64_t *number)
{
	struct value *value = &leaks->value;
	char *end;

	*value = (struct value){.text = {value->text.data, 0, value->text.capacity}};
	if (index == NONE)
		call->printer->result_value(value, call, &leaks->style);
	else
		call->printer->argument(value, call, (unsigned)index, &leaks->style);
	*number = strtoull(text_string(&value->text), &end, 0);
	return end > value->text.data || !strcmp(end, "NULL");
}

static void see_allocator(struct leaks *leaks, const struct allocator *allocator,
			  const struct call *call)
{
	struct holdings *held = &holder_of(leaks, call->task)->holdings;
	uint64_t old = 0, size = 0, times = 1, block = 0, error;
	bool gives = allocator->size != NONE;

	if (gives && (call->end != CALL_RETURNED || is_in_allocator(call)))
		return;
	if (allocator->given != NONE && read_number(leaks, call, NONE, &error) && error)
		return;
	if ((allocator->block != NONE && !read_number(leaks, call, allocator->block, &old)) ||
	    (gives && (!read_number(leaks, call, allocator->given, &block) ||
		       !read_number(leaks, call, allocator->size, &size))) ||
	    (allocator->times != NONE && !read_number(leaks, call, allocator->times, &times))) {
		leaks->is_heap_unreadable = true;
		return;
	}
	leaks->saw_free |= !gives;
	leaks->saw_blocks |= gives;
	if (old && (block || !size || !times))
		holdings_release(held, HOLDING_BLOCK, old, 1, call->start);
	if (block)
		hold(leaks, held, HOLDING_BLOCK, call, block, size * times);
}

static void see_clone(struct leaks *leaks, struct holdings *held, const struct call *call)
{
	(void)held;
	leaks->lacks_threads |=
		!leaks->follows && subject_argument(call, "flags", CLONE_THREAD) & CLONE_THREAD;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct leaks *leaks = (struct leaks *)sink;
	const struct allocator *allocator = allocator_of(call);

	if (allocator)
		see_allocator(leaks, allocator, call);
	if (!subjects_known(call))
		return;
	struct holdings *held = &holder_of(leaks, call->task)->holdings;
	__auto_type see =
		leaks->by_syscall[syscall_index(syscall_counterpart(call->inner ?: call->syscall))];

	/* A close that fails has still closed. */
	if (see && (!call->error || see == see_close) &&
	    (call->end == CALL_RETURNED || see == see_close || see == see_munmap))
		see(leaks, held, call);
	else if (!see && subject_opens(call) &&
		 (uint64_t)call->ret !=
			 subject_argument(call, "oldfd", subject_argument(call, "fd", UINT64_MAX)))
		hold_descriptor(leaks, held, call, (int)call->ret);
}

static void settle(struct leaks *leaks, int32_t pid, uint64_t time)
{
	struct leaker *holder = map_remove(&leaks->holders, (uint32_t)pid);

	for (enum holding_kind kind = 0; kind < HOLDING_KINDS; kind++) {
		size_t count;
		struct held_thing *all = holdings_list(&holder->holdings, kind, &count);

		for (size_t i = 0; i < count; i++)
			leak_origin_count(&all[i], pid, time);
		free(all);
		holdings_clear(&holder->holdings, kind);
	}
	free(holder);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct leaks *leaks = (struct leaks *)sink;
	struct leaker *holder = holder_of(leaks, event->task);

	if (event->change < TASK_EXEC)
		holder->threads++;
	else if (event->change > TASK_EXEC && (!holder->threads || !--holder->threads))
		settle(leaks, event->task->pid, event->time);
}

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	(void)time;
	((struct leaks *)sink)->follows = start->flags & START_FOLLOW;
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct leaks *leaks = (struct leaks *)sink;
	struct text *out = &leaks->report.output->text;
	const char *flaw =
		leaks->report.is_narrowed   ? "the recording was made with a filter"
		: leaks->lacks_threads	    ? "the recording was made without -f, and lacks threads"
		: leaks->is_heap_unreadable ? "the allocator's probes lack their arguments or "
					      "results; give only their names"
		: leaks->saw_blocks && !leaks->saw_free ? "no call of free was seen; probe that too"
							: NULL;

	(void)time;
	if (flaw) {
		report_refuse(&leaks->report, "leaks cannot be told, as", flaw);
		return;
	}
	leak_origins_put(&leaks->origins, &leaks->report, out);
	report_loss_line(&leaks->report, out);
	if (leaks->lacks_messages && !report_has_losses(&leaks->report))
		report_refuse(&leaks->report,
			      "descriptors that came in messages are not counted, as",
			      "their control data was redacted or not captured");
}

static void free_holder(void *item)
{
	for (enum holding_kind kind = 0; kind < HOLDING_KINDS; kind++)
		holdings_clear(&((struct leaker *)item)->holdings, kind);
	free(item);
}

static void on_destroy(struct sink *sink)
{
	struct leaks *leaks = (struct leaks *)sink;

	map_free(&leaks->holders, free_holder);
	leak_origins_free(&leaks->origins);
	text_free(&leaks->value.text);
	text_free(&leaks->key);
	free(leaks);
}

static const struct {
	const char *calls;
	void (*see)(struct leaks *leaks, struct holdings *held, const struct call *call);
} effects[] = {
	{"pipe pipe2 socketpair", see_pair},
	{"recvmsg recvmmsg recvmmsg_time64", see_message},
	{"close", see_close},
	{"close_range", see_close_range},
	{"execve execveat", see_exec},
	{"mmap mmap2", see_mmap},
	{"munmap", see_munmap},
	{"mremap", see_mremap},
	{"clone clone3", see_clone},
};

struct sink *leaks_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.start = on_start,
		.leave = on_leave,
		.task = on_task,
		.lost = report_lost,
		.note = report_note,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct leaks *leaks = report_alloc(sizeof(*leaks), &ops, config, output);

	style_init(&leaks->style);
	for (size_t i = 0; i < syscall_count(); i++)
		for (size_t j = 0; j < COUNT_OF(effects); j++)
			if (syscall_is_among(syscall_at(i), effects[j].calls))
				leaks->by_syscall[i] = effects[j].see;
	return &leaks->report.sink;
}

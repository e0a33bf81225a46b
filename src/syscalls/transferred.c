#include "syscalls/transferred.h"

#include <errno.h>
#include <sys/param.h>

#include "syscalls/net/control_messages.h"

/* Each of these calls takes a descriptor, a pointer and a size or a count, in this order. */
enum {
	ARG_FD,
	ARG_POINTER,
	ARG_COUNT
};

/* In every ABI these structs are made of words: struct iovec, msghdr and mmsghdr. */
enum {
	VECTOR_WORDS = 2,
	HEADER_VECTORS = 2,
	HEADER_VECTOR_COUNT = 3,
	HEADER_CONTROL = 4,
	HEADER_CONTROL_SIZE = 5,
	HEADER_WORDS = 7,
	BATCH_LENGTH = 7,
	BATCH_WORDS = 8,
};

/* For how many buffers of a list the fixed fetches are made. */
#define BUFFERS_UNROLLED 4

enum transfer_shape {
	ONE_BUFFER,
	VECTORS,
	ONE_MESSAGE,
	BATCH,
};

static const struct dumped_call {
	const char *name;
	enum transfer_shape shape;
	bool reads;
} transfers[] = {
	{"read", ONE_BUFFER, true},
	{"pread64", ONE_BUFFER, true},
	{"recv", ONE_BUFFER, true},
	{"recvfrom", ONE_BUFFER, true},
	{"mq_timedreceive", ONE_BUFFER, true},
	{"mq_timedreceive_time64", ONE_BUFFER, true},
	{"readv", VECTORS, true},
	{"preadv", VECTORS, true},
	{"preadv2", VECTORS, true},
	{"recvmsg", ONE_MESSAGE, true},
	{"recvmmsg", BATCH, true},
	{"recvmmsg_time64", BATCH, true},
	{"write", ONE_BUFFER, false},
	{"pwrite64", ONE_BUFFER, false},
	{"send", ONE_BUFFER, false},
	{"sendto", ONE_BUFFER, false},
	{"mq_timedsend", ONE_BUFFER, false},
	{"mq_timedsend_time64", ONE_BUFFER, false},
	{"writev", VECTORS, false},
	{"pwritev", VECTORS, false},
	{"pwritev2", VECTORS, false},
	{"vmsplice", VECTORS, false},
	{"sendmsg", ONE_MESSAGE, false},
	{"sendmmsg", BATCH, false},
};

static const struct dumped_call *transfer_of(const struct syscall *syscall)
{
	for (size_t i = 0; i < COUNT_OF(transfers); i++)
		if (!strcmp(transfers[i].name, syscall_name(syscall_counterpart(syscall))))
			return &transfers[i];
	return NULL;
}

void transfers_add_calls(struct syscall_set *set)
{
	for (size_t i = 0; i < COUNT_OF(transfers); i++)
		syscall_set_add(set, syscall_by_name(transfers[i].name));
}

bool transfer_reads(const struct syscall *syscall)
{
	return transfer_of(syscall)->reads;
}

static const struct descriptor_set *dumped(const struct style *style,
					   const struct dumped_call *transfer)
{
	return transfer->reads ? &style->dumped_reads : &style->dumped_writes;
}

static struct operand word_at(const struct plan *plan, size_t index)
{
	return operand_member(index * plan_word(plan), plan_word(plan));
}

static void plan_vectors(struct plan *plan, struct operand count, struct operand total)
{
	plan->base.total = total;
	plan->base.unrolled = BUFFERS_UNROLLED;
	plan->base = plan_follow(plan,
				 plan_elements(plan, count, (size_t)VECTOR_WORDS * plan_word(plan),
					       FETCH_VECTORS_MAX),
				 0);
	plan->base.shares_total = total.base != OPERAND_NONE;
	plan_elements(plan, word_at(plan, 1), 1, DUMP_BYTES_MAX);
}

static void plan_messages(struct plan *plan, struct operand count, size_t words,
			  struct operand total)
{
	size_t word = plan_word(plan);

	plan->base.unrolled = 1;
	plan->base = plan_follow(
		plan, plan_elements(plan, count, words * word, count.base ? FETCH_VECTORS_MAX : 1),
		HEADER_VECTORS * word);
	plan_vectors(plan, word_at(plan, HEADER_VECTOR_COUNT), total);
}

static void plan_transfer(struct plan *plan, const struct dumped_call *transfer)
{
	const struct operand none = {0};
	struct operand count = operand_argument(plan, ARG_COUNT);
	struct operand result = operand_argument(plan, LENGTH_RESULT);
	struct operand total = transfer->reads ? result : none;
	struct fetch argument = {.when = FETCH_OUT,
				 .parent = plan->base.parent,
				 .address = operand_argument(plan, ARG_POINTER)};

	plan->base = argument;
	/* The kernel writes the length of each message that it sent. */
	if (transfer->shape == BATCH && !transfer->reads)
		plan_elements(plan, result, (size_t)BATCH_WORDS * plan_word(plan),
			      FETCH_VECTORS_MAX);
	plan->base.when = transfer->reads ? FETCH_OUT : FETCH_IN;
	if (transfer->shape == ONE_BUFFER) {
		plan->base.bound = total;
		plan_elements(plan, count, 1, DUMP_BYTES_MAX);
	} else if (transfer->shape == VECTORS) {
		plan_vectors(plan, count, total);
	} else if (transfer->shape == ONE_MESSAGE) {
		plan_messages(plan, none, HEADER_WORDS, total);
	} else if (transfer->reads) {
		plan_messages(
			plan, result, BATCH_WORDS,
			operand_member((size_t)BATCH_LENGTH * plan_word(plan), sizeof(uint32_t)));
	} else {
		plan_messages(plan, operand_int(plan, ARG_COUNT), BATCH_WORDS, none);
	}
}

void plan_dump(struct plan *plan, const struct syscall *syscall)
{
	const struct dumped_call *transfer = style_dumps(plan->style) ? transfer_of(syscall) : NULL;

	if (!transfer || descriptor_set_is_empty(dumped(plan->style, transfer)))
		return;
	const struct descriptor_set *set = dumped(plan->style, transfer);
	const struct fetch outer = plan->base;

	layout_registers(plan->abi, NULL, 0, plan->registers);
	uint32_t choice = plan_choice(plan, operand_int(plan, ARG_FD));

	for (size_t i = 0; i < set->count; i++) {
		plan_case(plan, choice, (uint32_t)set->items[i]);
		if (!set->inverted)
			plan_transfer(plan, transfer);
	}
	plan_otherwise(plan, choice);
	if (set->inverted)
		plan_transfer(plan, transfer);
	plan->base = outer;
}

struct dump_walk {
	const struct call *call;
	enum memory_time time;
	size_t word;
	dump_visitor *visit;
	void *context;
};

static bool read_word(const struct dump_walk *walk, uint64_t address, size_t index, uint64_t *out)
{
	*out = 0;
	return memory_read(&walk->call->memory, walk->time, address + index * walk->word, out,
			   walk->word);
}

static void visit_buffer(const struct dump_walk *walk, struct dump_part part, uint64_t address)
{
	part.bytes = memory_at(&walk->call->memory, walk->time, address);
	part.bytes.size = MIN(part.bytes.size, part.size);
	if (part.size)
		walk->visit(walk->context, &part);
}

/* The buffers hold no more than total bytes between them. */
static void visit_vectors(const struct dump_walk *walk, uint64_t address, uint64_t count,
			  uint64_t total)
{
	uint64_t base, size;

	for (uint64_t i = 0; i < count && read_word(walk, address, i * VECTOR_WORDS, &base) &&
			     read_word(walk, address, i * VECTOR_WORDS + 1, &size);
	     i++) {
		size = MIN(size, total);
		total -= size;
		visit_buffer(walk, (struct dump_part){DUMP_VECTOR, i, size, {0}}, base);
	}
}

/* heading is NULL unless the message is one of a batch. */
static void visit_message(const struct dump_walk *walk, uint64_t header, uint64_t total,
			  struct dump_part *heading)
{
	uint64_t vectors, count;

	if (!read_word(walk, header, HEADER_VECTORS, &vectors) ||
	    !read_word(walk, header, HEADER_VECTOR_COUNT, &count))
		return;
	if (heading) {
		heading->size = count;
		walk->visit(walk->context, heading);
	}
	visit_vectors(walk, vectors, count, total);
}

static void visit_batch(const struct dump_walk *walk, uint64_t address, uint64_t count)
{
	uint32_t length;

	for (uint64_t i = 0;
	     i < count && memory_read(&walk->call->memory, MEMORY_AFTER,
				      address + BATCH_LENGTH * walk->word, &length, sizeof(length));
	     i++, address += BATCH_WORDS * walk->word)
		visit_message(walk, address, length,
			      &(struct dump_part){.kind = DUMP_MESSAGE, .index = i});
}

static void visit_plain_text(const struct dump_walk *walk, const struct style *style)
{
	const struct call *call = walk->call;

	if (call->args[ARG_POINTER] && call->ret > 0 &&
	    descriptor_set_has(call->tls.reads ? &style->dumped_reads : &style->dumped_writes,
			       call->tls.fd))
		visit_buffer(walk, (struct dump_part){.size = (uint64_t)call->ret},
			     call->args[ARG_POINTER]);
}

void dump_visit(const struct call *call, const struct style *style, dump_visitor *visit,
		void *context)
{
	if (call->tls.is_known)
		visit_plain_text(&(struct dump_walk){call, MEMORY_AFTER, 0, visit, context}, style);
	const struct dumped_call *transfer =
		call->syscall && call->end == CALL_RETURNED && !call->args_unknown
			? transfer_of(call->syscall)
			: NULL;
	struct view view;
	struct form form;

	/* After EFAULT nothing has been written, and some of it was never there to be captured. */
	if (!transfer || call->error == EFAULT ||
	    (call->error && (transfer->reads || transfer->shape == BATCH)))
		return;
	view_open(&view, &form, call);
	if (!descriptor_set_has(dumped(style, transfer), (int)view.args[ARG_FD]))
		return;
	struct dump_walk walk = {call, transfer->reads ? MEMORY_AFTER : MEMORY_BEFORE,
				 view_word(&view), visit, context};
	uint64_t total = transfer->reads ? (uint64_t)call->ret : UINT64_MAX;
	uint64_t address = view.args[ARG_POINTER];

	if (transfer->shape == ONE_BUFFER)
		visit_buffer(&walk, (struct dump_part){.size = MIN(view.args[ARG_COUNT], total)},
			     address);
	else if (transfer->shape == VECTORS)
		visit_vectors(&walk, address, view.args[ARG_COUNT], total);
	else if (transfer->shape == ONE_MESSAGE)
		visit_message(&walk, address, total, NULL);
	else
		visit_batch(&walk, address, (uint64_t)call->ret);
}

bool received_descriptors_visit(const struct call *call, const struct style *style,
				void (*visit)(void *context, int fd), void *context)
{
	struct view view;
	struct form form;

	view_open(&view, &form, call);
	view.style = style;
	view.time = MEMORY_AFTER;
	struct dump_walk walk = {.call = call, .time = MEMORY_AFTER, .word = view_word(&view)};
	int64_t count = transfer_of(call->inner ?: call->syscall)->shape == BATCH ? call->ret : 1;
	uint64_t header = view.args[ARG_POINTER], address, size;

	for (; count-- > 0 && read_word(&walk, header, HEADER_CONTROL, &address) &&
	       read_word(&walk, header, HEADER_CONTROL_SIZE, &size);
	     header += BATCH_WORDS * walk.word) {
		if (memory_at(&call->memory, MEMORY_AFTER, address).size < size)
			return false;
		control_descriptors_visit(&view, address, size, visit, context);
	}
	return true;
}

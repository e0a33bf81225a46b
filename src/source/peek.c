#include "source/peek.h"

#include <limits.h>
#include <sys/param.h>

#include "host/proc.h"
#include "host/still_memory.h"
#include "source/peek_python.h"
#include "symbols/unwind.h"
#include "syscalls/fixed_fetch.h"
#include "wire/pieces.h"

#define PAGE_MIN 4096

static bool applies(const struct fixed_fetch *fetch, const struct call *call)
{
	uint32_t value = (uint32_t)call->args[fetch->test_arg];

	return fetch->when <= FETCH_ENTRY && fetch->arg != FIXED_ARG_STACK &&
	       (fetch->test == FIXED_ALWAYS ||
		(fetch->test == FIXED_IF_ABOVE ? value > fetch->test_value
					       : value == fetch->test_value));
}

static bool is_captured(const struct call *call, const struct fixed_fetch *fetch, uint64_t address)
{
	bool cut;

	if (fetch->size)
		return memory_at(&call->memory, MEMORY_BEFORE, address).size >= fetch->size;
	return memory_string(&call->memory, MEMORY_BEFORE, address, &cut).data && !cut;
}

static void read_piece(struct memory *pieces, const struct still_memory *still,
		       const struct call *call, const struct fixed_fetch *fetch)
{
	uint64_t address = call->args[fetch->arg];
	char bytes[PATH_MAX];

	for (unsigned hop = 0; hop < fetch->hops && address; hop++)
		if (still_memory_read(still, address + fetch->hop_offsets[hop], &address,
				      sizeof(address)) != sizeof(address))
			return;
	if (!address || is_captured(call, fetch, address))
		return;
	size_t size =
		still_memory_read(still, address, bytes, fetch->size ? fetch->size : sizeof(bytes));

	if (!fetch->size)
		size = MIN(size, strnlen(bytes, size) + 1);
	memory_add(pieces, address, bytes, size,
		   (fetch->size ? 0 : PIECE_STRING) |
			   (still_memory_is_unsure(still, address) ? PIECE_UNSURE : 0));
}

static bool is_blocked_in(const struct call *call)
{
	struct note_blocked now;

	return proc_blocked_call(call->task->tid, &now) && now.nr == call->nr &&
	       !memcmp(now.args, call->args, syscall_arg_count(call->syscall) * sizeof(*now.args));
}

static void post_piece(const struct notes *notes, uint64_t time, struct note_memory head,
		       const void *bytes, size_t size)
{
	struct text note = {0};

	text_add(&note, &head, sizeof(head));
	text_add(&note, bytes, size);
	notes->post(notes->context, NOTE_MEMORY, time, note.data, note.len);
	text_free(&note);
}

struct memory peek_inputs(const struct call *call, const struct style *style)
{
	struct fixed_fetch fetches[FIXED_FETCHES_MAX];
	struct memory pieces = {0};
	size_t count = 0;
	bool any = false;

	if (call->syscall && call->abi == host_arch.native && !call->new_program)
		count = syscall_fixed_fetches(call->syscall, style, fetches);
	for (size_t i = 0; i < count; i++)
		any |= applies(&fetches[i], call) && call->args[fetches[i].arg] &&
		       (fetches[i].hops ||
			!is_captured(call, &fetches[i], call->args[fetches[i].arg]));
	if (!any || !is_blocked_in(call))
		return pieces;
	struct still_memory still = still_memory_of(call->task->tid);
	uint64_t pc;

	/* No capture was there when it began, and its caller's own variables are the next best. */
	if (call->found_blocked)
		proc_blocked_place(call->task->tid, &still.frame, &pc);
	for (size_t i = 0; i < count; i++)
		if (applies(&fetches[i], call))
			read_piece(&pieces, &still, call, &fetches[i]);
	/* A call that has woken may be writing its results over them. */
	if (pieces.count && !is_blocked_in(call))
		pieces.count = 0;
	return pieces;
}

void peek_post_inputs(const struct notes *notes, const struct call *call, int32_t kernel_tid,
		      struct memory inputs, uint64_t time)
{
	struct note_memory head = {.call_start = call->start, .kernel_tid = kernel_tid};

	for (uint32_t i = 0; i < inputs.count; i++) {
		head.address = inputs.pieces[i].address;
		head.flags = inputs.pieces[i].flags;
		post_piece(notes, time, head, inputs.bytes.data + inputs.pieces[i].offset,
			   inputs.pieces[i].size);
	}
	if (inputs.count)
		post_piece(notes, time, head, NULL, 0);
	memory_free(&inputs);
}

/* /proc has only two of them, which is enough for as long as no frame is found by another. */
static void add_registers(struct text *pieces, pid_t tid, uint64_t sp, uint64_t pc,
			  struct capture *capture)
{
	unsigned sp_index = unwind_saved_sp(host_arch.native);
	unsigned pc_index = unwind_saved_pc(host_arch.native);
	uint64_t saved[CAPTURE_REGISTERS_MAX] = {0};
	bool all = capture->stacks && capture->stacks->ask_registers(capture, tid, saved) &&
		   saved[pc_index] == pc;

	saved[sp_index] = sp;
	saved[pc_index] = pc;
	pieces_add(pieces, CAPTURED_REGISTERS,
		   all ? UINT64_MAX : UINT64_C(1) << sp_index | UINT64_C(1) << pc_index, saved,
		   sizeof(saved));
}

void peek_stack(const struct notes *notes, const struct call *call, int32_t kernel_tid,
		struct capture *capture)
{
	struct note_memory head = {.call_start = call->start, .kernel_tid = kernel_tid};
	pid_t tid = call->task->tid;
	struct text note = {0};
	uint8_t page[PAGE_MIN];
	uint64_t sp;
	uint64_t pc;

	if (!proc_blocked_place(tid, &sp, &pc))
		return;
	text_add(&note, &head, sizeof(head));
	add_registers(&note, tid, sp, pc, capture);
	for (uint64_t at = sp, size; at - sp < CAPTURE_STACK_MAX; at += size) {
		size = PAGE_MIN - at % PAGE_MIN;
		if (still_memory_read_stack(tid, at, page, size))
			pieces_add(&note, CAPTURED_STACK_BYTES, at, page, size);
	}
	peek_python(&note, tid);
	/* The tracker takes it only if the stream shows that the call was still open at this time.
	 */
	notes_post(notes, NOTE_BLOCKED_STACK, note.data, note.len);
	text_free(&note);
}

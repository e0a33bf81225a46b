#include "tracker/uring/uring_pieces.h"

#include <linux/io_uring.h>
#include <sys/param.h>

#include "syscalls/uring.h"
#include "tracker/descriptors/captured_files.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/thread.h"
#include "wire/pieces.h"

/*
 * What is ahead of an operation may yet fill the buffer that it sends, so that is taken at its end.
 * The structs that lead there may be gone by then, and a message's could not be told from its data.
 */
static bool holds(const struct submission *submission, const struct capture_piece *piece)
{
	const struct call *call = submission->call;
	unsigned habits = submission->waited ? submission->operation->habits : 0;

	/* The kernel chooses the buffer, and the entry's own address means nothing. */
	if (submission->uring.entry.flags & IOSQE_BUFFER_SELECT)
		return false;
	if (piece->kind == CAPTURED_INPUT)
		return call->end == CALL_OPEN &&
		       (!(habits & URING_SENDS) ||
			(habits & URING_VECTORED && piece->address == call->args[1]));
	if (piece->kind == CAPTURED_LATE_INPUT)
		return submission->operation->habits & URING_SENDS && !(habits & URING_NESTED) &&
		       !memory_at(&call->memory, MEMORY_BEFORE, piece->address).size;
	return piece->kind == CAPTURED_OUTPUT &&
	       !(submission->uring.fills_slot && call->nr != IORING_OP_ACCEPT);
}

/* At the end, only a slot's file or a new descriptor is news. */
static bool describes(const struct submission *submission, int32_t fd)
{
	return submission->call->end == CALL_OPEN || fd >= URING_FIXED_FILE ||
	       !submission->uring.fills_slot;
}

void submission_add_pieces(struct submission *submission, struct span rest)
{
	struct call *call = submission->call;
	struct capture_piece piece;

	for (const uint8_t *bytes; !call->args_unknown && pieces_next(&rest, &piece, &bytes);)
		if (piece.kind == CAPTURED_DESCRIPTOR &&
		    describes(submission, (int32_t)piece.address))
			captured_files_keep(call, (int32_t)piece.address,
					    (struct span){bytes, piece.size});
		else if (piece.kind == CAPTURED_NETLINK)
			call->netlink = (struct netlink_socket){true, (uint8_t)piece.address};
		else if (holds(submission, &piece))
			memory_add(&call->memory, piece.address, bytes, piece.size,
				   piece.kind == CAPTURED_OUTPUT ? PIECE_AFTER : 0);
}

/* Each ring has slots of its own, so the thread's table holds one only until it is pinned. */
void submission_pin_slots(const struct submission *submission)
{
	struct descriptors *table = submission->thread->task.descriptors;
	struct call *call = submission->call;

	for (int i = 0; i < URING_ARGUMENTS; i++) {
		int fd = (int)call->args[i];

		if (!submission->operation->fields[i].role || fd < URING_FIXED_FILE ||
		    !descriptors_slot(table, fd))
			continue;
		if (!descriptors_argument_path(call, (unsigned)i))
			descriptors_pin(call, table, fd, i);
		descriptors_set(table, fd, NULL, false, call->finish);
	}
}

void submission_forget_outputs(struct submission *submission)
{
	submission->call->memory.count = submission->input_pieces;
	submission->call->memory.bytes.len = submission->input_bytes;
}

static bool has_changed(const struct call *call, uint64_t address, size_t most)
{
	struct span before = memory_at(&call->memory, MEMORY_BEFORE, address);
	struct span after = memory_at(&call->memory, MEMORY_AFTER, address);
	size_t size = MIN(after.size, most);

	return size && (before.size < size || memcmp(before.data, after.data, size) != 0);
}

/* The third and fourth words of a struct msghdr are the address and the count of its vectors. */
static bool message_has_changed(const struct call *call)
{
	size_t word = abi_word_size(call->abi);
	uint64_t vectors = 0;
	uint64_t count = 0;

	memory_read(&call->memory, MEMORY_AFTER, call->args[1] + 2 * word, &vectors, word);
	memory_read(&call->memory, MEMORY_AFTER, call->args[1] + 3 * word, &count, word);
	return has_changed(call, call->args[1] + 2 * word, 2 * word) ||
	       has_changed(call, vectors, count * 2 * word);
}

/* A program may reuse its vectors once they are submitted, and then they lead to other data. */
bool submission_has_stale_vectors(const struct submission *submission)
{
	const struct call *call = submission->call;

	if (call->nr == IORING_OP_RECVMSG)
		return message_has_changed(call);
	return submission->operation->habits & URING_VECTORED &&
	       has_changed(call, call->args[1], SIZE_MAX);
}

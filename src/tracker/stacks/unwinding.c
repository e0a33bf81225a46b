#include "tracker/stacks/unwinding.h"

#include "symbols/unwind.h"
#include "tracker/stacks/call_frames.h"
#include "tracker/stacks/frames.h"
#include "wire/pieces.h"

struct saved_registers {
	uint64_t words[CAPTURE_REGISTERS_MAX];
	uint64_t known;
};

static bool find_registers(struct span pieces, struct saved_registers *saved)
{
	struct capture_piece piece;

	for (const uint8_t *bytes; pieces_next(&pieces, &piece, &bytes);) {
		if (piece.kind == CAPTURED_REGISTERS) {
			*saved = (struct saved_registers){.known = piece.address};
			memcpy(saved->words, bytes, MIN(piece.size, sizeof(saved->words)));
			return true;
		}
	}
	return false;
}

uint64_t unwinding_pc(const struct tracker *tracker, struct span pieces)
{
	struct saved_registers saved;

	return find_registers(pieces, &saved)
		       ? saved.words[unwind_saved_pc(tracker_start(tracker)->abi)]
		       : 0;
}

/* Returns whether it came to the outermost frame. */
static bool climb(struct frame_walk *walk, const struct saved_registers *saved,
		  const struct memory *stack, bool past)
{
	enum abi abi = tracker_start(walk->tracker)->abi;
	int32_t pid = walk->call->task->pid;
	uint64_t pc = saved->words[unwind_saved_pc(abi)];
	const struct unwind_rule *rule = frames_rule(walk->tracker, pid, pc, false);

	/* A syscall may be the last instruction that a table covers. */
	if (!rule && past)
		rule = frames_rule(walk->tracker, pid, pc, true);
	if (rule && rule->word == sizeof(uint32_t))
		abi = abi_compat(abi);
	struct unwind_state state = unwind_begin(abi, saved->words, saved->known, stack);

	while (frame_walk_add(walk, state.pc, past) && rule && unwind_step(&state, rule)) {
		if (!state.pc)
			return true;
		state.pc = frame_walk_undivert(walk, state.pc);
		past = rule->kind != UNWIND_SIGNAL;
		rule = frames_rule(walk->tracker, pid, state.pc, past);
		/* A handler returns to the very start of the code that ends it. */
		past &= !rule || rule->kind != UNWIND_SIGNAL;
	}
	return false;
}

static void add_kernel_frames(struct tracker *tracker, struct call *call, const uint8_t *bytes,
			      size_t size)
{
	uint64_t address;

	for (size_t at = 0; at + sizeof(address) <= size; at += sizeof(address)) {
		memcpy(&address, bytes + at, sizeof(address));
		call_frames_add(call, frames_kernel(tracker, address, at));
	}
}

void unwinding_add_frames(struct tracker *tracker, struct call *call, struct span pieces, bool past)
{
	struct saved_registers saved;
	bool has_user = find_registers(pieces, &saved);
	struct capture_piece piece;
	struct memory stack = {0};

	for (const uint8_t *bytes; pieces_next(&pieces, &piece, &bytes);)
		if (piece.kind == CAPTURED_STACK_BYTES)
			memory_add(&stack, piece.address, bytes, piece.size, 0);
		else if (piece.kind == CAPTURED_KERNEL_STACK)
			add_kernel_frames(tracker, call, bytes, piece.size);
	struct frame_walk walk = frame_walk_begin(tracker, call);

	if (has_user)
		call->frames_broken = !climb(&walk, &saved, &stack, past) && !call->frames_cut;
	memory_free(&stack);
}

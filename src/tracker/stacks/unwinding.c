#include "tracker/stacks/unwinding.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/unwind.h"
#include "tracker/stacks/call_frames.h"
#include "tracker/stacks/frames.h"
#include "tracker/stacks/python_frames.h"
#include "tracker/tracker_state.h"
#include "wire/pieces.h"

struct saved_registers {
	uint64_t words[CAPTURE_REGISTERS_MAX];
	uint64_t known;
};

static bool find_registers(struct span pieces, struct saved_registers *saved)
{
	struct capture_piece piece;
	const uint8_t *bytes = pieces_find(pieces, CAPTURED_REGISTERS, &piece);

	if (!bytes)
		return false;
	*saved = (struct saved_registers){.known = piece.address};
	memcpy(saved->words, bytes, MIN(piece.size, sizeof(saved->words)));
	return true;
}

uint64_t unwinding_pc(const struct tracker *tracker, struct span pieces)
{
	struct saved_registers saved;

	return find_registers(pieces, &saved)
		       ? saved.words[unwind_saved_pc(tracker_start(tracker)->abi)]
		       : 0;
}

/* The frame that has been reached. */
struct ascent {
	struct frame_walk walk;
	struct unwind_state state;
	const struct unwind_rule *rule; /* or NULL */
	bool past;
	struct span pieces;
	bool has_left_system_stack;
	struct native_frame *natives;
	size_t native_count;
	struct text *steps; /* of the trail, if that is kept */
};

static void add_step(const struct ascent *ascent, enum trail_kind kind)
{
	if (ascent->steps)
		text_add(ascent->steps,
			 &(struct trail_step){ascent->state.pc, unwind_sp(&ascent->state), kind},
			 sizeof(struct trail_step));
}

static const struct unwind_rule *rule_at(const struct ascent *ascent, uint64_t pc, bool past)
{
	return frames_rule(ascent->walk.tracker, ascent->walk.call->task->pid, pc, past);
}

static bool is_known(const struct unwind_rule *rule)
{
	return rule && rule->kind;
}

static void begin(struct ascent *ascent, const struct saved_registers *saved,
		  const struct memory *stack)
{
	enum abi abi = tracker_start(ascent->walk.tracker)->abi;
	uint64_t pc = saved->words[unwind_saved_pc(abi)];

	ascent->rule = rule_at(ascent, pc, false);
	/* A syscall may be the last instruction that a table covers. */
	if (ascent->past && (!is_known(ascent->rule) || unwind_needs_check(ascent->rule))) {
		const struct unwind_rule *before = rule_at(ascent, pc, true);

		if (is_known(before) && !unwind_needs_check(before))
			ascent->rule = before;
	}
	if (ascent->rule ? ascent->rule->word == sizeof(uint32_t)
			 : ascent->walk.call->task->abi != abi)
		abi = abi_compat(abi);
	ascent->state = unwind_begin(abi, saved->words, saved->known, stack);
}

/* Takes the rule for the caller that a step has led to. False if that cannot be a caller. */
static bool arrive(struct ascent *ascent, bool was_interrupted, bool needs_check)
{
	ascent->state.pc = frame_walk_undivert(&ascent->walk, ascent->state.pc);
	const struct unwind_rule *rule = rule_at(ascent, ascent->state.pc, !was_interrupted);
	bool ends_handler = rule && rule->kind == UNWIND_SIGNAL;

	ascent->rule = rule;
	/* A handler returns to the very start of the code that ends it. */
	ascent->past = !was_interrupted && !ends_handler;
	return !needs_check || ends_handler || (rule && rule->flags & UNWIND_AFTER_CALL);
}

static bool is_named(const struct frame *frame, const char *start)
{
	return frame && frame->function && !strncmp(frame->function, start, strlen(start));
}

/* Steps to the caller of a function that has changed to Go's system stack. */
static bool enter_goroutine(struct ascent *ascent)
{
	const struct call *call = ascent->walk.call;
	struct capture_piece piece;
	const uint8_t *bytes = pieces_find(ascent->pieces, CAPTURED_GOROUTINE, &piece);
	uint64_t pc;

	if (!bytes || piece.size < sizeof(pc) || ascent->has_left_system_stack)
		return false;
	memcpy(&pc, bytes, sizeof(pc));
	const struct unwind_rule *rule = rule_at(ascent, pc, false);

	ascent->has_left_system_stack = true;
	unwind_move(&ascent->state, piece.address, pc);
	if (!rule || !(rule->flags & UNWIND_STANDS_IN) || !unwind_step(&ascent->state, rule))
		return false;
	/* If the runtime calls C from the system stack, the frames in between are out of reach. */
	return !is_named(call->frames[call->frame_count - 1], "runtime.asmcgocall") ||
	       is_named(frames_user(ascent->walk.tracker, call->task->pid, ascent->state.pc, true),
			"runtime.cgocall");
}

static bool add_native(struct ascent *ascent)
{
	add_step(ascent, ascent->past ? TRAIL_PAST : TRAIL_AT);
	if (!frame_walk_add(&ascent->walk, ascent->state.pc, ascent->past))
		return false;
	ARRAY_PUSH(
		ascent->natives, ascent->native_count,
		(struct native_frame){unwind_sp(&ascent->state), ascent->walk.call->frame_count});
	return true;
}

/* Returns whether it came to the outermost frame. */
static bool climb(struct ascent *ascent)
{
	for (;;) {
		const struct unwind_rule *rule = ascent->rule;

		if (!add_native(ascent) || !is_known(rule) ||
		    !(rule->kind == UNWIND_TO_GOROUTINE ? enter_goroutine(ascent)
							: unwind_step(&ascent->state, rule)))
			return false;
		if (!ascent->state.pc)
			return !unwind_needs_check(rule);
		if (!arrive(ascent, rule->kind == UNWIND_SIGNAL || rule->kind == UNWIND_INJECTED,
			    unwind_needs_check(rule)))
			return false;
	}
}

static void add_nowhere(struct ascent *ascent)
{
	add_step(ascent, TRAIL_NOWHERE);
	call_frames_add(ascent->walk.call, frames_nowhere(ascent->walk.tracker, ascent->state.pc));
}

/* After a call through a bad pointer, nothing has run since the return address was kept. */
static bool leave_stray_call(struct ascent *ascent)
{
	add_nowhere(ascent);
	return unwind_step_from_entry(&ascent->state) && arrive(ascent, false, true);
}

static bool follow_trail(struct ascent *ascent, struct span steps)
{
	struct trail_step step;

	ascent->state.abi = tracker_start(ascent->walk.tracker)->abi;
	for (size_t at = 0; at + sizeof(step) <= steps.size; at += sizeof(step)) {
		memcpy(&step, steps.data + at, sizeof(step));
		unwind_move(&ascent->state, step.sp, step.pc);
		ascent->past = step.kind == TRAIL_PAST;
		if (step.kind == TRAIL_NOWHERE)
			add_nowhere(ascent);
		else if (!add_native(ascent))
			return false;
	}
	return true;
}

/* Returns whether it came to the outermost frame. */
static bool ascend(struct ascent *ascent, const struct saved_registers *saved,
		   const struct memory *stack, enum stance stance)
{
	struct capture_piece piece;
	const uint8_t *trail = pieces_find(ascent->pieces, CAPTURED_TRAIL, &piece);

	if (trail)
		return follow_trail(ascent, (struct span){trail, piece.size}) && piece.address;
	begin(ascent, saved, stack);
	return (stance != STANDS_ASTRAY || leave_stray_call(ascent)) && climb(ascent);
}

static void end_trail(struct tracker *tracker, const struct saved_registers *saved,
		      const struct text *steps, bool is_whole)
{
	unsigned pc = unwind_saved_pc(tracker_start(tracker)->abi);
	uint64_t words[CAPTURE_REGISTERS_MAX] = {0};

	words[pc] = saved->words[pc];
	tracker->trail.len = 0;
	pieces_add(&tracker->trail, CAPTURED_REGISTERS,
		   saved->known & (CAPTURED_BY_SYSCALL | UINT64_C(1) << pc), words,
		   (pc + 1) * sizeof(*words));
	pieces_add(&tracker->trail, CAPTURED_TRAIL, is_whole, steps->data, steps->len);
}

void unwinding_keep_trail(struct tracker *tracker)
{
	tracker->keeps_trail = true;
	tracker->trail.len = 0;
}

void unwinding_put_trail(const struct tracker *tracker, struct text *pieces)
{
	text_add(pieces, tracker->trail.data, tracker->trail.len);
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

void unwinding_add_frames(struct tracker *tracker, struct call *call, struct span pieces,
			  enum stance stance)
{
	struct saved_registers saved;
	bool has_user = find_registers(pieces, &saved);
	struct capture_piece piece;
	struct memory stack = {0};
	struct span rest = pieces;

	for (const uint8_t *bytes; pieces_next(&rest, &piece, &bytes);)
		if (piece.kind == CAPTURED_STACK_BYTES)
			memory_add(&stack, piece.address, bytes, piece.size, 0);
		else if (piece.kind == CAPTURED_KERNEL_STACK)
			add_kernel_frames(tracker, call, bytes, piece.size);
	if (has_user) {
		struct text steps = {0};
		struct ascent ascent = {
			frame_walk_begin(tracker, call), .pieces = pieces,
			.steps = tracker->keeps_trail ? &steps : NULL,
			.past = stance == STANDS_PAST ||
				(stance == STANDS_AS_ENTERED && saved.known & CAPTURED_BY_SYSCALL)};
		bool is_whole = ascend(&ascent, &saved, &stack, stance);

		if (ascent.steps)
			end_trail(tracker, &saved, &steps, is_whole);
		text_free(&steps);
		call->frames_broken = !is_whole && !call->frames_cut;
		python_frames_merge(&ascent.walk, pieces, ascent.natives, ascent.native_count);
		free(ascent.natives);
	}
	memory_free(&stack);
}

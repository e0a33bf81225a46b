#include "tracker/stacks/python_frames.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/python.h"
#include "tracker/stacks/frames.h"
#include "wire/pieces.h"
#include "wire/python.h"

/* Up to this version, nothing says which call of the interpreter runs a frame. Each runs one. */
#define LAST_WITHOUT_ANCHORS 9

struct anchored_frame {
	const struct frame *frame;
	uint64_t anchor;
};

struct python_stack {
	struct tracker *tracker;
	uint64_t version;
	struct anchored_frame *frames;
	size_t count, anchored, placed;
	bool is_whole;
	struct memory fresh; /* since the last frame */
	uint64_t addresses[PYTHON_PARTS];
	struct text parts[PYTHON_PARTS];
};

static void take_part(struct python_stack *stack, enum python_part part,
		      const struct python_bytes *bytes)
{
	struct span copy = memory_at(&stack->fresh, MEMORY_BEFORE, bytes->address);
	struct text *kept = &stack->parts[part];

	if (!copy.size && bytes->address == stack->addresses[part])
		return;
	stack->addresses[part] = bytes->address;
	copy.size = MIN(copy.size, bytes->size);
	kept->len = 0;
	if (part == PYTHON_LINES)
		text_add(kept, copy.data, copy.size);
	else if (copy.size == bytes->size)
		python_put_string(kept, copy, bytes->width);
}

static const struct frame *describe(struct python_stack *stack, const struct python_frame *frame)
{
	const struct text *lines = &stack->parts[PYTHON_LINES];

	for (enum python_part part = 0; part < PYTHON_PARTS; part++)
		take_part(stack, part, &frame->parts[part]);
	bool is_whole =
		!(frame->flags & PYTHON_LINES_CUT) && lines->len >= frame->parts[PYTHON_LINES].size;

	return frames_interpreted(
		stack->tracker,
		(struct frame){
			.address = (uint64_t)MAX(frame->instruction, 0),
			.function = text_string(&stack->parts[PYTHON_NAME]),
			.object = "[python]",
			.file = text_string(&stack->parts[PYTHON_FILE]),
			.line = python_line((unsigned)stack->version,
					    (struct span){(const uint8_t *)lines->data, lines->len},
					    is_whole, frame->first_line, frame->instruction),
			.interpreted = true});
}

static void take_frame(struct python_stack *stack, const uint8_t *bytes)
{
	struct python_frame frame;

	memcpy(&frame, bytes, sizeof(frame));
	if (!(frame.flags & PYTHON_HIDDEN))
		ARRAY_PUSH(stack->frames, stack->count,
			   (struct anchored_frame){describe(stack, &frame), 0});
	while (frame.anchor && stack->anchored < stack->count)
		stack->frames[stack->anchored++].anchor = frame.anchor;
	stack->is_whole = frame.flags & PYTHON_OUTERMOST;
	memory_clear(&stack->fresh);
}

static void read_frames(struct python_stack *stack, struct span pieces)
{
	struct capture_piece piece;

	for (const uint8_t *bytes; pieces_next(&pieces, &piece, &bytes);)
		if (piece.kind == CAPTURED_PYTHON_BYTES)
			memory_add(&stack->fresh, piece.address, bytes, piece.size, 0);
		else if (piece.kind == CAPTURED_PYTHON_FRAME &&
			 piece.size >= sizeof(struct python_frame))
			take_frame(stack, bytes);
	memory_free(&stack->fresh);
	for (size_t i = 0; i < PYTHON_PARTS; i++)
		text_free(&stack->parts[i]);
}

/*
 * How many more frames there are than calls of the interpreter. The innermost call may have none
 * yet, and in a stripped file one may lie in a part of the function that has no name.
 */
static int64_t count_surplus(const struct python_stack *stack, const struct call *call)
{
	int64_t surplus = (int64_t)stack->count;

	if (!stack->is_whole || call->frames_broken || call->frames_cut)
		return 0;
	for (uint32_t i = 0; i < call->frame_count; i++)
		surplus -= !call->frames[i]->inlined &&
			   python_is_interpreter(call->frames[i]->function);
	return surplus;
}

/* How many of the next frames a native one runs. It lies from low up to high. */
static size_t count_run_by(const struct python_stack *stack, const struct frame *native,
			   uint64_t low, uint64_t high, int64_t *surplus)
{
	bool is_interpreter = python_is_interpreter(native->function);
	size_t left = stack->count - stack->placed;
	size_t count = 0;

	if (stack->version <= LAST_WITHOUT_ANCHORS) {
		if (!is_interpreter)
			return 0;
		count = (size_t)MAX(1 + *surplus, 0);
		*surplus = MIN(*surplus + 1, 0);
		return MIN(count, left);
	}
	for (; count < left; count++) {
		uint64_t anchor = stack->frames[stack->placed + count].anchor;

		if (anchor >= high || (anchor < low && !is_interpreter))
			break;
	}
	return count;
}

static void place(struct python_stack *stack, struct call *call, size_t count)
{
	while (count--)
		call_frames_add(call, stack->frames[stack->placed++].frame);
}

/* Python's frames go just inside the function that runs them, as if they were inlined there. */
static void merge(struct python_stack *stack, const struct frame_walk *walk,
		  const struct native_frame *natives, size_t count)
{
	struct call *call = walk->call;
	struct call old = *call;
	int64_t surplus = count_surplus(stack, call);
	uint32_t next = 0;

	call->frames = NULL;
	call->frame_count = call->frame_capacity = 0;
	for (size_t i = 0; i < count && (stack->is_whole || stack->placed < stack->count); i++) {
		while (next + 1 < natives[i].end)
			call_frames_add(call, old.frames[next++]);
		place(stack, call,
		      count_run_by(stack, old.frames[next], natives[i].sp,
				   i + 1 < count ? natives[i + 1].sp : 0, &surplus));
		call_frames_add(call, old.frames[next++]);
	}
	while (next < old.frame_count && (stack->is_whole || next < walk->kernel_frames))
		call_frames_add(call, old.frames[next++]);
	free(old.frames);
	if (call->frames_cut)
		return;
	/* Where the native stack ends early, those of Python are still known. */
	call->frames_broken |= !stack->is_whole || stack->placed < stack->count;
	place(stack, call, stack->count - stack->placed);
}

void python_frames_merge(const struct frame_walk *walk, struct span pieces,
			 const struct native_frame *natives, size_t count)
{
	struct python_stack stack = {.tracker = walk->tracker};
	struct capture_piece piece;
	const uint8_t *bytes = pieces_find(pieces, CAPTURED_PYTHON, &piece);

	if (!bytes || piece.size < sizeof(stack.version))
		return;
	memcpy(&stack.version, bytes, sizeof(stack.version));
	if (!frames_may_be_python(walk->tracker, walk->call->task->pid, piece.address,
				  stack.version))
		return;
	read_frames(&stack, pieces);
	merge(&stack, walk, natives, count);
	frame_walk_cut(walk);
	free(stack.frames);
}

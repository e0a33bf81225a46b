/*
 * Walks the frames of CPython in a thread's memory. The BPF program does this at each call and
 * sample, and systrail itself for a thread that is blocked at an attach. So it is all inline, and
 * whoever includes it defines python_read().
 *
 * It needs to know nothing of the process beforehand. CPython keeps each thread's state under a
 * key of glibc's, and the sizes of its types tell which version it is.
 */
#pragma once

#include <stdbool.h>

#include "symbols/python_cursor.h"

#define PYTHON_INLINE static inline __attribute__((always_inline))

/* In glibc's struct pthread, the values of the first keys lie so far after the robust list. */
#define PYTHON_KEYS_OFFSET 48
#define PYTHON_KEY_COUNT 32
#define PYTHON_THREAD_SIZE_MAX 1024
#define PYTHON_STRING_MAX 4096
#define PYTHON_LINES_MAX 32768
#define PYTHON_BYTECODE_MAX (1 << 26)
/* What a frame takes from the budget, beside its parts. */
#define PYTHON_FRAME_COST 256
/* From 3.14 on, the low bits of a reference are flags. */
#define PYTHON_TAG_MASK 3

struct python_key {
	uint64_t sequence, value;
};

/* Leaves zeros if the bytes cannot be read. */
PYTHON_INLINE void python_read(const struct python_cursor *cursor, void *out, uint32_t size,
			       uint64_t address);

PYTHON_INLINE uint64_t python_number(const struct python_cursor *cursor, uint64_t address,
				     uint32_t size)
{
	uint64_t number = 0;

	python_read(cursor, &number, size, address);
	return number;
}

PYTHON_INLINE uint64_t python_word(const struct python_cursor *cursor, uint64_t address)
{
	return python_number(cursor, address, sizeof(uint64_t));
}

PYTHON_INLINE bool python_is_mark(const struct python_cursor *cursor,
				  const struct python_layout *layout, uint64_t frame)
{
	return layout->entry_owner &&
	       python_number(cursor, frame + layout->frame_owner, 1) >= layout->entry_owner;
}

/* Whether state is that of the thread with this robust list, and has a frame, in this layout. */
PYTHON_INLINE bool python_begin(struct python_cursor *cursor, const struct python_layout *layout,
				uint64_t state, uint64_t robust_list)
{
	if (robust_list - python_word(cursor, state + layout->thread_id) >= PYTHON_THREAD_SIZE_MAX)
		return false;
	cursor->call = layout->thread_call ? python_word(cursor, state + layout->thread_call) : 0;
	cursor->frame =
		python_word(cursor, layout->thread_frame ? state + layout->thread_frame
							 : cursor->call + layout->call_frame);
	uint64_t frame = python_is_mark(cursor, layout, cursor->frame)
				 ? python_word(cursor, cursor->frame + layout->frame_previous)
				 : cursor->frame;
	uint64_t code =
		python_word(cursor, frame + layout->frame_code) & ~(uint64_t)PYTHON_TAG_MASK;
	uint64_t type = python_word(cursor, code + PYTHON_OBJECT_TYPE);

	cursor->code_type = type;
	for (int i = 0; i < PYTHON_PARTS; i++)
		cursor->last[i].address = 0;
	return python_word(cursor, type + PYTHON_TYPE_SIZE) == layout->code_size &&
	       (!layout->type_size ||
		python_word(cursor, python_word(cursor, type + PYTHON_OBJECT_TYPE) +
					    PYTHON_TYPE_SIZE) == layout->type_size);
}

PYTHON_INLINE void python_find_string(const struct python_cursor *cursor,
				      const struct python_layout *layout, uint64_t pointer,
				      struct python_bytes *out)
{
	uint64_t string = python_word(cursor, pointer);
	uint64_t state = python_number(cursor, string + PYTHON_STRING_STATE, 1);
	uint64_t size =
		python_word(cursor, string + PYTHON_LENGTH) * (state >> PYTHON_WIDTH_SHIFT & 7);

	out->address = string + (state & PYTHON_ASCII ? layout->ascii_size : layout->compact_size);
	out->size = state & PYTHON_COMPACT && size <= PYTHON_STRING_MAX ? (uint32_t)size : 0;
	out->width = state >> PYTHON_WIDTH_SHIFT & 7;
}

/* Only the start of the table matters, and no instruction has ever taken this much of it. */
PYTHON_INLINE void python_find_lines(const struct python_cursor *cursor, uint64_t pointer,
				     struct python_frame *out)
{
	uint64_t table = python_word(cursor, pointer);
	uint64_t size = python_word(cursor, table + PYTHON_LENGTH);
	uint64_t enough = (((uint64_t)(uint32_t)out->instruction * 4) | 1023) + 1024;

	enough = enough < PYTHON_LINES_MAX ? enough : PYTHON_LINES_MAX;
	out->flags |= size > enough ? PYTHON_LINES_CUT : 0;
	out->parts[PYTHON_LINES] = (struct python_bytes){
		table + PYTHON_BYTES_DATA, (uint32_t)(size > enough ? enough : size), 1};
}

/* Fills in all but the parts, and returns the code; 0 for a mark, and 1 if this is no frame. */
PYTHON_INLINE uint64_t python_read_frame(const struct python_cursor *cursor,
					 const struct python_layout *layout,
					 struct python_frame *out)
{
	uint64_t frame = cursor->frame;

	*out = (struct python_frame){.anchor = cursor->call};
	if (python_is_mark(cursor, layout, frame)) {
		out->anchor = frame;
		out->flags = PYTHON_HIDDEN;
		return 0;
	}
	uint64_t code =
		python_word(cursor, frame + layout->frame_code) & ~(uint64_t)PYTHON_TAG_MASK;
	uint64_t place = python_word(cursor, frame + layout->frame_instruction);
	int64_t instruction = layout->instruction_unit
				      ? (int64_t)(int32_t)place * layout->instruction_unit
				      : (int64_t)(place - code - layout->code_size);

	if (python_word(cursor, code + PYTHON_OBJECT_TYPE) != cursor->code_type ||
	    instruction < -2 || instruction > PYTHON_BYTECODE_MAX)
		return 1;
	out->instruction = (int32_t)instruction;
	out->first_line =
		(int32_t)python_number(cursor, code + layout->code_first_line, sizeof(int32_t));
	if (layout->code_traceable &&
	    instruction < 2 * (int64_t)python_number(cursor, code + layout->code_traceable,
						     sizeof(int32_t)) &&
	    python_number(cursor, frame + layout->frame_owner, 1) != layout->generator_owner)
		out->flags = PYTHON_HIDDEN;
	return code;
}

/* Goes on to the frame's caller. */
PYTHON_INLINE void python_leave(struct python_cursor *cursor, const struct python_layout *layout,
				struct python_frame *out)
{
	uint64_t frame = cursor->frame;

	if (layout->entry_owner)
		cursor->call = 0;
	else if (cursor->call && (!layout->frame_is_entry ||
				  python_number(cursor, frame + layout->frame_is_entry, 1)))
		cursor->call = python_word(cursor, cursor->call + layout->call_previous);
	cursor->frame = python_word(cursor, frame + layout->frame_previous);
	cursor->budget -= PYTHON_FRAME_COST;
	out->flags |= cursor->frame ? 0 : PYTHON_OUTERMOST;
}

/* False after the last frame, at one that is none, and when the budget is spent. */
PYTHON_INLINE bool python_next(struct python_cursor *cursor, const struct python_layout *layout,
			       struct python_frame *out)
{
	uint64_t code =
		cursor->frame && cursor->budget > 0 ? python_read_frame(cursor, layout, out) : 1;

	if (code == 1)
		return false;
	if (!(out->flags & PYTHON_HIDDEN)) {
		python_find_string(cursor, layout, code + layout->code_name,
				   &out->parts[PYTHON_NAME]);
		python_find_string(cursor, layout, code + layout->code_file,
				   &out->parts[PYTHON_FILE]);
		python_find_lines(cursor, code + layout->code_lines, out);
	}
	python_leave(cursor, layout, out);
	return true;
}

/* Whether a part of the frame has to be copied. */
PYTHON_INLINE bool python_is_new(struct python_cursor *cursor, const struct python_frame *frame,
				 int part)
{
	const struct python_bytes *bytes = &frame->parts[part];

	if (!bytes->size || (bytes->address == cursor->last[part].address &&
			     bytes->size <= cursor->last[part].size))
		return false;
	cursor->last[part] = *bytes;
	cursor->budget -= (int32_t)bytes->size;
	return true;
}

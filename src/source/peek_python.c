#include "source/peek_python.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "host/still_memory.h"
#include "symbols/python_walk.h"
#include "wire/pieces.h"

#define BUDGET (320 << 10)

static const struct python_layout layouts[] = PYTHON_LAYOUTS;

PYTHON_INLINE void python_read(const struct python_cursor *cursor, void *out, uint32_t size,
			       uint64_t address)
{
	if (still_memory_read_present(cursor->tid, address, out, size) != size)
		memset(out, 0, size);
}

static const struct python_layout *find_state(struct python_cursor *cursor)
{
	struct python_key keys[PYTHON_KEY_COUNT];
	uint64_t robust_list = 0;
	size_t size;

	if (syscall(SYS_get_robust_list, cursor->tid, &robust_list, &size) || !robust_list)
		return NULL;
	python_read(cursor, keys, sizeof(keys), robust_list + PYTHON_KEYS_OFFSET);
	for (size_t key = 0; key < PYTHON_KEY_COUNT; key++)
		for (size_t i = 0; keys[key].value && i < PYTHON_LAYOUT_COUNT; i++)
			if (python_begin(cursor, &layouts[i], keys[key].value, robust_list))
				return &layouts[i];
	return NULL;
}

static void add_part(struct text *pieces, pid_t tid, const struct python_bytes *part)
{
	uint8_t bytes[PYTHON_LINES_MAX];

	pieces_add(pieces, CAPTURED_PYTHON_BYTES, part->address, bytes,
		   still_memory_read_present(tid, part->address, bytes, part->size));
}

void peek_python(struct text *pieces, pid_t tid)
{
	struct python_cursor cursor = {.budget = BUDGET, .tid = tid};
	const struct python_layout *layout = find_state(&cursor);

	if (!layout)
		return;
	pieces_add(pieces, CAPTURED_PYTHON, cursor.code_type, &(uint64_t){layout->version},
		   sizeof(uint64_t));
	for (struct python_frame frame; python_next(&cursor, layout, &frame);) {
		for (int part = 0; part < PYTHON_PARTS; part++)
			if (python_is_new(&cursor, &frame, part))
				add_part(pieces, tid, &frame.parts[part]);
		pieces_add(pieces, CAPTURED_PYTHON_FRAME, 0, &frame, sizeof(frame));
	}
}

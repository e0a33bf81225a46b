/* How the BPF program copies the frames of CPython. */
#pragma once

#include "stack_bytes.bpf.h"
#include "symbols/python_walk.h"

/* In bytes. A sample has less, as its time is the program's. */
#define PYTHON_CALL_BUDGET (320 << 10)
#define PYTHON_SAMPLE_BUDGET (96 << 10)
#define PYTHON_FRAMES_PER_ROUND 36
/* Where glibc has its robust list on x86-64. The child of a vfork has not told the kernel of it. */
#define X86_ROBUST_LIST 0x2e0

const volatile struct python_layout python_layouts[PYTHON_LAYOUT_COUNT] = PYTHON_LAYOUTS;

struct task_struct___robust {
	void *robust_list;
} RELOCATED;

struct task_struct___futex {
	struct {
		void *robust_list;
	} futex;
} RELOCATED;

static __always_inline uint64_t robust_list_of(void *task)
{
	struct task_struct___robust *older = task;
	struct task_struct___futex *newer = task;
	void *list = 0;

	if (bpf_core_field_exists(older->robust_list))
		list = BPF_CORE_READ(older, robust_list);
	else if (bpf_core_field_exists(newer->futex.robust_list))
		list = BPF_CORE_READ(newer, futex.robust_list);
	return !list && on_x86() ? thread_pointer(task) + X86_ROBUST_LIST : (uint64_t)list;
}

PYTHON_INLINE void python_read(const struct python_cursor *cursor, void *out, uint32_t size,
			       uint64_t address)
{
	(void)cursor;
	bpf_probe_read_user(out, size, (const void *)address);
}

/* NULL past the last. */
static __always_inline const struct python_layout *layout_in_use(const struct step_machine *machine)
{
	uint64_t index = machine->python.layout;

	barrier_var(index);
	return index < PYTHON_LAYOUT_COUNT ? (const struct python_layout *)&python_layouts[index]
					   : 0;
}

__noinline int try_python_layout(uint32_t owner, uint64_t state, uint64_t robust_list)
{
	struct step_machine *machine = COPIES_ANY_STACK ? machine_of(owner) : 0;
	const struct python_layout *layout = machine ? layout_in_use(machine) : 0;

	if (!layout || !python_begin(&machine->python, layout, state, robust_list))
		return false;
	struct capture_piece *piece = begin_piece(machine);

	if (!piece)
		return false;
	*(uint64_t *)(piece + 1) = layout->version;
	end_piece(machine, owner, piece,
		  (struct capture_piece){machine->python.code_type, sizeof(uint64_t),
					 CAPTURED_PYTHON});
	return true;
}

__noinline int try_python_state(uint32_t owner, uint64_t state, uint64_t robust_list)
{
	struct step_machine *machine = COPIES_ANY_STACK && state ? machine_of(owner) : 0;

#pragma nounroll
	for (uint32_t i = 0; machine && i < PYTHON_LAYOUT_COUNT; i++) {
		machine->python.layout = i;
		if (try_python_layout(owner, state, robust_list))
			return true;
	}
	return false;
}

__noinline int read_python_frame(uint32_t owner)
{
	struct step_machine *machine = COPIES_ANY_STACK ? machine_of(owner) : 0;
	const struct python_layout *layout = machine ? layout_in_use(machine) : 0;

	return layout && python_next(&machine->python, layout, &machine->python_frame);
}

/* These two return whether there may be more. */
__noinline int add_python_frame(uint32_t owner)
{
	struct step_machine *machine = COPIES_ANY_STACK ? machine_of(owner) : 0;

	if (!machine || machine->ring_was_full || !read_python_frame(owner))
		return false;
	const struct python_frame *frame = &machine->python_frame;

	for (int part = 0; part < PYTHON_PARTS; part++)
		if (python_is_new(&machine->python, frame, part))
			add_pages(owner, frame->parts[part].address, frame->parts[part].size,
				  CAPTURED_PYTHON_BYTES);
	struct capture_piece *piece = begin_piece(machine);

	if (!piece)
		return false;
	*(struct python_frame *)(piece + 1) = *frame;
	end_piece(machine, owner, piece,
		  (struct capture_piece){0, sizeof(*frame), CAPTURED_PYTHON_FRAME});
	return true;
}

__noinline int add_python_frames(uint32_t owner)
{
#pragma nounroll
	for (int i = 0; i < PYTHON_FRAMES_PER_ROUND; i++)
		if (!COPIES_ANY_STACK || !add_python_frame(owner))
			return false;
	return true;
}

/* The keys are read into the room of the next piece. */
__noinline int find_python_state(uint32_t owner, uint64_t robust_list)
{
	struct step_machine *machine = COPIES_ANY_STACK ? machine_of(owner) : 0;
	struct python_key *keys = machine ? (struct python_key *)begin_piece(machine) : 0;

	if (!keys || bpf_probe_read_user(keys, PYTHON_KEY_COUNT * sizeof(*keys),
					 user_pointer(robust_list + PYTHON_KEYS_OFFSET)))
		return false;
#pragma nounroll
	for (int i = 0; i < PYTHON_KEY_COUNT; i++)
		if (try_python_state(owner, keys[i].value, robust_list))
			return true;
	return false;
}

__noinline int add_python(uint32_t owner, int32_t budget)
{
	struct step_machine *machine = COPIES_ANY_STACK ? machine_of(owner) : 0;

	if (!machine || !find_python_state(owner, robust_list_of((void *)bpf_get_current_task())))
		return 0;
	machine->python.budget = budget;
#pragma nounroll
	for (int i = 0; i < PYTHON_FRAMES_PER_ROUND && add_python_frames(owner); i++)
		continue;
	return 0;
}

/* How the BPF program copies what a function's arguments point at when it returns. */
#pragma once

#include "snapshots.bpf.h"
#include "wire/outputs.h"

#define OPEN_CALLS_MAX 4096

struct output_recipe recipes[OUTPUT_RECIPES_MAX];

struct open_call {
	uint64_t frame; /* in a goroutine, its depth */
	uint64_t goroutine;
	uint32_t process;
	uint32_t recipe;
};

struct kept_entry {
	uint64_t registers[CAPTURE_REGISTERS_MAX];
	uint64_t stack[2]; /* the two ends of a goroutine's */
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, OPEN_CALLS_MAX);
	__type(key, struct open_call);
	__type(value, struct kept_entry);
} open_calls SEC(".maps");

static __always_inline uint64_t register_of(const struct kept_entry *state, uint64_t index)
{
	barrier_var(index);
	return index < CAPTURE_REGISTERS_MAX ? state->registers[index] : 0;
}

/* Go may have moved the stack that an argument pointed into. */
static __always_inline uint64_t base_of(const struct output_path *path,
					const struct kept_entry *entry,
					const struct kept_entry *now)
{
	if (path->base != OUTPUT_ENTRY_REGISTER)
		return path->base == OUTPUT_RETURN_REGISTER ? register_of(now, path->reg) : 0;
	uint64_t value = register_of(entry, path->reg);

	return value >= entry->stack[0] && value < entry->stack[1]
		       ? value + now->stack[1] - entry->stack[1]
		       : value;
}

/* -1 if a pointer on the way is bad. A negative number stays so. */
__noinline int64_t follow_path(const struct output_path *path, uint64_t value)
{
	if (!path)
		return -1;
	uint32_t size = path->size;

	for (uint32_t i = 0; i < OUTPUT_DEPTH && i < path->depth; i++) {
		const void *at = user_pointer(value + path->offsets[i]);
		bool is_narrow = i + 1 == path->depth && size < sizeof(value);

		if (bpf_probe_read_user(&value, is_narrow ? size % sizeof(value) : sizeof(value),
					at))
			return -1;
	}
	if (size == sizeof(int32_t))
		value = (int32_t)value;
	else if (size < sizeof(int32_t))
		value &= (1U << 8 * size) - 1;
	return (int64_t)value + path->offsets[OUTPUT_DEPTH];
}

__noinline int add_output(int64_t address, int64_t size, uint32_t limit)
{
	struct step_machine *machine = machine_of(MACHINE_OF_PROBES);
	struct capture_piece *piece = machine ? begin_piece(machine) : 0;

	if (!piece)
		return 0;
	*(int64_t *)(piece + 1) = size;
	end_piece(machine, MACHINE_OF_PROBES, piece,
		  (struct capture_piece){address, sizeof(size), CAPTURED_OUTPUT_HEAD});
	size = size < limit ? size : limit;
#pragma nounroll
	for (int i = 0; i <= OUTPUT_DUMP_MAX / CAPTURE_STACK_MAX && size > 0; i++) {
		int64_t room = CAPTURE_STACK_MAX - (address & (PAGE_MIN - 1));

		add_pages(MACHINE_OF_PROBES, address, size < room ? size : room, CAPTURED_OUTPUT);
		address += room;
		size -= room;
	}
	return 0;
}

static __always_inline void follow_recipe(const struct output_recipe *recipe,
					  const struct kept_entry *entry,
					  const struct kept_entry *now)
{
#pragma nounroll
	for (uint32_t i = 0; i < OUTPUTS_MAX && i < recipe->count; i++) {
		const struct output_read *read = &recipe->reads[i];
		int64_t address = follow_path(&read->address, base_of(&read->address, entry, now));
		int64_t length = follow_path(&read->length, base_of(&read->length, entry, now));
		int64_t scale = follow_path(&read->scale, base_of(&read->scale, entry, now));

		add_output(address, address == -1 || length < 0 || scale < 0 ? -1 : length * scale,
			   read->limit);
	}
}

/* Reads the registers at a hit, and tells which call that is of. */
static __always_inline struct open_call read_hit(const void *registers, uint64_t hit,
						 const struct output_recipe *recipe,
						 struct kept_entry *now)
{
	struct open_call call = {.process = bpf_get_current_pid_tgid() >> 32,
				 .recipe = (uint16_t)hit};

	bpf_probe_read_kernel(now->registers, registers_size(), registers);
	call.frame = register_of(now, recipe->stack_register) +
		     (hit >> OUTPUT_DEPTH_SHIFT) * sizeof(uint64_t) -
		     (hit & OUTPUT_IN_CALLER && on_x86() ? sizeof(uint64_t) : 0);
	if (recipe->goroutine_register) {
		call.goroutine = register_of(now, recipe->goroutine_register);
		bpf_probe_read_user(now->stack, sizeof(now->stack), user_pointer(call.goroutine));
		call.frame = now->stack[1] - call.frame;
	}
	return call;
}

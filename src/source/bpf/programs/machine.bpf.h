/* How the BPF program runs steps. source/bpf/steps.h says what each one does. */
#pragma once

#include "files.bpf.h"
#include "namespaces.bpf.h"

/* The most pointers of one vector that are counted. */
#define VECTOR_SCAN_MAX 16384
/* A run ends after this number cubed of steps, whatever the target has passed. */
#define STEPS_PER_ROUND 40

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1); /* set before loading */
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, uint32_t);
	__type(value, struct step);
} steps SEC(".maps");

static __always_inline uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* The helpers cannot bring a page in. What fails here is tried again when the call ends. */
static __always_inline bool read_user(struct step_machine *machine, void *out, uint32_t size,
				      uint64_t address)
{
	if (!bpf_probe_read_user(out, size, user_pointer(address)))
		return true;
	machine->faulted = true;
	return false;
}

static __always_inline bool load_integer(struct step_machine *machine, uint64_t *value,
					 uint64_t address, uint32_t size)
{
	*value = 0;
	return address && read_user(machine, value, ((size - 1) & 7) + 1, address);
}

/* Of an operand that loads nothing. */
static __always_inline uint64_t plain_value(const struct step_machine *machine,
					    const struct step_operand *operand)
{
	return (machine->slots[operand->slot % SLOT_COUNT] + operand->offset) >>
		       (operand->shift & 63) &
	       operand->mask;
}

static __always_inline bool evaluate(struct step_machine *machine,
				     const struct step_operand *operand, uint64_t *value)
{
	uint64_t number = machine->slots[operand->slot % SLOT_COUNT] + operand->offset;
	uint64_t loaded;

	if (operand->load) {
		if (!load_integer(machine, &loaded, number, operand->load))
			return false;
		number = loaded;
	}
	*value = number >> (operand->shift & 63) & operand->mask;
	return true;
}

/* The bytes of a string that lie in this page, with its NUL if that does too; 0 for a fault. */
static __always_inline uint32_t read_string(struct step_machine *machine, uint8_t *out,
					    uint64_t rest, uint64_t address)
{
	int64_t size = bpf_probe_read_user_str(out, rest + 1, user_pointer(address));

	if (size < 0) {
		machine->faulted = true;
		return 0;
	}
	/* The helper writes a NUL over the last byte of a full buffer. */
	if ((uint64_t)size > rest && read_user(machine, out + rest, 1, address + rest) && out[rest])
		return rest + 1;
	machine->copy_left = 0;
	/* Older kernels count no byte for an empty string. */
	return size ? size : 1;
}

/* Copies as far as the end of the page. */
static __always_inline void copy_some(struct step_machine *machine, uint32_t owner)
{
	struct capture_piece *piece = begin_piece(machine);
	uint64_t address = machine->copy_address;
	uint64_t last = least(machine->copy_left, PAGE_MIN - address % PAGE_MIN) - 1;
	uint32_t size;

	if (!piece)
		return;
	barrier_var(last);
	last %= PAGE_MIN;
	machine->copy_address += last + 1;
	machine->copy_left -= last + 1;
	if (machine->copy_is_string)
		size = read_string(machine, (uint8_t *)(piece + 1), last, address);
	else
		size = read_user(machine, piece + 1, last + 1, address) ? last + 1 : 0;
	if (size)
		end_piece(machine, owner, piece,
			  (struct capture_piece){address, size, machine->copy_piece});
	else
		machine->copy_left = 0;
}

static __always_inline void begin_copy(struct step_machine *machine, const struct step *step,
				       uint64_t address, uint64_t size)
{
	machine->copy_address = address;
	machine->copy_left = step->piece ? size : 0;
	machine->copy_piece = step->piece;
	machine->copy_is_string = step->action == STEP_STRING;
}

static __always_inline uint32_t enter_children(struct step_machine *machine,
					       const struct step *step, uint64_t address,
					       uint32_t elements)
{
	uint32_t level = step->level % STEP_LEVELS;

	if (!(step->flags & STEP_HAS_CHILDREN) || !elements)
		return step->other;
	machine->slots[SLOT_ELEMENT + level] = address;
	machine->elements_left[level] = elements;
	return step->next;
}

static __always_inline uint32_t copy_elements(struct step_machine *machine, const struct step *step,
					      uint64_t address)
{
	uint64_t count;
	uint64_t bound;

	machine->slots[SLOT_OWN] = address;
	if (!evaluate(machine, &step->count, &count) || !evaluate(machine, &step->bound, &bound))
		return step->other;
	count = least(count, bound);
	if (step->flags & STEP_SHARES_TOTAL) {
		count = least(count, machine->slots[SLOT_TOTAL]);
		machine->slots[SLOT_TOTAL] -= count;
	}
	count = least(count, step->limit);
	begin_copy(machine, step, address, count * step->unit + step->extra);
	return enter_children(machine, step, address,
			      step->unit == 1 && !(step->flags & STEP_HAS_MESSAGES) ? 1 : count);
}

/* Looks at one pointer. It stays at this step until it has found the NULL. */
static __always_inline uint32_t scan_vector(struct step_machine *machine, const struct step *step,
					    uint64_t address)
{
	uint32_t count = machine->scanned;
	uint64_t size = (uint64_t)count * step->unit;
	uint64_t pointer;

	if (load_integer(machine, &pointer, address + size, step->unit)) {
		if (pointer && ++machine->scanned < VECTOR_SCAN_MAX)
			return machine->place;
		size += step->unit;
	}
	machine->scanned = 0;
	machine->slots[SLOT_VECTOR_END] = pointer ? 0 : address + size;
	begin_copy(machine, step, address, size);
	return enter_children(machine, step, address, least(count, step->limit));
}

/* Only 32-bit programs pass arguments in memory. */
static __always_inline uint32_t replace_arguments(struct step_machine *machine,
						  const struct step *step, uint64_t address)
{
	uint32_t words[6] = {0};
	uint64_t count = step->limit;

	barrier_var(count);
	if (count > 6 || !read_user(machine, words, count * sizeof(*words), address))
		return step->other;
	for (int i = 0; i < 6; i++)
		machine->slots[SLOT_ARGUMENT + i] = words[i];
	begin_copy(machine, step, address, count * sizeof(*words));
	return enter_children(machine, step, address, 1);
}

static __always_inline uint32_t repeat(struct step_machine *machine, const struct step *step)
{
	uint32_t level = step->level % STEP_LEVELS;

	machine->slots[SLOT_ELEMENT + level] += step->unit;
	return --machine->elements_left[level] ? step->next : step->other;
}

/* The unit is the width of the size, which is also what messages are aligned to. */
static __always_inline uint32_t next_message(struct step_machine *machine, const struct step *step)
{
	uint32_t level = step->level % STEP_LEVELS;
	uint64_t size;

	if (!load_integer(machine, &size, machine->slots[SLOT_ELEMENT + level], step->unit))
		return step->other;
	size = (size + step->unit - 1) & -(uint64_t)step->unit;
	if (!size || size >= machine->elements_left[level])
		return step->other;
	machine->slots[SLOT_ELEMENT + level] += size;
	machine->elements_left[level] -= size;
	return step->next;
}

static __always_inline uint32_t mark(struct step_machine *machine, uint32_t owner,
				     const struct step *step, uint64_t value)
{
	struct capture_piece *piece = begin_piece(machine);

	if (piece)
		end_piece(machine, owner, piece, (struct capture_piece){value, 0, step->piece});
	return step->next;
}

/* Those that have ended count as one. */
static __always_inline uint32_t count_sharers(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();

	return BPF_CORE_READ(task, mm, mm_users.counter) +
	       !!BPF_CORE_READ(task, signal, sum_sched_runtime);
}

/* Looks at one bit, or at a byte's rest if that is clear. It stays at this step until the last. */
static __always_inline uint32_t scan_members(struct step_machine *machine, uint32_t owner,
					     const struct step *step, uint64_t address)
{
	uint32_t fd = machine->scanned;
	uint64_t count, bits;

	machine->scanned = 0;
	if (!evaluate(machine, &step->count, &count) || fd >= least(count, step->limit) ||
	    !load_integer(machine, &bits, address + fd / 8, 1))
		return step->next;
	bits >>= fd % 8;
	machine->scanned = (bits ? fd : fd | 7) + 1;
	if (bits & 1)
		describe_some(owner, (int32_t)fd);
	return machine->place;
}

/* Returns the place of the step to go on with. */
static __always_inline uint32_t act(struct step_machine *machine, uint32_t owner,
				    const struct step *step)
{
	uint64_t value;
	int protocol;

	if (!evaluate(machine, &step->address, &value))
		return step->other;
	switch (step->action) {
	case STEP_BYTES:
	case STEP_STRING:
		return value ? copy_elements(machine, step, value) : step->other;
	case STEP_VECTOR:
		return value ? scan_vector(machine, step, value) : step->other;
	case STEP_ARGUMENTS:
		return replace_arguments(machine, step, value);
	case STEP_DESCRIPTOR:
		if (describes && ((int32_t)value >= 0 || (int32_t)value == AT_FDCWD))
			describe_some(owner, (int32_t)value);
		return step->next;
	case STEP_MEMBERS:
		return describes ? scan_members(machine, owner, step, value) : step->next;
	case STEP_SHARERS:
		return mark(machine, owner, step, count_sharers());
	case STEP_NAMESPACES:
		if (tells_namespaces)
			tell_namespaces(owner, (uint32_t)value);
		return step->next;
	case STEP_REPEAT:
		return describes && step->flags & STEP_HAS_MESSAGES ? next_message(machine, step)
								    : repeat(machine, step);
	case STEP_FILE_NAME:
		return mark(machine, owner, step, start_of_name((int32_t)value));
	case STEP_SET:
		machine->slots[step->limit % SLOT_COUNT] = value;
		return step->next;
	case STEP_COMPARE:
		return value == step->limit ? step->next
					    : (value < step->limit ? step->other : step->above);
	case STEP_NETLINK:
		protocol = netlink_protocol_of((int32_t)value);
		return protocol < 0 ? step->other : mark(machine, owner, step, (uint64_t)protocol);
	default:
		return mark(machine, owner, step, value);
	}
}

/* Each of these three returns whether there is more to do. */
__noinline int take_step(uint32_t owner)
{
	struct step_machine *machine = machine_of(owner);

	if (!machine || machine->ring_was_full)
		return false;
	if (describes && machine->entry) {
		describe_some(owner, machine->fd);
	} else if (!machine->copy_left) {
		uint32_t place = machine->place;
		const struct step *step = bpf_map_lookup_elem(&steps, &place);

		if (!step)
			return false;
		machine->place = act(machine, owner, step);
	}
	if (machine->copy_left)
		copy_some(machine, owner);
	return machine->place || machine->copy_left || machine->entry;
}

/* Kernels before 5.17 verify a loop by walking it, so a long one is made of short ones. */
#define ROUND_OF(function, owner) \
	_Pragma("nounroll") for (int i = 0; i < STEPS_PER_ROUND; i++) \
	{ \
		if (!(function)(owner)) \
			return false; \
	} \
	return true

__noinline int take_steps(uint32_t owner)
{
	ROUND_OF(take_step, owner);
}

__noinline int take_many_steps(uint32_t owner)
{
	ROUND_OF(take_steps, owner);
}

__noinline int take_all_steps(uint32_t owner)
{
	ROUND_OF(take_many_steps, owner);
}

/* Runs the steps from this place on. Most calls need one. */
static __always_inline void run_steps(struct step_machine *machine, uint32_t owner, uint32_t first)
{
	machine->place = first;
	machine->copy_left = machine->scanned = 0;
	machine->entry = 0;
	if (first && take_step(owner))
		take_all_steps(owner);
}

/* The same, but a first step that is plain costs no call. That is worth its size only twice. */
static __always_inline void run_common_steps(struct step_machine *machine, uint32_t owner,
					     uint32_t first)
{
	uint32_t place = first;
	const struct step *step = first ? bpf_map_lookup_elem(&steps, &place) : 0;

	if (!step || !(step->flags & STEP_IS_PLAIN)) {
		run_steps(machine, owner, first);
		return;
	}
	uint64_t address = plain_value(machine, &step->address);
	uint64_t count =
		least(plain_value(machine, &step->count), plain_value(machine, &step->bound));

	machine->place = step->other;
	machine->scanned = 0;
	machine->entry = 0;
	begin_copy(machine, step, address,
		   address ? least(count, step->limit) * step->unit + step->extra : 0);
	if (machine->copy_left)
		copy_some(machine, owner);
	if (machine->place || machine->copy_left)
		take_all_steps(owner);
}

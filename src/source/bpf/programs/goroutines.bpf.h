/* How the BPF program finds the stack of the goroutine that a thread works for, on x86-64. */
#pragma once

#include "stack_bytes.bpf.h"

/* The member curg has moved about among these bytes of the runtime's struct m. */
#define CURRENT_FROM 160
#define CURRENT_TO 224

/* The start of the runtime's struct g, which its assembly code has kept in place since Go 1.5. */
struct go_routine {
	uint64_t stack_low, stack_high;
	uint64_t others[4];
	uint64_t thread; /* whose first word is the one that stands for its system stack */
	uint64_t saved_sp, saved_pc, saved_self;
};

static __always_inline bool read_routine(struct go_routine *routine, uint64_t address)
{
	return address && !bpf_probe_read_user(routine, sizeof(*routine), (const void *)address) &&
	       routine->saved_self == address;
}

static __always_inline void add_left_routine(uint32_t owner, uint64_t system, uint64_t thread)
{
	struct step_machine *machine = machine_of(owner);
	struct go_routine routine;

#pragma nounroll
	for (uint64_t at = CURRENT_FROM; machine && at <= CURRENT_TO; at += sizeof(uint64_t)) {
		uint64_t address = user_word(thread + at);

		if (address == system || !read_routine(&routine, address) ||
		    routine.thread != thread)
			continue;
		struct capture_piece *piece = begin_piece(machine);

		if (!piece || routine.saved_sp < routine.stack_low ||
		    routine.saved_sp >= routine.stack_high)
			return;
		*(uint64_t *)(piece + 1) = routine.saved_pc;
		end_piece(machine, owner, piece,
			  (struct capture_piece){routine.saved_sp, sizeof(uint64_t),
						 CAPTURED_GOROUTINE});
		add_stack_bytes(owner, routine.saved_sp, routine.stack_high - routine.saved_sp);
		return;
	}
}

/*
 * Copies the goroutine's stack if the thread has left that. Returns how many bytes lie above sp in
 * a stack of Go's, or else 0.
 */
__noinline int add_goroutine(uint32_t owner, uint64_t sp)
{
	if (!COPIES_ANY_STACK || !on_x86())
		return 0;
	uint64_t address =
		user_word(thread_pointer((void *)bpf_get_current_task()) - sizeof(uint64_t));
	struct go_routine routine;

	if (!read_routine(&routine, address))
		return 0;
	bool is_inside = sp >= routine.stack_low && sp < routine.stack_high;
	uint64_t depth = routine.stack_high - (is_inside ? sp : routine.stack_low);

	depth = depth < CAPTURE_STACK_MAX ? depth : CAPTURE_STACK_MAX;
	if (user_word(routine.thread) == address) {
		add_left_routine(owner, address, routine.thread);
		return 0;
	}
	/* A clock of the vdso is called on the system stack, and only a frame pointer leads back.
	 */
	if (!is_inside)
		add_stack_bytes(owner, routine.stack_high - depth, depth);
	return is_inside ? (int)depth : 0;
}

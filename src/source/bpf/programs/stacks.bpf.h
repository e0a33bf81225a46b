/* How the BPF program adds all that a thread's user stack is made from. */
#pragma once

#include "goroutines.bpf.h"
#include "python.bpf.h"

__noinline int add_stack(uint32_t owner, uint32_t with_bytes)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct step_machine *machine = copies_stacks || watches ? machine_of(owner) : 0;
	struct capture_piece *piece = machine && registers_offset ? begin_piece(machine) : 0;
	const void *registers = user_registers(task);

	if (!piece || bpf_probe_read_kernel(piece + 1, registers_size(), registers))
		return 0;
	uint64_t sp = on_x86() ? ((struct pt_regs___x86 *)(piece + 1))->sp
			       : ((struct pt_regs___arm64 *)(piece + 1))->sp;
	int32_t number = on_x86() ? (int32_t)((struct pt_regs___x86 *)(piece + 1))->orig_ax
				  : BPF_CORE_READ((struct pt_regs___arm64 *)registers, syscallno);

	end_piece(machine, owner, piece,
		  (struct capture_piece){number < 0 ? ~CAPTURED_BY_SYSCALL : UINT64_MAX,
					 registers_size(), CAPTURED_REGISTERS});
	if (!copies_stacks || !with_bytes)
		return 0;
	uint32_t depth = (uint32_t)add_goroutine(owner, sp);

	if (!add_alternate_stack(owner, task, sp))
		add_stack_bytes(owner, sp, depth ? depth : stack_depth(task, sp));
	add_python(owner, PYTHON_CALL_BUDGET);
	return 0;
}

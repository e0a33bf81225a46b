/* The stack at which a signal arrives, and what lies at the address of a fault. */
#pragma once

#include <asm-generic/siginfo.h>

#include "snapshots.bpf.h"

/* The numbers on both processors. Their header is not one that BPF can include. */
#define BUS_SIGNAL 7
#define KILL_SIGNAL 9
#define SEGV_SIGNAL 11
/* A bit for each whose default is a core dump, and for SIGKILL: 3 to 9, 11, 24, 25 and 31. */
#define DUMPING_SIGNALS UINT64_C(0x418005fc)
#define STATUS_SIGNAL_MASK 0x7f
/* The kernel's VM_READ, VM_WRITE and VM_EXEC are the first three of enum captured_access. */
#define ACCESS_MASK (CAPTURED_MAPPED - 1)
#define TREE_DEPTH_MAX 40
/* How far above the stack pointer a function may touch a frame that has no room. */
#define FRAME_SIZE_MAX (UINT64_C(1) << 24)

struct rb_node {
	struct rb_node *rb_right, *rb_left;
} RELOCATED;

struct vm_area_struct {
	uint64_t vm_start, vm_end, vm_flags, vm_pgoff;
	struct file *vm_file;
	struct rb_node vm_rb; /* before Linux 6.1 */
} RELOCATED;

struct mm_struct___before_6_1 {
	struct {
		struct rb_node *rb_node;
	} mm_rb;
} RELOCATED;

struct inode___sized {
	int64_t i_size;
} RELOCATED;

struct signal_struct___ending {
	int32_t group_exit_code;
} RELOCATED;

/* Of a page of the kernel's, in bytes. */
const volatile uint64_t page_size;

struct fault_search {
	uint64_t address;
	struct file *file;
	struct captured_fault fault;
};

static long take_area(struct task_struct *task, struct vm_area_struct *area,
		      struct fault_search *search)
{
	struct file *file = BPF_CORE_READ(area, vm_file);
	struct inode___sized *inode = (void *)BPF_CORE_READ(file, f_inode);

	(void)task;
	search->file = file;
	search->fault.access = CAPTURED_MAPPED | (BPF_CORE_READ(area, vm_flags) & ACCESS_MASK);
	if (!file)
		return 0;
	search->fault.offset = BPF_CORE_READ(area, vm_pgoff) * page_size + search->address -
			       BPF_CORE_READ(area, vm_start);
	search->fault.file_size = BPF_CORE_READ(inode, i_size);
	return 0;
}

static __always_inline void search_tree(struct task_struct *task, struct fault_search *search)
{
	struct mm_struct___before_6_1 *memory = (void *)BPF_CORE_READ(task, mm);

	if (!bpf_core_field_exists(memory->mm_rb))
		return;
	struct rb_node *node = BPF_CORE_READ(memory, mm_rb.rb_node);

#pragma nounroll
	for (int i = 0; i < TREE_DEPTH_MAX && node; i++) {
		struct vm_area_struct *area =
			(void *)((char *)node -
				 bpf_core_field_offset(struct vm_area_struct, vm_rb));

		if (search->address < BPF_CORE_READ(area, vm_start)) {
			node = BPF_CORE_READ(node, rb_left);
		} else if (search->address >= BPF_CORE_READ(area, vm_end)) {
			node = BPF_CORE_READ(node, rb_right);
		} else {
			take_area(task, area, search);
			return;
		}
	}
}

/* The stack pointer has left its stack, or is about to. */
static __always_inline bool is_near_stack(struct task_struct *task, uint64_t address)
{
	uint64_t sp = user_sp(task);
	uint64_t depth = distance_to_stack_end(task, sp);
	uint8_t byte;

	return depth <= STACK_DEPTH_MAX &&
	       (sp - address <= PAGE_MIN ||
		(address - sp < (depth < FRAME_SIZE_MAX ? depth : FRAME_SIZE_MAX) &&
		 bpf_probe_read_user(&byte, sizeof(byte), user_pointer(sp))));
}

static __always_inline void add_fault(struct step_machine *machine, uint64_t siginfo,
				      bool by_helper)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct {
		int32_t signal, error, code, padding;
		uint64_t address;
	} info;

	if (bpf_probe_read_kernel(&info, sizeof(info), (void *)siginfo) ||
	    (info.signal != SEGV_SIGNAL && info.signal != BUS_SIGNAL) || info.code <= 0 ||
	    info.code >= SI_KERNEL)
		return;
	struct fault_search search = {info.address, .fault.code = info.code};

	if (by_helper)
		bpf_find_vma(bpf_get_current_task_btf(), info.address, take_area, &search, 0);
	else
		search_tree(task, &search);
	if (search.file)
		add_path(MACHINE_OF_SIGNALS, (uint64_t)&search.file->f_path);
	search.fault.access |= is_near_stack(task, info.address) ? CAPTURED_NEAR_STACK : 0;
	struct capture_piece *piece = begin_piece(machine);

	if (!piece)
		return;
	*(struct captured_fault *)(piece + 1) = search.fault;
	end_piece(machine, MACHINE_OF_SIGNALS, piece,
		  (struct capture_piece){info.address, sizeof(search.fault), CAPTURED_FAULT});
}

/*
 * A signal that ends a process without a core dump reaches its threads as SIGKILL. So does one with
 * a dump, but only the threads that it was not for.
 */
static __always_inline int take_signal_stack(const __u64 *args, bool by_helper)
{
	struct task_struct *task = running_task();
	struct signal_struct___ending *group = (void *)BPF_CORE_READ(task, signal);
	uint64_t wanted = table.signals_get_stacks;
	uint32_t signal = (uint32_t)args[0];

	if (signal == KILL_SIGNAL) {
		signal = BPF_CORE_READ(group, group_exit_code) & STATUS_SIGNAL_MASK;
		wanted &= ~DUMPING_SIGNALS;
	}
	if (!signal || !(wanted >> (signal - 1) % 64 & 1))
		return 0;
	struct step_machine *machine = begin_snapshot(MACHINE_OF_SIGNALS, CAPTURED_SIGNAL_STACK);

	if (!machine)
		return 0;
	if (reads_in_place)
		learn_registers_offset(task, (void *)bpf_task_pt_regs(task));
	machine->record.number = (int16_t)signal;
	add_fault(machine, args[1], by_helper);
	end_snapshot(machine, MACHINE_OF_SIGNALS);
	return 0;
}

/*
 * One of these two is loaded: a kernel without bpf_find_vma() refuses even the mention of its
 * callback. They come before the program in signals.bpf.h, so that they run first.
 */
SEC("raw_tp/signal_deliver")
int systrail_crash(struct bpf_raw_tracepoint_args *context)
{
	return take_signal_stack(context->args, true);
}

SEC("raw_tp/signal_deliver")
int systrail_crash_by_tree(struct bpf_raw_tracepoint_args *context)
{
	return take_signal_stack(context->args, false);
}

/* Records of a thread's state that belong to no syscall. */
#pragma once

#include "holding.bpf.h"
#include "stacks.bpf.h"

/* Folders and mounts. A path with more is left out. */
#define PATH_DEPTH_MAX 64

/* Unlike a syscall's, these programs can be interrupted by themselves. */
static __always_inline struct step_machine *begin_snapshot(uint32_t owner, enum capture_kind kind)
{
	uint32_t tid = own_tid();
	struct step_machine *machine = traced(tid) ? machine_of(owner) : 0;

	if (!machine)
		return 0;
	if (machine->busy) {
		count_loss(lost_captures);
		return 0;
	}
	release_call();
	machine->busy = true;
	barrier();
	begin_record(machine, (struct capture_record){.kernel_tid = (int32_t)tid, .kind = kind});
	return machine;
}

static __always_inline void end_snapshot(struct step_machine *machine, uint32_t owner)
{
	if (!machine)
		return;
	add_stack(owner, copies_stacks);
	send_pieces(owner);
	machine->busy = false;
}

/* Adds a CAPTURED_DESCRIPTOR piece. The walk takes any file as if io_uring had registered it. */
__noinline int add_path(uint32_t owner, uint64_t path)
{
	struct step_machine *machine = machine_of(owner);

	if (!machine)
		return 0;
	machine->entry = 0;
	machine->fixed_files[0] = (struct fixed_file){
		(void *)(path - bpf_core_field_offset(struct file, f_path)), URING_FIXED_FILE};
#pragma nounroll
	for (int i = 0; i < PATH_DEPTH_MAX && describe_some(owner, URING_FIXED_FILE); i++)
		continue;
	return 0;
}

/* A process under another root may have gone before systrail looks for its files. */
SEC("raw_tp/sched_process_exec")
int systrail_root(void *context)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct fs_struct *fs = BPF_CORE_READ(task, fs);
	struct step_machine *machine = BPF_CORE_READ(fs, root.dentry) != own_root
					       ? begin_snapshot(MACHINE_OF_SIGNALS, CAPTURED_ROOT)
					       : 0;

	(void)context;
	if (!machine)
		return 0;
	add_path(MACHINE_OF_SIGNALS, (uint64_t)&fs->root);
	send_pieces(MACHINE_OF_SIGNALS);
	machine->busy = false;
	return 0;
}

/*
 * What the BPF program reads of the kernel's own structs. Only the names of members count here:
 * libbpf finds where each lies in the running kernel, and which processor's members exist.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>
#include <stdint.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "source/bpf/steps.h"

#define RELOCATED __attribute__((preserve_access_index))

/* The kernel's TS_COMPAT and TIF_32BIT, which no header exports. */
#define X86_COMPAT_CALL 0x2
#define ARM64_COMPAT_THREAD (1 << 22)
/* Where 32-bit Arm code keeps its stack pointer. */
#define ARM_STACK_REGISTER 13

struct thread_info___x86 {
	uint32_t status;
} RELOCATED;

struct thread_info {
	uint64_t flags;
} RELOCATED;

struct proc_ns_operations {
	const char *name;
} RELOCATED;

struct ns_common {
	const struct proc_ns_operations *ops;
	uint32_t inum;
} RELOCATED;

struct pid_namespace {
	struct ns_common ns;
} RELOCATED;

struct upid {
	int32_t nr;
	struct pid_namespace *ns;
} RELOCATED;

struct pid {
	uint32_t level;
	struct upid numbers[1];
} RELOCATED;

struct user_namespace {
	int32_t level;
	struct ns_common ns;
} RELOCATED;

struct cred {
	struct user_namespace *user_ns;
} RELOCATED;

struct signal_struct {
	uint64_t sum_sched_runtime; /* of the threads that have ended */
	struct task_struct *group_exec_task;
} RELOCATED;

struct signal_struct___before_5_17 {
	struct task_struct *group_exit_task;
} RELOCATED;

struct mm_struct {
	uint64_t start_stack;
	struct {
		int32_t counter;
	} mm_users;
} RELOCATED;

struct seccomp {
	int32_t mode;
} RELOCATED;

struct task_struct {
	void *stack;
	struct mm_struct *mm;
	struct signal_struct *signal;
	struct files_struct *files;
	struct fs_struct *fs;
	struct nsproxy *nsproxy;
	struct thread_info thread_info;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	const struct cred *cred;
	struct seccomp seccomp;
	uint32_t flags;
	int32_t pid;
	int32_t exit_code;
} RELOCATED;

struct pt_regs___x86 {
	uint64_t di, si, dx, r10, r8, r9, bx, cx, bp, sp, ip, orig_ax;
} RELOCATED;

struct pt_regs___arm64 {
	uint64_t regs[31];
	uint64_t sp, pc, orig_x0;
	int32_t syscallno;
} RELOCATED;

/* Enough of struct pt_regs to hold those members. */
#define X86_REGISTERS_SIZE (21 * 8)
#define ARM64_REGISTERS_SIZE (36 * 8)

/*
 * The kernel takes as long over code that is never reached as over any other. So a second build of
 * the program, with LEAN set, lacks what most runs do not need. It still names each setting, which
 * gives the variables of both builds the same places.
 */
#ifndef LEAN
#define LEAN 0
#endif

static __always_inline bool unless_lean(bool setting)
{
	return !LEAN && setting;
}

static __always_inline bool on_x86(void)
{
	return bpf_core_field_exists(((struct pt_regs___x86 *)0)->orig_ax);
}

/*
 * Set before loading. Since Linux 5.15 a program may read the running task and its registers as
 * plain memory, which costs much less than a helper for each read.
 */
const volatile bool reads_in_place;

#define MEMBER(pointer, name) (reads_in_place ? (pointer)->name : BPF_CORE_READ(pointer, name))

/* Set before loading, if any kernel memory can be read in place; see source/bpf/direct_reads.h. */
const volatile uint32_t word_type;

static const void *(*const cast_for_reading)(const void *address,
					     uint32_t type) = (void *)CAST_PLACEHOLDER;

/* The integer or pointer that like points at, read from address; or 0. */
#define READ_KERNEL(like, address) \
	({ \
		const void *place = (address); \
		typeof((void)0, *(like)) word; \
		if (word_type) \
			word = *(const volatile typeof(word) *)cast_for_reading(place, word_type); \
		else \
			bpf_probe_read_kernel((void *)&word, sizeof(word), place); \
		word; \
	})
#define KERNEL_FIELD(pointer, name) \
	({ \
		typeof(pointer) holder = (pointer); \
		READ_KERNEL(&holder->name, __builtin_preserve_access_index(&holder->name)); \
	})

/* The pointer that MEMBER() needs. */
static __always_inline struct task_struct *running_task(void)
{
	return reads_in_place ? bpf_get_current_task_btf() : (void *)bpf_get_current_task();
}

static __always_inline uint32_t running_tid(struct task_struct *task)
{
	return reads_in_place ? (uint32_t)task->pid : (uint32_t)bpf_get_current_pid_tgid();
}

/* On x86 this is a property of the call, so it holds for int $0x80 in 64-bit code too. */
static __always_inline bool in_compat_call(struct task_struct *task)
{
	struct thread_info *info = &task->thread_info;

	if (on_x86())
		return MEMBER((struct thread_info___x86 *)info, status) & X86_COMPAT_CALL;
	return MEMBER(info, flags) & ARM64_COMPAT_THREAD;
}

static __always_inline bool has_seccomp(struct task_struct *task)
{
	return bpf_core_field_exists(task->seccomp.mode) && MEMBER(task, seccomp.mode);
}

static __always_inline struct upid *id_at_level(struct pid *ids, uint64_t level)
{
	return (struct upid *)((char *)ids->numbers + level * bpf_core_type_size(struct upid));
}

/* As getpid() would give it. */
static __always_inline int32_t own_process_id(struct task_struct *task)
{
	struct pid *ids = BPF_CORE_READ(task, group_leader, thread_pid);
	struct upid *id = id_at_level(ids, BPF_CORE_READ(ids, level));

	return BPF_CORE_READ(id, nr);
}

/* Whether both see the same process ids, and the kernel's own user ids. */
static __always_inline bool see_same_ids(struct task_struct *first, struct task_struct *second)
{
	return BPF_CORE_READ(first, thread_pid, level) ==
		       BPF_CORE_READ(second, thread_pid, level) &&
	       !BPF_CORE_READ(first, cred, user_ns, level) &&
	       !BPF_CORE_READ(second, cred, user_ns, level);
}

/* Such a thread leaves with the status 0, but its process goes on. */
static __always_inline bool ends_for_an_exec(struct task_struct *task)
{
	struct signal_struct *group = BPF_CORE_READ(task, signal);

	if (bpf_core_field_exists(group->group_exec_task))
		return BPF_CORE_READ(group, group_exec_task);
	/* A core dump sets this one too. */
	return BPF_CORE_READ((struct signal_struct___before_5_17 *)group, group_exit_task) &&
	       !BPF_CORE_READ(task, exit_code);
}

static __always_inline uint32_t call_number(const void *registers)
{
	if (on_x86())
		return (uint32_t)MEMBER((const struct pt_regs___x86 *)registers, orig_ax);
	return (uint32_t)MEMBER((const struct pt_regs___arm64 *)registers, syscallno);
}

/* Where the running thread left user space; 0 before Linux 5.15. */
static __always_inline uint64_t user_instruction(void)
{
	if (!bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_task_pt_regs))
		return 0;
	const void *registers = (void *)bpf_task_pt_regs(bpf_get_current_task_btf());

	if (on_x86())
		return BPF_CORE_READ((const struct pt_regs___x86 *)registers, ip);
	return BPF_CORE_READ((const struct pt_regs___arm64 *)registers, pc);
}

/* On arm64 the top byte of a pointer is a tag, which the kernel's helpers do not take. */
static __always_inline const void *user_pointer(uint64_t address)
{
	return (const void *)(on_x86() ? address : address << 8 >> 8);
}

static __always_inline void take_x86_registers(uint64_t *slots, const struct pt_regs___x86 *saved,
					       bool compat)
{
	slots[2] = saved->dx;
	slots[SLOT_STACK] = saved->sp;
	slots[SLOT_INSTRUCTION] = saved->ip;
	slots[0] = saved->di;
	slots[1] = saved->si;
	slots[3] = saved->r10;
	slots[4] = saved->r8;
	slots[5] = saved->r9;
	if (!compat)
		return;
	slots[3] = slots[1];
	slots[4] = slots[0];
	slots[0] = saved->bx;
	slots[1] = saved->cx;
	slots[5] = saved->bp;
}

static __always_inline void take_arm64_registers(uint64_t *slots,
						 const struct pt_regs___arm64 *saved, bool compat)
{
	/* At exit the first register holds the result. */
	slots[0] = saved->orig_x0;
	slots[1] = saved->regs[1];
	slots[2] = saved->regs[2];
	slots[3] = saved->regs[3];
	slots[4] = saved->regs[4];
	slots[5] = saved->regs[5];
	slots[SLOT_INSTRUCTION] = saved->pc;
	slots[SLOT_STACK] = saved->sp;
	barrier();
	if (compat)
		slots[SLOT_STACK] = (uint32_t)saved->regs[ARM_STACK_REGISTER];
}

/* Where a helper is needed, one copy of all the registers costs less than a read of each. */
static __always_inline void take_registers(uint64_t *slots, void *room, const void *registers,
					   bool compat)
{
	if (!reads_in_place) {
		bpf_probe_read_kernel(room, on_x86() ? X86_REGISTERS_SIZE : ARM64_REGISTERS_SIZE,
				      registers);
		registers = room;
	}
	if (on_x86())
		take_x86_registers(slots, registers, compat);
	else
		take_arm64_registers(slots, registers, compat);
	for (int i = 0; compat && i < 6; i++)
		slots[i] = (uint32_t)slots[i];
}

/* How the BPF program finds a thread's user registers and copies its stacks. */
#pragma once

#include "files.bpf.h"

/* A stack whose end is not known gets less, as what lies above it may be anything. */
#define STACK_SIZE_GUESS (CAPTURE_STACK_MAX / 4)
#define STACK_DEPTH_MAX (UINT64_C(1) << 28)

const volatile bool copies_outputs;
const volatile bool copies_stacks;
#define copies_stacks unless_lean(copies_stacks)
const volatile bool takes_samples;
#define takes_samples unless_lean(takes_samples)
const volatile bool watches;
#define watches unless_lean(watches)

/* Older kernels verify a function even if nothing can call it, so each begins with this test. */
#define COPIES_ANY_STACK (copies_stacks || takes_samples)
#define COPIES_PAGES (COPIES_ANY_STACK || copies_outputs)

/* The largest frame of a signal: the registers of AMX take 11 KiB. */
#define SIGNAL_FRAME_MAX 12288
#define SIGNAL_FRAME_ALIGNMENT 16
#define SIGNAL_FRAME_STEPS 32
/* In a ucontext: uc_stack, and the stack pointer among the registers. */
#define CONTEXT_STACK 16
#define CONTEXT_POINTER (on_x86() ? 160 : 432)

struct task_struct___alternate {
	uint64_t sas_ss_sp, sas_ss_size;
} RELOCATED;

struct task_struct___x86 {
	struct {
		uint64_t fsbase;
	} thread;
} RELOCATED;

struct task_struct___arm64 {
	struct {
		struct {
			uint64_t tp_value;
		} uw;
	} thread;
} RELOCATED;

struct hlist_node {
	struct hlist_node *next;
} RELOCATED;

struct hlist_head {
	struct hlist_node *first;
} RELOCATED;

struct task_struct___linked {
	struct hlist_node pid_links[1];
} RELOCATED;

struct pid___linked {
	struct hlist_head tasks[1];
} RELOCATED;

struct proc_inode {
	struct pid___linked *pid;
	struct inode vfs_inode;
} RELOCATED;

/* Where in each kernel stack the user's registers lie. The first syscall on the machine tells. */
uint64_t registers_offset;

static __always_inline void *user_registers(struct task_struct *task)
{
	return (char *)BPF_CORE_READ(task, stack) + registers_offset;
}

static __always_inline uint64_t user_sp(struct task_struct *task)
{
	const void *registers = user_registers(task);

	return on_x86() ? BPF_CORE_READ((struct pt_regs___x86 *)registers, sp)
			: BPF_CORE_READ((struct pt_regs___arm64 *)registers, sp);
}

static __always_inline void learn_registers_offset(struct task_struct *task, const void *registers)
{
	uint64_t address;

	/* The copy makes a plain number of the pointer, which the verifier wants for this sum. */
	if (!registers_offset && !bpf_probe_read_kernel(&address, sizeof(address), &registers))
		registers_offset = address - (uint64_t)BPF_CORE_READ(task, stack);
}

static __always_inline uint64_t thread_pointer(struct task_struct *task)
{
	return on_x86() ? BPF_CORE_READ((struct task_struct___x86 *)task, thread.fsbase)
			: BPF_CORE_READ((struct task_struct___arm64 *)task, thread.uw.tp_value);
}

/* 0 if it cannot be read. */
static __always_inline uint64_t user_word(uint64_t address)
{
	uint64_t word;

	bpf_probe_read_user(&word, sizeof(word), user_pointer(address));
	return word;
}

static __always_inline uint32_t registers_size(void)
{
	return on_x86() ? X86_REGISTERS_SIZE : CAPTURE_REGISTERS_MAX * sizeof(uint64_t);
}

/* The thread whose folder in /proc this descriptor of ours stands for. */
static __always_inline struct task_struct *task_of_folder(int32_t fd)
{
	const struct path *path = path_of(fd);
	char *inode = (char *)BPF_CORE_READ(path, dentry, d_inode);
	struct proc_inode *folder =
		(void *)(inode - bpf_core_field_offset(struct proc_inode, vfs_inode));
	struct pid___linked *pid = BPF_CORE_READ(folder, pid);
	char *link = (char *)BPF_CORE_READ(pid, tasks[0].first);

	return link ? (void *)(link - bpf_core_field_offset(struct task_struct___linked, pid_links))
		    : 0;
}

/* The first thread's stack ends at its arguments, and another's where libc keeps its own data. */
static __always_inline uint64_t distance_to_stack_end(struct task_struct *task, uint64_t sp)
{
	uint64_t first = BPF_CORE_READ(task, mm, start_stack) - sp;
	uint64_t other = thread_pointer(task) - sp;

	return first < other ? first : other;
}

static __always_inline uint64_t stack_depth(struct task_struct *task, uint64_t sp)
{
	uint64_t depth = distance_to_stack_end(task, sp);

	return depth > STACK_DEPTH_MAX ? STACK_SIZE_GUESS : depth;
}

/* Copies as far as the end of the page. One that a large buffer has left untouched is passed over.
 */
__noinline int add_stack_page(uint32_t owner)
{
	struct step_machine *machine = COPIES_PAGES ? machine_of(owner) : 0;
	struct capture_piece *piece = machine && machine->copy_left ? begin_piece(machine) : 0;

	if (!piece)
		return false;
	uint64_t address = machine->copy_address;
	uint64_t rest = PAGE_MIN - address % PAGE_MIN;
	uint64_t last = (machine->copy_left < rest ? machine->copy_left : rest) - 1;

	barrier_var(last);
	last %= PAGE_MIN;
	machine->copy_address += last + 1;
	machine->copy_left -= last + 1;
	if (!bpf_probe_read_user(piece + 1, last + 1, user_pointer(address)))
		end_piece(machine, owner, piece,
			  (struct capture_piece){address, last + 1, machine->copy_piece});
	return true;
}

__noinline int add_pages(uint32_t owner, uint64_t from, uint64_t size, uint32_t kind)
{
	struct step_machine *machine = COPIES_PAGES ? machine_of(owner) : 0;

	if (!machine)
		return 0;
	machine->copy_piece = (uint8_t)kind;
	machine->copy_address = from;
	machine->copy_left = size < CAPTURE_STACK_MAX ? size : CAPTURE_STACK_MAX;
#pragma nounroll
	for (int i = 0; i <= CAPTURE_STACK_MAX / PAGE_MIN && add_stack_page(owner); i++)
		continue;
	return 0;
}

static __always_inline void add_stack_bytes(uint32_t owner, uint64_t from, uint64_t size)
{
	add_pages(owner, from, size, CAPTURED_STACK_BYTES);
}

/* Looks below top for the context of a signal, and copies the stack that it interrupted. */
__noinline int add_interrupted_stack(uint32_t owner, uint64_t base, uint64_t top)
{
	if (!COPIES_ANY_STACK)
		return false;
#pragma nounroll
	for (int i = 0; i < SIGNAL_FRAME_STEPS; i++, top -= SIGNAL_FRAME_ALIGNMENT) {
		if (user_word(top + CONTEXT_STACK) != base)
			continue;
		uint64_t sp = user_word(top + CONTEXT_POINTER);

		add_stack_bytes(owner, sp, stack_depth((void *)bpf_get_current_task(), sp));
		return true;
	}
	return false;
}

/* False unless sp lies in the alternate stack. The first signal's frame lies at the top of that. */
static __always_inline bool add_alternate_stack(uint32_t owner, struct task_struct *task,
						uint64_t sp)
{
	uint64_t base = BPF_CORE_READ((struct task_struct___alternate *)task, sas_ss_sp);
	uint64_t size = BPF_CORE_READ((struct task_struct___alternate *)task, sas_ss_size);
	uint64_t top = (base + size - CONTEXT_POINTER) & -SIGNAL_FRAME_ALIGNMENT;

	if (sp - base >= size)
		return false;
	add_stack_bytes(owner, sp, base + size - sp);
#pragma nounroll
	for (int depth = 0;
	     depth < SIGNAL_FRAME_MAX && !add_interrupted_stack(owner, base, top - depth);
	     depth += SIGNAL_FRAME_STEPS * SIGNAL_FRAME_ALIGNMENT)
		continue;
	return true;
}

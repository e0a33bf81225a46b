/* Reads a request of io_uring out of the kernel's structs, and captures what it points at. */
#pragma once

#include "machine.bpf.h"
#include "threads.bpf.h"
#include "wire/uring.h"

/* The kernel's PF_IO_WORKER, IOSQE_IO_DRAIN and IORING_SETUP_SQE128. */
#define TASK_WORKS_FOR_RING 0x10
#define ENTRY_DRAINS 0x2
#define RING_HAS_WIDE_ENTRIES (1U << 10)
/* The low bits of a pointer to a file or to a lock's owner are flags. */
#define POINTER_FLAGS UINT64_C(7)
#define REMEMBERED_REQUESTS 4096

/* These have the members of all versions. */
struct io_uring_task {
	struct task_struct *task;
} RELOCATED;

struct io_rsrc_node {
	uint64_t file_ptr;
} RELOCATED;

struct io_ring_ctx {
	uint32_t flags;
	struct {
		struct {
			int64_t counter;
		} owner;
	} uring_lock;
	uint32_t *sq_array;
	struct uring_entry *sq_sqes;
	uint32_t cached_sq_head;
	uint32_t sq_entries;
	uint32_t nr_user_files;
	struct {
		uint64_t *files;
		struct {
			uint32_t nr;
			struct io_rsrc_node **nodes;
		} data;
	} file_table;
	struct {
		struct {
			void *head;
		} link;
	} submit_state;
	struct {
	} io_buffers_cache;
} RELOCATED;

struct io_kiocb {
	struct file *file;
	struct {
	} cmd;
	uint8_t opcode;
	uint64_t user_data;
	struct {
		uint64_t user_data;
	} cqe;
	struct io_ring_ctx *ctx;
	struct task_struct *task;
	struct io_uring_task *tctx;
} RELOCATED;

#define REQUEST_HAS(member) bpf_core_field_exists(((struct io_kiocb *)0)->member)
#define RING_HAS(member) bpf_core_field_exists(((struct io_ring_ctx *)0)->member)

/* A tracepoint's arguments have no names, so members of the same age tell their order. */
#define KNOWS_URING \
	(RING_HAS(file_table) && RING_HAS(submit_state.link.head)) /* 5.15, 5.10.162 \
								    */
#define COMPLETION_NAMES_REQUEST (REQUEST_HAS(cqe) || RING_HAS(io_buffers_cache)) /* 5.18 */
#define REQUEST_COMES_FIRST REQUEST_HAS(cmd)					  /* 6.0 */
#define COMPLETION_IS_A_STRUCT REQUEST_HAS(tctx)				  /* 6.13 */

/*
 * What a completion needs in order to copy the outputs. A piece is true whichever operation's steps
 * took it, so an entry that is forgotten or mistaken costs only pieces.
 */
struct remembered_request {
	struct uring_entry entry;
	uint32_t process;
	uint8_t compat;
	bool reads_late;
	bool waits;
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, REMEMBERED_REQUESTS);
	__type(key, uint64_t);
	__type(value, struct remembered_request);
} uring_requests SEC(".maps");

static __always_inline uint64_t key_of_data(uint64_t ring, uint64_t user_data)
{
	return ring ^ (user_data + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

static __always_inline const struct operation_steps *operation_of(uint64_t opcode)
{
	barrier_var(opcode);
	return &table.operations[opcode % STEP_OPCODES];
}

/* The kernel's own threads for a ring count as the process's first thread. 0 if not traced. */
static __always_inline uint32_t traced_owner(struct task_struct *task)
{
	uint32_t tid = BPF_CORE_READ(task, pid);

	if (BPF_CORE_READ(task, flags) & TASK_WORKS_FOR_RING)
		tid = BPF_CORE_READ(task, group_leader, pid);
	return tid && traced(tid) ? tid : 0;
}

static __always_inline struct task_struct *submitter_of(struct io_kiocb *request)
{
	if (REQUEST_HAS(tctx))
		return BPF_CORE_READ(request, tctx, task);
	return BPF_CORE_READ(request, task);
}

static __always_inline uint64_t registered_file(struct io_ring_ctx *ring, uint32_t slot)
{
	uint64_t word = 0;

	if (RING_HAS(file_table.files)) {
		if (slot < BPF_CORE_READ(ring, nr_user_files))
			bpf_probe_read_kernel(&word, sizeof(word),
					      BPF_CORE_READ(ring, file_table.files) + slot);
	} else if (slot < BPF_CORE_READ(ring, file_table.data.nr)) {
		struct io_rsrc_node *node = 0;

		bpf_probe_read_kernel(&node, sizeof(word),
				      BPF_CORE_READ(ring, file_table.data.nodes) + slot);
		word = BPF_CORE_READ(node, file_ptr);
	}
	return word & ~POINTER_FLAGS;
}

/* Copies the entry that the ring took this many before its next one, if it has this user_data. */
static __always_inline bool copy_entry(struct captured_request *out, uint32_t back)
{
	struct io_ring_ctx *ring = (void *)out->ring;
	uint32_t *order = BPF_CORE_READ(ring, sq_array);
	uint32_t index = (out->position - back) & (BPF_CORE_READ(ring, sq_entries) - 1);

	if (order)
		bpf_probe_read_kernel(&index, sizeof(index), order + index);
	index <<= BPF_CORE_READ(ring, flags) & RING_HAS_WIDE_ENTRIES ? 1 : 0;
	return !bpf_probe_read_kernel(&out->entry, sizeof(out->entry),
				      BPF_CORE_READ(ring, sq_sqes) + index) &&
	       out->entry.user_data == out->user_data;
}

static __always_inline struct captured_request *request_in(struct step_machine *machine)
{
	return (void *)(machine->pieces + sizeof(struct capture_piece));
}

static __always_inline void add_request(struct step_machine *machine, uint32_t facts)
{
	struct capture_piece *piece = (struct capture_piece *)machine->pieces;
	uint32_t size = sizeof(struct captured_request) -
			(facts & REQUEST_HAS_ENTRY ? 0 : sizeof(struct uring_entry));

	request_in(machine)->facts = facts;
	*piece = (struct capture_piece){0, size, CAPTURED_REQUEST};
	machine->used = sizeof(*piece) + size;
	machine->slots[SLOT_UNBOUNDED] = UINT64_MAX;
	machine->fixed_files[0].file = machine->fixed_files[1].file = 0;
}

/* One argument of machine->operation. With a ring, it also finds the registered file. */
__noinline int take_argument(uint32_t owner, uint64_t index, uint64_t ring)
{
	struct step_machine *machine = machine_of(owner);

	if (!machine || index >= URING_ARGUMENTS)
		return 0;
	struct uring_field field = operation_of(machine->operation.opcode)->fields[index];
	uint64_t value = uring_argument(&machine->operation, field);

	machine->slots[SLOT_ARGUMENT + index] = value;
	if (field.role && value & URING_FIXED_FILE && ring) {
		struct fixed_file *fixed = &machine->fixed_files[index ? 1 : 0];

		fixed->fd = (int32_t)value;
		fixed->file = (void *)registered_file((void *)ring, value % URING_FIXED_FILE);
	}
	return 0;
}

static __always_inline void take_arguments(uint32_t owner, uint64_t ring)
{
#pragma nounroll
	for (uint64_t i = 0; i < URING_ARGUMENTS; i++)
		take_argument(owner, i, ring);
}

static __always_inline void capture_inputs(struct step_machine *machine,
					   const struct captured_request *out, bool compat)
{
	const struct operation_steps *operation = operation_of(out->entry.opcode);
	const struct call_steps *call = &operation->calls[compat];
	struct remembered_request memo = {.entry = out->entry,
					  .process = bpf_get_current_pid_tgid() >> 32,
					  .compat = compat,
					  .waits = out->facts & REQUEST_WAITS};
	uint64_t keys[2] = {out->request, key_of_data(out->ring, out->user_data)};

	machine->operation = out->entry;
	/* An operation ahead of this one may yet fill the slot. */
	take_arguments(MACHINE_OF_SUBMISSIONS, memo.waits ? 0 : out->ring);
	run_steps(machine, MACHINE_OF_SUBMISSIONS, call->entry);
	memo.reads_late = machine->faulted || memo.waits;
	if (!memo.reads_late && !call->success && !call->failure)
		return;
	if (COMPLETION_NAMES_REQUEST)
		bpf_map_update_elem(&uring_requests, &keys[0], &memo, BPF_ANY);
	if (!COMPLETION_NAMES_REQUEST || operation->repeats)
		bpf_map_update_elem(&uring_requests, &keys[1], &memo, BPF_ANY);
}

static __always_inline void describe_submission(struct step_machine *machine)
{
	struct captured_request *out = request_in(machine);
	struct io_kiocb *request = (void *)out->request;
	struct io_ring_ctx *ring = BPF_CORE_READ(request, ctx);
	bool compat = in_compat_call(running_task());
	/* In a ring of mixed sizes, an entry may take two places. */
	uint32_t places = 1 + (operation_of((uint16_t)machine->record.number)->is_wide &&
			       !(BPF_CORE_READ(ring, flags) & RING_HAS_WIDE_ENTRIES));

	machine->record.flags = compat ? CAPTURED_COMPAT : 0;
	out->ring = (uint64_t)ring;
	out->position = BPF_CORE_READ(ring, cached_sq_head);
	out->user_data = REQUEST_HAS(cqe) ? BPF_CORE_READ(request, cqe.user_data)
					  : BPF_CORE_READ(request, user_data);
	if (!copy_entry(out, places)) {
		add_request(machine, 0);
		return;
	}
	bool waits = BPF_CORE_READ(ring, submit_state.link.head) || out->entry.flags & ENTRY_DRAINS;

	add_request(machine, REQUEST_HAS_ENTRY | (waits ? REQUEST_WAITS : 0));
	capture_inputs(machine, out, compat);
}

static __always_inline void capture_outputs(struct step_machine *machine,
					    const struct remembered_request *memo,
					    struct io_kiocb *request)
{
	const struct call_steps *call = &operation_of(memo->entry.opcode)->calls[memo->compat & 1];
	int64_t result = machine->record.value;
	uint32_t late = memo->reads_late ? call->late : 0;

	machine->operation = memo->entry;
	take_arguments(MACHINE_OF_COMPLETIONS, 0);
	machine->slots[SLOT_RESULT] = (uint64_t)result;
	/* The steps of the entry name the descriptors, and now the slot's file is known. */
	if (memo->waits && memo->entry.flags & ENTRY_HAS_FIXED_FILE && request) {
		machine->fixed_files[0] = (struct fixed_file){BPF_CORE_READ(request, file),
							      memo->entry.fd | URING_FIXED_FILE};
		run_steps(machine, MACHINE_OF_COMPLETIONS, call->entry);
	}
	run_steps(machine, MACHINE_OF_COMPLETIONS, result < 0 ? call->failure : call->success);
	run_steps(machine, MACHINE_OF_COMPLETIONS, late);
}

/* Before Linux 6.0, an entry that is refused has no tracepoint but that of its completion. */
static __always_inline bool may_be_refused(struct captured_request *out)
{
	struct io_ring_ctx *ring = (void *)out->ring;

	out->position = BPF_CORE_READ(ring, cached_sq_head);
	return (BPF_CORE_READ(ring, uring_lock.owner.counter) & ~POINTER_FLAGS) ==
		       bpf_get_current_task() &&
	       copy_entry(out, 1);
}

static __always_inline void describe_completion(struct step_machine *machine)
{
	struct captured_request *out = request_in(machine);
	bool refused = !REQUEST_COMES_FIRST && machine->record.value < 0 && may_be_refused(out);
	uint64_t key = out->request ?: key_of_data(out->ring, out->user_data);
	const struct remembered_request *memo = bpf_map_lookup_elem(&uring_requests, &key);

	add_request(machine, out->facts | (refused ? REQUEST_HAS_ENTRY : 0));
	/* Only a thread of the same process has its memory and its descriptors. */
	if (memo && memo->process == bpf_get_current_pid_tgid() >> 32 &&
	    memo->entry.user_data == out->user_data)
		capture_outputs(machine, memo, (void *)out->request);
	if (memo && out->request)
		bpf_map_delete_elem(&uring_requests, &key);
}

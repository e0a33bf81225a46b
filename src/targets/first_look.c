/* Asks /proc what the threads that have just been announced are in the middle of. */
#include "base/units.h"
#include "host/descriptor_seed.h"
#include "host/still_memory.h"
#include "output/needs.h"
#include "source/peek.h"
#include "targets/targets.h"

static void seed(const struct targets *targets, pid_t tid, int32_t kernel_tid,
		 struct socket_names *sockets)
{
	const struct notes *notes = targets->run.notes;

	notes_post(notes, NOTE_NEW_SEED, &(struct note_id){.tid = tid}, sizeof(struct note_id));
	descriptor_seed(notes, tid, kernel_tid, sockets);
}

void targets_seed_all(const struct targets *targets)
{
	struct socket_names sockets = {0};
	size_t cursor = 0;

	for (const struct live_thread *thread; (thread = map_next(&targets->live, &cursor));) {
		/* Threads share their leader's table. */
		if (thread->tid != thread->pid && map_get(&targets->live, (uint32_t)thread->pid))
			continue;
		seed(targets, thread->tid, thread->kernel_tid, &sockets);
	}
	socket_names_free(&sockets);
}

/* Only the instruction tells. The kernel points past it, as it does past a "syscall". */
static bool is_in_32_bit_call(pid_t tid)
{
	static const uint8_t int_0x80[] = {0xcd, 0x80};
	uint8_t code[sizeof(int_0x80)];
	uint64_t sp;
	uint64_t pc;

	return proc_blocked_place(tid, &sp, &pc) &&
	       still_memory_read_present(tid, pc - sizeof(code), code, sizeof(code)) ==
		       sizeof(code) &&
	       !memcmp(code, int_0x80, sizeof(code));
}

/* The inputs come at the same time, however long the reading takes, so that its line has them. */
static void post_blocked(const struct surroundings *run, const struct note_thread *thread,
			 const struct note_blocked *blocked)
{
	struct task task = {.tid = thread->tid};
	bool is_narrow = thread->abi == ABI_X86_64 && is_in_32_bit_call(thread->tid);
	enum abi abi = is_narrow ? ABI_I386 : thread->abi;
	struct call call = {
		.task = &task,
		.syscall = syscall_by_number(abi, blocked->nr),
		.abi = abi,
		.nr = blocked->nr,
		.found_blocked = true,
	};
	struct memory inputs = {0};

	memcpy(call.args, blocked->args, sizeof(call.args));
	if (run->capture->reads_late && config_shows_memory(run->config))
		inputs = peek_inputs(&call, &run->config->style);
	call.start = monotonic_ns();
	run->notes->post(run->notes->context, is_narrow ? NOTE_BLOCKED_32 : NOTE_BLOCKED,
			 call.start, blocked, sizeof(*blocked));
	peek_post_inputs(run->notes, &call, thread->kernel_tid, inputs, call.start);
	if (run->config->user_stacks)
		peek_stack(run->notes, &call, thread->kernel_tid, run->capture);
}

/* A thread that a debugger holds has no signal to show. */
static void post_stop(struct targets *targets, const struct note_thread *thread)
{
	struct note_id *last = &targets->last_stop;

	/* The kernel goes through all threads for the answer, which is the same for each. */
	if (last->tid != thread->pid || last->value < 0)
		*last = (struct note_id){thread->pid, proc_stop_signal(thread->tid)};
	struct note_id stop = {thread->tid, last->value};

	if (stop.value >= 0)
		notes_post(targets->run.notes, NOTE_STOPPED, &stop, sizeof(stop));
}

/* With sockets, its descriptors are read too. */
static void ask_what_it_does(struct targets *targets, const struct note_thread *thread,
			     struct socket_names *sockets)
{
	const struct surroundings *run = &targets->run;
	struct note_blocked blocked = {.kernel_tid = thread->kernel_tid};

	if (!proc_is_ours())
		return;
	if (sockets && config_streams_descriptors(run->config))
		seed(targets, thread->tid, thread->kernel_tid, sockets);
	if (thread->state == THREAD_LAUNCHED)
		return;
	/* /proc shows the last call of a stopped thread, though that has returned. */
	if (proc_is_stopped(thread->tid))
		post_stop(targets, thread);
	else if (proc_blocked_call(thread->tid, &blocked))
		post_blocked(run, thread, &blocked);
	else if (!proc_is_alive(thread->tid))
		targets->has_doubts = true;
}

void targets_finish_fresh(struct targets *targets, bool ask)
{
	struct socket_names sockets = {0};

	for (size_t i = 0; ask && i < targets->fresh_count; i++) {
		const struct note_thread *thread = &targets->fresh[i];

		ask_what_it_does(targets, thread,
				 !i || thread->pid != thread[-1].pid ? &sockets : NULL);
	}
	socket_names_free(&sockets);
	targets->last_stop.tid = 0;
	targets->fresh_count = 0;
	map_free(&targets->fresh_ids, NULL);
	targets->changed_until = monotonic_ns();
}

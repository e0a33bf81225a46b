/* Asks /proc what the threads that have just been announced are in the middle of. */
#include "base/units.h"
#include "session/session.h"
#include "source/peek.h"

/* The inputs follow at once: with thousands of threads, the tracker would ask for them too late. */
static void post_blocked(struct session *session, const struct note_thread *thread,
			 const struct note_blocked *blocked)
{
	struct task task = {.tid = thread->tid};
	struct call call = {
		.task = &task,
		.start = monotonic_ns(),
		.syscall = syscall_by_number(thread->abi, blocked->nr),
		.abi = thread->abi,
		.nr = blocked->nr,
		.found_blocked = true,
	};

	memcpy(call.args, blocked->args, sizeof(call.args));
	session->notes->post(session->notes->context, NOTE_BLOCKED, call.start, blocked,
			     sizeof(*blocked));
	if (session->capture->reads_late && session_captures(session->config))
		peek_inputs(session->notes, &call, thread->kernel_tid, &session->config->style);
	if (session->config->user_stacks)
		peek_stack(session->notes, &call, thread->kernel_tid, session->capture);
}

/* A thread that a debugger holds has no signal to show. */
static void post_stop(struct session *session, const struct note_thread *thread)
{
	struct note_id *last = &session->targets.last_stop;

	/* The kernel goes through all threads for the answer, which is the same for each. */
	if (last->tid != thread->pid || last->value < 0)
		*last = (struct note_id){thread->pid, proc_stop_signal(thread->tid)};
	struct note_id stop = {thread->tid, last->value};

	if (stop.value >= 0)
		notes_post(session->notes, NOTE_STOPPED, &stop, sizeof(stop));
}

/* With sockets, its descriptors are read too. */
static void ask_what_it_does(struct session *session, const struct note_thread *thread,
			     struct socket_names *sockets)
{
	struct note_blocked blocked = {.kernel_tid = thread->kernel_tid};

	if (!proc_is_ours())
		return;
	if (sockets && session_streams_descriptors(session->config))
		targets_seed(&session->targets, thread->tid, thread->kernel_tid, sockets);
	if (thread->state == THREAD_LAUNCHED)
		return;
	/* /proc shows the last call of a stopped thread, though that has returned. */
	if (proc_is_stopped(thread->tid))
		post_stop(session, thread);
	else if (proc_blocked_call(thread->tid, &blocked))
		post_blocked(session, thread, &blocked);
	else if (!proc_is_alive(thread->tid))
		session->targets.has_doubts = true;
}

void targets_finish_fresh(struct targets *targets, bool ask)
{
	struct socket_names sockets = {0};

	for (size_t i = 0; ask && i < targets->fresh_count; i++) {
		const struct note_thread *thread = &targets->fresh[i];

		ask_what_it_does(targets->session, thread,
				 !i || thread->pid != thread[-1].pid ? &sockets : NULL);
	}
	socket_names_free(&sockets);
	targets->last_stop.tid = 0;
	targets->fresh_count = 0;
	map_free(&targets->fresh_ids, NULL);
	targets->changed_until = monotonic_ns();
}

/* What runs as a signal is sent, and as it is delivered. */
#pragma once

#include <asm-generic/siginfo.h>
#include <asm-generic/signal-defs.h>

#include "lives.bpf.h"

/* The number of SIGCHLD on both processors. Its header is not one that BPF can include. */
#define CHILD_SIGNAL 17

/* The kernel passes these in place of a siginfo that it makes up later. */
enum {
	SENT_AS_IF_BY_KILL,
	SENT_BY_KERNEL,
};

static __always_inline void read_origin(struct event_signal *event, uint64_t siginfo)
{
	event->origin.signal = event->head.number;
	event->origin.code = siginfo == SENT_BY_KERNEL ? SI_KERNEL : SI_USER;
	if (siginfo > SENT_BY_KERNEL &&
	    bpf_probe_read_kernel(&event->origin, sizeof(event->origin), (void *)siginfo))
		event->head.flags = CAPTURED_CODE_ONLY;
}

SEC("raw_tp/signal_deliver")
int systrail_signal(struct bpf_raw_tracepoint_args *context)
{
	struct event_signal event = {.head = {.kernel_tid = (int32_t)own_tid(),
					      .number = (int16_t)context->args[0],
					      .kind = EVENT_SIGNAL}};
	const struct thread_entry *thread = entry_of(own_tid());
	uint64_t siginfo = context->args[1];
	struct {
		uint64_t handler, flags;
	} action = {0};

	if (thread && is_captured(listing_of(thread)))
		event.head.kind = CAPTURED_DELIVERY;
	else if (!thread || !tells_of(thread))
		return 0;
	read_origin(&event, siginfo);
	if (siginfo <= SENT_BY_KERNEL)
		event.head.flags = CAPTURED_CODE_ONLY;
	else
		event.instruction = user_instruction();
	bpf_probe_read_kernel(&action, sizeof(action), (const void *)context->args[2]);
	event.head.value = (action.handler ? SIGNAL_HAS_HANDLER : 0) |
			   (action.flags & SA_ONSTACK ? SIGNAL_MAY_CHANGE_STACK : 0);
	send_record(&event.head, sizeof(event));
	return 0;
}

/* Unlike the tracefs event, this sees a signal whose sender is not traced. */
SEC("raw_tp/signal_generate")
int systrail_send(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *sender = (void *)bpf_get_current_task();
	struct task_struct *target = (void *)context->args[2];
	uint64_t siginfo = context->args[1];
	struct event_signal event = {.head = {.kernel_tid = BPF_CORE_READ(target, pid),
					      .value = (int32_t)context->args[4],
					      .number = (int16_t)context->args[0],
					      .kind = EVENT_SENDING}};
	const struct thread_entry *own = entry_of(own_tid());
	int32_t code;

	read_origin(&event, siginfo);
	code = event.origin.code;
	if (event.head.number == CHILD_SIGNAL && code == CLD_STOPPED && own && tells_of(own))
		send_record(&(struct capture_record){.kernel_tid = (int32_t)own_tid(),
						     .kind = EVENT_STOP},
			    sizeof(struct capture_record));
	if (!traced((uint32_t)event.head.kernel_tid))
		return 0;
	release_call();
	/* An ignored signal is never delivered. Only a thread's own finds it at a known place. */
	if (target == sender && code <= SI_USER && code != SI_TIMER)
		event.instruction = user_instruction();
	if (siginfo == SENT_AS_IF_BY_KILL) {
		event.origin.pid = own_process_id(sender);
		event.origin.uid = (int32_t)bpf_get_current_uid_gid();
	}
	/* The kernel translates the sender's ids only in the copy that it queues. */
	if (code <= SI_USER && code != SI_TIMER && !see_same_ids(sender, target))
		event.head.flags = CAPTURED_CODE_ONLY;
	send_record(&event.head, sizeof(event));
	return 0;
}

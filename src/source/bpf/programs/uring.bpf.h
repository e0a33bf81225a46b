/*
 * The programs at io_uring's tracepoints. tracefs has no arguments for an operation, and its pid
 * list hides those that a kernel thread submits or completes, so these records stand alone.
 * tracker/uring/uring_calls.c pairs them.
 */
#pragma once

#include "holding.bpf.h"
#include "hooks.bpf.h"
#include "uring_requests.bpf.h"

struct trace_event_raw_io_uring_submit_req {
	struct io_kiocb *req;
} RELOCATED;

struct trace_event_raw_io_uring_req_failed {
	struct io_kiocb *req;
} RELOCATED;

struct trace_event_raw_io_uring_complete {
	void *ctx;
	struct io_kiocb *req;
	uint64_t user_data;
	int32_t res;
	uint32_t cflags;
} RELOCATED;

struct trace_event_raw_io_uring_cqe_overflow {
	void *ctx;
	uint64_t user_data;
	int32_t res;
	uint32_t cflags;
} RELOCATED;

/* Of the record that is a program's context through perf. */
#define FIELD(event, record, name) \
	BPF_CORE_READ((struct trace_event_raw_io_uring_##event *)(record), name)

/*
 * The others end by jumping to this one. The kernel verifies the steps anew for each program that
 * runs them, and that takes most of the time to load one.
 */
SEC("raw_tp")
int systrail_uring(void *context)
{
	struct step_machine *machine = machine_of(MACHINE_OF_COMPLETIONS);
	uint32_t owner = MACHINE_OF_COMPLETIONS;

	(void)context;
	if (!KNOWS_URING || !machine)
		return PASS_ON;
	/* A completion can interrupt a submission, but not the other way round. */
	if (machine->busy && machine->runner == bpf_get_current_task()) {
		describe_completion(machine);
	} else {
		owner = MACHINE_OF_SUBMISSIONS;
		machine = machine_of(owner);
		if (!machine)
			return PASS_ON;
		describe_submission(machine);
	}
	/* The last record is sent even if it is empty, as it tells that the others are all there.
	 */
	send_pieces(owner);
	machine->busy = false;
	return PASS_ON;
}

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, uint32_t);
	__type(value, uint32_t);
} uring_describer SEC(".maps");

/* What a tracepoint's arguments say. */
struct told {
	uint64_t ring;
	struct io_kiocb *request;
	uint32_t facts;
	/* As in a completion entry. */
	uint64_t user_data;
	int32_t result;
	uint32_t flags;
};

static __always_inline void tell(void *context, enum capture_kind kind, const struct told *told)
{
	struct io_kiocb *request = told->request;
	bool submits = kind == CAPTURED_SUBMISSION;
	uint32_t tid = traced_owner(request && !submits ? submitter_of(request)
							: (void *)bpf_get_current_task());
	struct step_machine *machine =
		tid ? machine_of(submits ? MACHINE_OF_SUBMISSIONS : MACHINE_OF_COMPLETIONS) : 0;

	if (!machine)
		return;
	release_call();
	if (!machine->busy) {
		struct captured_request *out = request_in(machine);

		machine->busy = true;
		barrier();
		machine->runner = bpf_get_current_task();
		begin_record(machine, (struct capture_record){.kernel_tid = (int32_t)tid,
							      .value = told->result,
							      .number = -1,
							      .kind = kind});
		if (request)
			machine->record.number = BPF_CORE_READ(request, opcode);
		*out = (struct captured_request){.ring = told->ring,
						 .request = (uint64_t)request,
						 .user_data = told->user_data,
						 .losses = uring_losses,
						 .completion_flags = told->flags,
						 .facts = told->facts};
		bpf_tail_call(context, &uring_describer, 0);
		machine->busy = false;
	}
	count_uring_loss();
}

/* Attached to nothing: systrail runs it once. */
SEC("raw_tp")
int systrail_knows_uring(void *context)
{
	(void)context;
	return KNOWS_URING;
}

SEC("raw_tp/io_uring_submit_req")
int systrail_submit(void *context)
{
	struct told told = {.request = through_perf	     ? FIELD(submit_req, context, req)
				       : REQUEST_COMES_FIRST ? (void *)ARGUMENT(context, 0)
							     : (void *)ARGUMENT(context, 1)};

	if (KNOWS_URING)
		tell(context, CAPTURED_SUBMISSION, &told);
	return PASS_ON;
}

/* An entry that is refused comes here in place of the other tracepoint, and then completes. */
SEC("raw_tp/io_uring_req_failed")
int systrail_refuse(void *context)
{
	if (REQUEST_COMES_FIRST)
		tell(context, CAPTURED_SUBMISSION,
		     &(struct told){.request = through_perf ? FIELD(req_failed, context, req)
							    : (void *)ARGUMENT(context, 1)});
	return PASS_ON;
}

static __always_inline void take_completion_arguments(struct told *told, const void *context)
{
	told->ring = ARGUMENT(context, 0);
	if (COMPLETION_IS_A_STRUCT) {
		told->request = (void *)ARGUMENT(context, 1);
		bpf_probe_read_kernel(&told->user_data,
				      sizeof(*told) - __builtin_offsetof(struct told, user_data),
				      (void *)ARGUMENT(context, 2));
	} else if (COMPLETION_NAMES_REQUEST) {
		told->request = (void *)ARGUMENT(context, 1);
		told->user_data = ARGUMENT(context, 2);
		told->result = (int32_t)ARGUMENT(context, 3);
		told->flags = (uint32_t)ARGUMENT(context, 4);
	} else {
		told->facts = REQUEST_UNNAMED;
		told->user_data = ARGUMENT(context, 1);
		told->result = (int32_t)ARGUMENT(context, 2);
		told->flags = (uint32_t)ARGUMENT(context, 3);
	}
}

SEC("raw_tp/io_uring_complete")
int systrail_complete(void *context)
{
	struct told told = {0};

	if (!KNOWS_URING)
		return PASS_ON;
	if (through_perf)
		told = (struct told){.ring = (uint64_t)FIELD(complete, context, ctx),
				     .request = FIELD(complete, context, req),
				     .user_data = FIELD(complete, context, user_data),
				     .result = FIELD(complete, context, res),
				     .flags = FIELD(complete, context, cflags)};
	else
		take_completion_arguments(&told, context);
	tell(context, CAPTURED_COMPLETION, &told);
	return PASS_ON;
}

/* A completion that finds its queue full comes here in place of the other tracepoint. */
SEC("raw_tp/io_uring_cqe_overflow")
int systrail_overflow(void *context)
{
	struct told told = {.facts = REQUEST_UNNAMED};

	if (!REQUEST_COMES_FIRST)
		return PASS_ON;
	if (through_perf) {
		told.ring = (uint64_t)FIELD(cqe_overflow, context, ctx);
		told.user_data = FIELD(cqe_overflow, context, user_data);
		told.result = FIELD(cqe_overflow, context, res);
		told.flags = FIELD(cqe_overflow, context, cflags);
	} else {
		told.ring = ARGUMENT(context, 0);
		told.user_data = ARGUMENT(context, 1);
		told.result = (int32_t)ARGUMENT(context, 2);
		told.flags = (uint32_t)ARGUMENT(context, 3);
	}
	tell(context, CAPTURED_COMPLETION, &told);
	return PASS_ON;
}

/*
 * The context of a program of source/bpf/hooks.h. On a raw tracepoint it holds the tracepoint's
 * arguments; through perf, a record as tracefs would write it.
 */
#pragma once

#include "kernel.bpf.h"

/* Set before loading. It implies reads_in_place. */
const volatile bool through_perf;

/* Each such program returns this, or the tracepoint's other users in perf would miss the event. */
#define PASS_ON 1

/* Keeps the compiler from merging two reads of the context into one that the verifier refuses. */
#define ARGUMENT(context, index) \
	({ \
		uint64_t argument; \
		asm volatile("%0 = *(u64 *)(%1 + %2)" \
			     : "=r"(argument) \
			     : "r"(context), "i"((index)*8)); \
		argument; \
	})

/* At either tracepoint of a syscall, the pointer that MEMBER() needs to its saved registers. */
static __always_inline const void *saved_registers(struct task_struct *task, const void *context)
{
	return (const void *)(reads_in_place ? (uint64_t)bpf_task_pt_regs(task)
					     : ARGUMENT(context, 0));
}

/* It is the second argument, and also the field after a record's head. */
static __always_inline uint32_t entered_number(const void *context)
{
	return (uint32_t)ARGUMENT(context, 1);
}

static __always_inline uint32_t returning_number(struct task_struct *task, const void *context)
{
	return through_perf ? entered_number(context) : call_number(saved_registers(task, context));
}

static __always_inline int64_t returned_value(const void *context)
{
	return (int64_t)(through_perf ? ARGUMENT(context, 2) : ARGUMENT(context, 1));
}

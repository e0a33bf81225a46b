/* Scheduling and priorities. */
#include <errno.h>
#include <linux/ioprio.h>
#include <linux/sched.h>
#include <sys/resource.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

#define SCHED_OTHER SCHED_NORMAL
/* The header reserves this number. */
#define SCHED_ISO 4
#define CPU_SET_SIZE 128

/* <linux/sched/types.h> cannot be included beside the C library's headers. */
struct attributes {
	uint32_t size;
	uint32_t sched_policy;
	__u64 sched_flags;
	int32_t sched_nice;
	uint32_t sched_priority;
	__u64 sched_runtime;
	__u64 sched_deadline;
	__u64 sched_period;
	uint32_t sched_util_min;
	uint32_t sched_util_max;
};

static CONSTANTS(policies, "SCHED_", SCHED_OTHER, SCHED_FIFO, SCHED_RR, SCHED_BATCH, SCHED_ISO,
		 SCHED_IDLE, SCHED_DEADLINE, SCHED_EXT);
static CONSTANTS(attribute_flags, "SCHED_FLAG_", SCHED_FLAG_RESET_ON_FORK, SCHED_FLAG_RECLAIM,
		 SCHED_FLAG_DL_OVERRUN, SCHED_FLAG_KEEP_POLICY, SCHED_FLAG_KEEP_PARAMS,
		 SCHED_FLAG_UTIL_CLAMP_MIN, SCHED_FLAG_UTIL_CLAMP_MAX);
static CONSTANTS(priority_targets, "PRIO_", PRIO_PROCESS, PRIO_PGRP, PRIO_USER);
static CONSTANTS(io_targets, "IOPRIO_WHO_", IOPRIO_WHO_PROCESS, IOPRIO_WHO_PGRP, IOPRIO_WHO_USER);
static CONSTANTS(io_classes, "IOPRIO_CLASS_", IOPRIO_CLASS_NONE, IOPRIO_CLASS_RT, IOPRIO_CLASS_BE,
		 IOPRIO_CLASS_IDLE);

SHOW(show_policy)
{
	if ((value ^ SCHED_RESET_ON_FORK) <= SCHED_DEADLINE &&
	    view->style->constants == CONSTANTS_NAMED) {
		put(view, "SCHED_RESET_ON_FORK|");
		value &= ~(uint64_t)SCHED_RESET_ON_FORK;
	}
	print_choice(view, &policies, value);
}

static void print_io_priority(struct view *view, uint64_t value)
{
	put(view, "IOPRIO_PRIO_VALUE(");
	print_choice(view, &io_classes, value >> IOPRIO_CLASS_SHIFT);
	print_uint(view, ", ", value & IOPRIO_PRIO_MASK);
	put(view, ")");
}

/* As a member, which has no item, its number is in hex. */
SHOW(show_io_priority)
{
	size_t start = view->out->len;

	print_io_priority(view, value);
	constant_restyle(view->out, start, view->style->constants, (int32_t)value,
			 item ? constant_put_decimal : text_hex);
}

SHOW(show_io_priority_result)
{
	text_uint(view->out, value);
	if (view->style->constants == CONSTANTS_RAW)
		return;
	put(view, " (");
	print_io_priority(view, value);
	put(view, ")");
}

SHOW(show_cpus)
{
	uint64_t size = item->flow == FLOW_OUT ? (uint64_t)view->call->ret
					       : (uint32_t)view_length(view, item);
	size_t known = size < CPU_SET_SIZE ? size : CPU_SET_SIZE;
	uint8_t set[CPU_SET_SIZE];
	const char *separator = "";

	if ((known || !value || !view_decodes(view)) && !view_read(view, value, set, known))
		return;
	put(view, "[");
	for (unsigned cpu = 0; cpu < known * 8; cpu++) {
		if (set[cpu / 8] >> cpu % 8 & 1) {
			print_uint(view, separator, cpu);
			separator = " ";
		}
	}
	put(view, known < size ? " ...]" : "]");
}

PLAN(plan_cpus)
{
	plan_elements(plan,
		      operand_int(plan, item->flow == FLOW_OUT ? LENGTH_RESULT : item->length), 1,
		      CPU_SET_SIZE);
}

static TEXT_TYPE(as_policy, show_policy);
TEXT_TYPE(as_io_priority, show_io_priority);
static TEXT_TYPE(as_io_priority_result, show_io_priority_result);
POINTER_TYPE(as_cpus, show_cpus, plan_cpus);

static bool keeps(const void *bytes, uint64_t flag)
{
	return ((const struct attributes *)bytes)->sched_flags & flag;
}

/* The kernel refuses a negative policy even when told to keep the old one. */
static bool has_policy(const void *bytes)
{
	return !keeps(bytes, SCHED_FLAG_KEEP_ALL) ||
	       (int32_t)((const struct attributes *)bytes)->sched_policy < 0;
}

static bool has_parameters(const void *bytes)
{
	return !keeps(bytes, SCHED_FLAG_KEEP_PARAMS);
}

#define RECORD struct attributes
#define PARAMETER .shown = has_parameters
static const struct object attributes = {
	MEMBERS(UNSIGNED(size), ONE_OF(sched_policy, policies, .shown = has_policy),
		ANY_OF(sched_flags, attribute_flags), SIGNED(sched_nice, PARAMETER),
		UNSIGNED(sched_priority, PARAMETER), UNSIGNED(sched_runtime, PARAMETER),
		UNSIGNED(sched_deadline, PARAMETER), UNSIGNED(sched_period, PARAMETER),
		UNSIGNED(sched_util_min), UNSIGNED(sched_util_max)),
	.least = offsetof(RECORD, sched_util_min)};
#undef RECORD

/* The struct's first member says which version of it this is; 0 stands for the first. */
SHOW(show_attributes)
{
	struct attributes own = {0};

	if (!view_read(view, value, &own.size, sizeof(own.size)))
		return;
	size_t size = own.size ? own.size : attributes.least;
	size_t shown = size >= sizeof(own) ? sizeof(own) : attributes.least;

	if (size < attributes.least)
		shown = sizeof(own.size);
	if (!view_read(view, value, &own, shown))
		return;
	put(view, "{");
	print_members(view, &attributes, &own, shown);
	put(view, size > sizeof(own) ? ", ...}" : "}");
}

PLAN(plan_attributes)
{
	plan_object(plan, &attributes);
}

/* A kernel that refuses a size answers with its own. */
SHOW(show_known_size)
{
	uint32_t size;

	if (view->call->error == E2BIG &&
	    view_peek(view, MEMORY_AFTER, value, &size, sizeof(size))) {
		print_uint(view, " => {size=", size);
		put(view, "}");
	}
}

PLAN(plan_known_size)
{
	plan->base.when = FETCH_OUT_ERROR;
	plan_bytes(plan, sizeof(uint32_t));
}

static POINTER_TYPE(as_attributes, show_attributes, plan_attributes);
static POINTER_TYPE(as_known_size, show_known_size, plan_known_size);

/* The first argument says what this is: the item's length for a process, and the next for a group.
 */
SHOW(show_who)
{
	uint32_t kind = (uint32_t)view->args[0] - item->length;

	if (kind > 1)
		text_int(view->out, (int32_t)value);
	else
		(kind ? print_group : print_pid)(view, (int32_t)value);
}

static const struct type as_who = {.print = show_who, .kind = VALUE_NUMBER};

#define WHO(process) ARG(who, as_who, .size = 4, .length = (process))

static const struct row rows[] = {
	CALL(sched_yield, 0, RET_INT),
	CALL(sched_setscheduler, 0, RET_INT, PID(pid), ARG(policy, as_policy, .size = 4),
	     IN(param, an_int)),
	CALL(sched_getscheduler, 0, RET(as_noted_choice, .constants = &policies), PID(pid)),
	CALL(sched_setparam, 0, RET_INT, PID(pid), IN(param, an_int)),
	CALL(sched_getparam, 0, RET_INT, PID(pid), OUT(param, an_int)),
	CALL(sched_setattr, 0, RET_INT, PID(pid), ARG(attr, as_attributes, .flow = FLOW_REWRITTEN),
	     ARG(attr, as_known_size, FROM(1), .flow = FLOW_BOTH, .joined = true),
	     UINT(flags, FROM(2))),
	CALL(sched_getattr, 0, RET_INT, PID(pid), ARG(attr, as_attributes, .flow = FLOW_OUT),
	     UINT(size), UINT(flags)),
	CALL(sched_get_priority_max, 0, RET_INT, CHOICE(policy, policies)),
	CALL(sched_get_priority_min, 0, RET_INT, CHOICE(policy, policies)),
	CALL(sched_rr_get_interval, 0, RET_INT, PID(pid), OUT(tp, a_timespec)),
	CALL(sched_setaffinity, 0, RET_INT, PID(pid), UINT(cpusetsize),
	     ARG(mask, as_cpus, .length = 1)),
	CALL(sched_getaffinity, 0, RET_INT, PID(pid), UINT(cpusetsize),
	     ARG(mask, as_cpus, .flow = FLOW_OUT)),
	CALL(getcpu, 0, RET_INT, OUT(cpu, a_uint), OUT(node, a_uint), PTR(tcache)),
	CALL(nice, 0, RET_INT, INT(inc)),
	CALL(getpriority, 0, RET_INT, CHOICE(which, priority_targets), WHO(PRIO_PROCESS)),
	CALL(setpriority, 0, RET_INT, CHOICE(which, priority_targets), WHO(PRIO_PROCESS),
	     INT(prio)),
	CALL(ioprio_get, 0, RET(as_io_priority_result), CHOICE(which, io_targets),
	     WHO(IOPRIO_WHO_PROCESS)),
	CALL(ioprio_set, 0, RET_INT, CHOICE(which, io_targets), WHO(IOPRIO_WHO_PROCESS),
	     ARG(ioprio, as_io_priority, .size = 4)),
	LIKE_BUT(sched_rr_get_interval_time64, sched_rr_get_interval, WIDE_TIME),
};

FAMILY(sched_family, rows);

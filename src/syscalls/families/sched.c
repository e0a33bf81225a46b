/* Scheduling, priorities and resource limits. */
#include <linux/ioprio.h>
#include <linux/sched.h>
#include <sys/resource.h>

#include "syscalls/families.h"

#define SCHED_OTHER SCHED_NORMAL
#define CPU_SET_SIZE 128

/* <linux/sched/types.h> cannot be included beside the C library's headers. */
struct attributes {
	uint32_t size;
	uint32_t sched_policy;
	uint64_t sched_flags;
	int32_t sched_nice;
	uint32_t sched_priority;
	uint64_t sched_runtime;
	uint64_t sched_deadline;
	uint64_t sched_period;
	uint32_t sched_util_min;
	uint32_t sched_util_max;
};

static CONSTANTS(policies, "SCHED_", SCHED_OTHER, SCHED_FIFO, SCHED_RR, SCHED_BATCH, SCHED_IDLE,
		 SCHED_DEADLINE);
static CONSTANTS(attribute_flags, "SCHED_FLAG_", SCHED_FLAG_RESET_ON_FORK, SCHED_FLAG_RECLAIM,
		 SCHED_FLAG_DL_OVERRUN, SCHED_FLAG_KEEP_POLICY, SCHED_FLAG_KEEP_PARAMS,
		 SCHED_FLAG_UTIL_CLAMP_MIN, SCHED_FLAG_UTIL_CLAMP_MAX);
static CONSTANTS(priority_targets, "PRIO_", PRIO_PROCESS, PRIO_PGRP, PRIO_USER);
static CONSTANTS(io_targets, "IOPRIO_WHO_", IOPRIO_WHO_PROCESS, IOPRIO_WHO_PGRP, IOPRIO_WHO_USER);
static CONSTANTS(io_classes, "IOPRIO_CLASS_", IOPRIO_CLASS_NONE, IOPRIO_CLASS_RT, IOPRIO_CLASS_BE,
		 IOPRIO_CLASS_IDLE);
static CONSTANTS(resources, "RLIMIT_", RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK,
		 RLIMIT_CORE, RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE, RLIMIT_MEMLOCK, RLIMIT_AS,
		 RLIMIT_LOCKS, RLIMIT_SIGPENDING, RLIMIT_MSGQUEUE, RLIMIT_NICE, RLIMIT_RTPRIO,
		 RLIMIT_RTTIME);
static CONSTANTS(usage_targets, "RUSAGE_", RUSAGE_SELF, RUSAGE_CHILDREN, RUSAGE_THREAD);

SHOW(show_limit)
{
	size_t start = view->out->len;

	if (value == RLIM64_INFINITY) {
		put(view, "RLIM64_INFINITY");
	} else if (value > 1024 && value % 1024 == 0) {
		text_uint(view->out, value / 1024);
		put(view, "*1024");
	} else {
		text_uint(view->out, value);
		return;
	}
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_uint);
}

SHOW(show_policy)
{
	if (value & SCHED_RESET_ON_FORK && view->style->constants == CONSTANTS_NAMED) {
		put(view, "SCHED_RESET_ON_FORK|");
		value &= ~(uint64_t)SCHED_RESET_ON_FORK;
	}
	print_choice(view, &policies, value);
}

static void print_io_priority(struct view *view, uint64_t value)
{
	put(view, "IOPRIO_PRIO_VALUE(");
	constant_print(view->out, CONSTANTS_NAMED, &io_classes, value >> IOPRIO_CLASS_SHIFT);
	print_uint(view, ", ", value & IOPRIO_PRIO_MASK);
	put(view, ")");
}

SHOW(show_io_priority)
{
	size_t start = view->out->len;

	print_io_priority(view, value);
	constant_restyle(view->out, start, view->style->constants, (int32_t)value,
			 constant_put_decimal);
}

SHOW(show_io_priority_result)
{
	text_uint(view->out, value);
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

	if ((known || !value) && !view_read(view, value, set, known))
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

static TEXT_TYPE(as_limit, show_limit);
static TEXT_TYPE(as_policy, show_policy);
static TEXT_TYPE(as_io_priority, show_io_priority);
static TEXT_TYPE(as_io_priority_result, show_io_priority_result);
POINTER_TYPE(as_cpus, show_cpus, plan_cpus);

#define RECORD struct rlimit
static STRUCT(a_limit, MEMBER(rlim_cur, as_limit), MEMBER(rlim_max, as_limit));
#undef RECORD
#define RECORD struct rusage
STRUCT(a_rusage, NESTED(ru_utime, a_timeval), NESTED(ru_stime, a_timeval),
       UNSIGNED(ru_maxrss, DETAIL), UNSIGNED(ru_ixrss, DETAIL), UNSIGNED(ru_idrss, DETAIL),
       UNSIGNED(ru_isrss, DETAIL), UNSIGNED(ru_minflt, DETAIL), UNSIGNED(ru_majflt, DETAIL),
       UNSIGNED(ru_nswap, DETAIL), UNSIGNED(ru_inblock, DETAIL), UNSIGNED(ru_oublock, DETAIL),
       UNSIGNED(ru_msgsnd, DETAIL), UNSIGNED(ru_msgrcv, DETAIL), UNSIGNED(ru_nsignals, DETAIL),
       UNSIGNED(ru_nvcsw, DETAIL), UNSIGNED(ru_nivcsw, DETAIL));
#undef RECORD
#define RECORD struct attributes
#define FIRST_ATTRIBUTES \
	UNSIGNED(size), ONE_OF(sched_policy, policies), ANY_OF(sched_flags, attribute_flags), \
		SIGNED(sched_nice), UNSIGNED(sched_priority), UNSIGNED(sched_runtime), \
		UNSIGNED(sched_deadline), UNSIGNED(sched_period)
static const struct object first_attributes = {.size = offsetof(RECORD, sched_util_min),
					       .members = ITEMS(FIRST_ATTRIBUTES)};
static STRUCT(all_attributes, FIRST_ATTRIBUTES, UNSIGNED(sched_util_min), UNSIGNED(sched_util_max));
#undef RECORD

/* The struct's first member says which version of it this is. */
SHOW(show_attributes)
{
	uint32_t size = 0;

	view_peek(view, view->time, value, &size, sizeof(size));
	print_pointer(view, size < all_attributes.size ? &first_attributes : &all_attributes,
		      value);
}

PLAN(plan_attributes)
{
	plan_bytes(plan, all_attributes.size);
}

static POINTER_TYPE(as_attributes, show_attributes, plan_attributes);

static const struct row rows[] = {
	CALL(sched_yield, 0, RET_INT),
	CALL(sched_setscheduler, 0, RET_INT, INT(pid), ARG(policy, as_policy, .size = 4),
	     IN(param, an_int)),
	CALL(sched_getscheduler, 0, RET(as_noted_choice, .constants = &policies), INT(pid)),
	CALL(sched_setparam, 0, RET_INT, INT(pid), IN(param, an_int)),
	CALL(sched_getparam, 0, RET_INT, INT(pid), OUT(param, an_int)),
	CALL(sched_setattr, 0, RET_INT, INT(pid), ARG(attr, as_attributes), UINT(flags)),
	CALL(sched_getattr, 0, RET_INT, INT(pid), ARG(attr, as_attributes, .flow = FLOW_OUT),
	     UINT(size), UINT(flags)),
	CALL(sched_get_priority_max, 0, RET_INT, CHOICE(policy, policies)),
	CALL(sched_get_priority_min, 0, RET_INT, CHOICE(policy, policies)),
	CALL(sched_rr_get_interval, 0, RET_INT, INT(pid), OUT(tp, a_timespec)),
	CALL(sched_setaffinity, 0, RET_INT, INT(pid), UINT(cpusetsize),
	     ARG(mask, as_cpus, .length = 1)),
	CALL(sched_getaffinity, 0, RET_INT, INT(pid), UINT(cpusetsize),
	     ARG(mask, as_cpus, .flow = FLOW_OUT)),
	CALL(getcpu, 0, RET_INT, OUT(cpu, a_uint), OUT(node, a_uint), PTR(tcache)),
	CALL(nice, 0, RET_INT, INT(inc)),
	CALL(getpriority, 0, RET_INT, CHOICE(which, priority_targets), INT(who)),
	CALL(setpriority, 0, RET_INT, CHOICE(which, priority_targets), INT(who), INT(prio)),
	CALL(ioprio_get, 0, RET(as_io_priority_result), CHOICE(which, io_targets), INT(who)),
	CALL(ioprio_set, 0, RET_INT, CHOICE(which, io_targets), INT(who),
	     ARG(ioprio, as_io_priority, .size = 4)),
	CALL(getrlimit, 0, RET_INT, CHOICE(resource, resources), OUT(rlim, a_limit)),
	CALL(setrlimit, 0, RET_INT, CHOICE(resource, resources), IN(rlim, a_limit)),
	CALL(prlimit64, 0, RET_INT, INT(pid), CHOICE(resource, resources), IN(new_limit, a_limit),
	     OUT(old_limit, a_limit)),
	CALL(getrusage, 0, RET_INT, CHOICE(who, usage_targets), OUT(usage, a_rusage)),
	LIKE(ugetrlimit, getrlimit),
	LIKE_BUT(sched_rr_get_interval_time64, sched_rr_get_interval, WIDE_TIME),
};

FAMILY(sched_family, rows);

/* A process's limits, and what it has used. */
#include <sys/resource.h>

#include "syscalls/families.h"

/* The C library leaves out this one, which only the kernel uses. */
#define RUSAGE_BOTH (-2)

static CONSTANTS(resources, "RLIMIT_", RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK,
		 RLIMIT_CORE, RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE, RLIMIT_MEMLOCK, RLIMIT_AS,
		 RLIMIT_LOCKS, RLIMIT_SIGPENDING, RLIMIT_MSGQUEUE, RLIMIT_NICE, RLIMIT_RTPRIO,
		 RLIMIT_RTTIME);
static CONSTANTS(usage_targets, "RUSAGE_", RUSAGE_SELF, RUSAGE_CHILDREN, RUSAGE_BOTH,
		 RUSAGE_THREAD);

SHOW(show_limit)
{
	size_t start = view->out->len;

	if (value == RLIM64_INFINITY) {
		put(view, "RLIM64_INFINITY");
	} else if (value == UINT32_MAX && !item->fixed && view_word(view) == sizeof(uint32_t)) {
		put(view, "RLIM_INFINITY");
	} else if (value > 1024 && value % 1024 == 0) {
		text_uint(view->out, value / 1024);
		put(view, "*1024");
	} else {
		text_uint(view->out, value);
		return;
	}
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_uint);
}

static TEXT_TYPE(as_limit, show_limit);

#define RECORD struct rlimit
static STRUCT(a_limit, MEMBER(rlim_cur, as_limit), MEMBER(rlim_max, as_limit));
static STRUCT(a_wide_limit, MEMBER(rlim_cur, as_limit, FIXED), MEMBER(rlim_max, as_limit, FIXED));
#undef RECORD
#define RECORD struct rusage
STRUCT(a_rusage, NESTED(ru_utime, a_timeval), NESTED(ru_stime, a_timeval),
       UNSIGNED(ru_maxrss, DETAIL), UNSIGNED(ru_ixrss, DETAIL), UNSIGNED(ru_idrss, DETAIL),
       UNSIGNED(ru_isrss, DETAIL), UNSIGNED(ru_minflt, DETAIL), UNSIGNED(ru_majflt, DETAIL),
       UNSIGNED(ru_nswap, DETAIL), UNSIGNED(ru_inblock, DETAIL), UNSIGNED(ru_oublock, DETAIL),
       UNSIGNED(ru_msgsnd, DETAIL), UNSIGNED(ru_msgrcv, DETAIL), UNSIGNED(ru_nsignals, DETAIL),
       UNSIGNED(ru_nvcsw, DETAIL), UNSIGNED(ru_nivcsw, DETAIL));
#undef RECORD

static const struct row rows[] = {
	CALL(getrlimit, 0, RET_INT, CHOICE(resource, resources), OUT(rlim, a_limit)),
	CALL(setrlimit, 0, RET_INT, CHOICE(resource, resources), IN(rlim, a_limit)),
	CALL(prlimit64, 0, RET_INT, PID(pid), CHOICE(resource, resources),
	     IN(new_limit, a_wide_limit), OUT(old_limit, a_wide_limit)),
	CALL(getrusage, 0, RET_INT, CHOICE(who, usage_targets), OUT(usage, a_rusage)),
	LIKE(ugetrlimit, getrlimit),
};

FAMILY(limits_family, rows);

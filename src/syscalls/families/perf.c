/* perf_event_open. */
#include <linux/perf_event.h>

#include "syscalls/families.h"

static CONSTANTS(perf_flags, "PERF_FLAG_", PERF_FLAG_FD_NO_GROUP, PERF_FLAG_FD_OUTPUT,
		 PERF_FLAG_PID_CGROUP, PERF_FLAG_FD_CLOEXEC);

static const struct row rows[] = {
	CALL(perf_event_open, DESC, RET_FD, PTR(attr), INT(pid), INT(cpu), FD(group_fd),
	     LONG_FLAGS(flags, perf_flags)),
};

FAMILY(perf_family, rows);

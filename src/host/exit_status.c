#include "host/exit_status.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "host/proc.h"

/* The first version of struct pidfd_info. Headers have it from 6.15 on. */
struct pidfd_exit_info {
	uint64_t mask;
	uint64_t cgroup;
	uint32_t ids[11];
	int32_t exit_code;
};

#define GET_INFO _IOWR(0xFF, 11, struct pidfd_exit_info)
#define INFO_EXIT (1U << 3)

int exit_status_open(pid_t pid)
{
	int handle = (int)syscall(SYS_pidfd_open, pid, 0);

	if (handle < 0 || file_may_keep(handle))
		return handle;
	close(handle);
	return -1;
}

int exit_status_read(int handle, pid_t pid)
{
	struct pidfd_exit_info info = {.mask = INFO_EXIT};
	struct proc_stat stat;

	if (handle < 0)
		return -1;
	/* While the handle still finds its process, the id has not gone to another. */
	if (proc_is_ours() && proc_stat(pid, &stat) && (stat.exit_status || stat.state == 'Z') &&
	    !syscall(SYS_pidfd_send_signal, handle, 0, NULL, 0))
		return stat.exit_status;
	return !ioctl(handle, GET_INFO, &info) && (info.mask & INFO_EXIT) ? info.exit_code : -1;
}

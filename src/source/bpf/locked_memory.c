#include "source/bpf/locked_memory.h"

#include <bpf/libbpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#define UNUSED_USER ((uid_t)-2)

/* This helper came with the accounting by cgroup. */
static bool counts_by_user(void)
{
	return !libbpf_probe_bpf_helper(BPF_PROG_TYPE_SOCKET_FILTER, BPF_FUNC_ktime_get_coarse_ns,
					NULL);
}

/* Unlike the C library's function, this changes only the calling thread. */
static bool set_real_user(uid_t user)
{
	return !syscall(SYS_setresuid, user, -1, -1);
}

bool locked_memory_spare(bool (*work)(void *context), void *context)
{
	uid_t user = getuid();
	bool changed = !geteuid() && counts_by_user() && set_real_user(UNUSED_USER);
	bool done = work(context);

	return (!changed || set_real_user(user)) && done;
}

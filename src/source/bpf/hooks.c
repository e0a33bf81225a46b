#include "source/bpf/hooks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <tracefs.h>
#include <unistd.h>

#include "source/perf/late_close.h"
#include "source/perf/perf_open.h"

#define FIRST_PREEMPTING_VERSION 7

/* The event stays off. A program on it runs all the same, and on every CPU. */
static int open_event(uint32_t type, uint64_t config)
{
	return perf_open((struct perf_event_attr){type, .config = config, .disabled = 1}, -1,
			 sched_getcpu());
}

bool hooks_can_be_preempted(void)
{
	struct utsname system;

	uname(&system);
	return strtol(system.release, NULL, 10) >= FIRST_PREEMPTING_VERSION;
}

bool hooks_need_perf(void)
{
	int trial =
		hooks_can_be_preempted() ? open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY) : -1;

	if (trial >= 0)
		close(trial);
	return trial >= 0;
}

void hooks_claim(const struct hooks *hooks, struct bpf_program *program)
{
	bpf_program__set_autoattach(program, false);
	if (hooks->through_perf)
		bpf_program__set_type(program, BPF_PROG_TYPE_TRACEPOINT);
}

int hook_event(int event_id, int program_fd)
{
	int fd = open_event(PERF_TYPE_TRACEPOINT, (uint64_t)event_id);

	if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_BPF, program_fd)) {
		close(fd);
		return -1;
	}
	return fd;
}

int hook_with_cookie(int fd, int event_id, int program_fd, uint64_t cookie)
{
	struct bpf_link_create_opts options = {.sz = sizeof(options),
					       .perf_event.bpf_cookie = cookie};
	int event = fd < 0 ? open_event(PERF_TYPE_TRACEPOINT, (uint64_t)event_id) : fd;
	int link = bpf_link_create(program_fd, event, BPF_PERF_EVENT, &options);

	if (event != fd)
		close(event);
	return link < 0 ? -1 : link;
}

static int hook_named_event(const char *system, const char *name, int program_fd)
{
	char *id = tracefs_event_file_read(NULL, system, name, "id", NULL);

	errno = ENOENT;
	int fd = id ? hook_event((int)strtol(id, NULL, 10), program_fd) : -1;

	free(id);
	return fd;
}

bool hooks_add(struct hooks *hooks, const char *system, const char *name,
	       const struct bpf_program *program)
{
	int fd = hooks->through_perf ? hook_named_event(system, name, bpf_program__fd(program))
				     : bpf_raw_tracepoint_open(name, bpf_program__fd(program));

	if (fd >= 0)
		hooks->fds[hooks->count++] = fd;
	return fd >= 0;
}

bool hooks_add_calls(struct hooks *hooks, const struct bpf_program *enter,
		     const struct bpf_program *exit)
{
	return hooks_add(hooks, "raw_syscalls", "sys_enter", enter) &&
	       hooks_add(hooks, "raw_syscalls", "sys_exit", exit);
}

void hooks_remove(struct hooks *hooks)
{
	while (hooks->count)
		close(hooks->fds[--hooks->count]);
}

void hooks_abandon(struct hooks *hooks)
{
	if (hooks->through_perf) {
		late_close(hooks->fds, hooks->count);
		hooks->count = 0;
	}
	hooks_remove(hooks);
}

#include "source/bpf/hooks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/alloc.h"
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

static struct hook hook_named_event(const char *system, const char *name, int program_fd)
{
	char *text = tracefs_event_file_read(NULL, system, name, "id", NULL);
	int id = text ? (int)strtol(text, NULL, 10) : 0;

	free(text);
	errno = ENOENT;
	return (struct hook){id ? hook_event(id, program_fd) : -1, id};
}

bool hooks_add(struct hooks *hooks, const char *system, const char *name,
	       const struct bpf_program *program)
{
	int fd = bpf_program__fd(program);
	struct hook hook = hooks->through_perf
				   ? hook_named_event(system, name, fd)
				   : (struct hook){.fd = bpf_raw_tracepoint_open(name, fd)};

	if (hook.fd >= 0)
		ARRAY_PUSH(hooks->items, hooks->count, hook);
	return hook.fd >= 0;
}

bool hooks_add_unclaimed(struct hooks *hooks, const struct bpf_object *object)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, object)
	{
		const char *slash = strchr(bpf_program__section_name(program), '/');

		if (slash && bpf_program__autoload(program) && bpf_program__autoattach(program) &&
		    !hooks_add(hooks, NULL, slash + 1, program))
			return false;
	}
	return true;
}

bool hooks_add_calls(struct hooks *hooks, const struct bpf_program *enter,
		     const struct bpf_program *exit)
{
	return hooks_add(hooks, "raw_syscalls", "sys_enter", enter) &&
	       hooks_add(hooks, "raw_syscalls", "sys_exit", exit);
}

static void forget(struct hooks *hooks)
{
	free(hooks->items);
	hooks->items = NULL;
	hooks->count = 0;
}

void hooks_remove(struct hooks *hooks)
{
	for (size_t i = hooks->count; i--;)
		close(hooks->items[i].fd);
	forget(hooks);
}

/* An event with no program keeps its tracepoint ready. */
void hooks_abandon(struct hooks *const *busy, size_t count, struct hooks *seldom)
{
	int *fds = NULL;
	size_t total = 0;

	for (size_t i = 0; i < count; i++) {
		for (const struct hook *hook = busy[i]->items;
		     hook < busy[i]->items + busy[i]->count; hook++) {
			int idle = hook->event_id ? open_event(PERF_TYPE_TRACEPOINT,
							       (uint64_t)hook->event_id)
						  : -1;

			ARRAY_PUSH(fds, total, hook->fd);
			if (idle >= 0)
				ARRAY_PUSH(seldom->items, seldom->count, (struct hook){.fd = idle});
		}
		forget(busy[i]);
	}
	for (size_t i = 0; i < seldom->count; i++)
		ARRAY_PUSH(fds, total, seldom->items[i].fd);
	late_close(fds, total, seldom->count);
	forget(seldom);
	free(fds);
}

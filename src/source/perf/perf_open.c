#include "source/perf/perf_open.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

struct idle_request {
	struct perf_event_attr attributes;
	int fd;
	int code;
};

int perf_open(struct perf_event_attr attributes, pid_t tid, int cpu)
{
	attributes.size = sizeof(attributes);
	attributes.use_clockid = 1;
	attributes.clockid = CLOCK_MONOTONIC;
	int fd = (int)syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	/* Before Linux 5.13. Both only save work. */
	if (fd < 0 && errno == EINVAL && (attributes.inherit_thread || attributes.remove_on_exec)) {
		attributes.inherit_thread = attributes.remove_on_exec = 0;
		return perf_open(attributes, tid, cpu);
	}
	if (fd < 0 || file_may_keep(fd))
		return fd;
	close(fd);
	errno = EMFILE;
	return -1;
}

static void *open_and_end(void *context)
{
	struct idle_request *request = context;

	request->fd = perf_open(request->attributes, 0, -1);
	request->code = errno;
	return NULL;
}

int perf_open_idle(struct perf_event_attr attributes)
{
	struct idle_request request = {attributes, .fd = -1};
	pthread_t thread;

	/* A uprobe whose event waits for an exec leaves the present program alone. */
	request.attributes.disabled = request.attributes.enable_on_exec = 1;
	int code = pthread_create(&thread, NULL, open_and_end, &request);

	if (!code)
		pthread_join(thread, NULL);
	errno = code ? code : request.code;
	return request.fd;
}

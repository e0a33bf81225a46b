#include "recording/upgrade/foreign.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recording/format_trial.h"
#include "recording/journal.h"

/* The library can also loop for ever. Opening a sound file takes it well under a second. */
#define SILENCE_MAX_MS 30000

enum receipt {
	RECEIVED,
	CLOSED,
	ABANDONED,
};

bool foreign_supported(const char *name, struct error *error)
{
#ifdef HAVE_LIBTRACECMD
	(void)name;
	(void)error;
	return true;
#else
	return fail(error,
		    "'%s' is another tool's trace.dat, or its head is damaged, and this systrail "
		    "was built without libtracecmd; install libtracecmd-dev and build it again",
		    name);
#endif
}

static enum receipt receive(int in, void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = read(in, (char *)bytes + done, size - done);

		if (got > 0)
			done += (size_t)got;
		else if (!got || (errno != EAGAIN && errno != EINTR))
			return CLOSED;
		else if (!poll(&(struct pollfd){.fd = in, .events = POLLIN}, 1, SILENCE_MAX_MS))
			return ABANDONED;
	}
	return RECEIVED;
}

/* Returns RECEIVED if the consumer had enough. */
static enum receipt pass_on(int in, struct replay_consumer consumer, struct progress *progress,
			    uint64_t *page_bytes)
{
	struct text payload = {0};
	struct chunk chunk;
	enum receipt receipt;

	fcntl(in, F_SETFL, O_NONBLOCK);
	while ((receipt = receive(in, &chunk, sizeof(chunk))) == RECEIVED) {
		receipt = chunk.size > JOURNAL_PAYLOAD_MAX
				  ? ABANDONED
				  : receive(in, text_reserve(&payload, chunk.size), chunk.size);
		if (receipt != RECEIVED || !consumer.feed(consumer.context, &chunk, payload.data))
			break;
		*page_bytes += chunk.kind == CHUNK_PAGE ? chunk.size : 0;
		progress_update(progress, *page_bytes, 0);
	}
	text_free(&payload);
	return receipt;
}

static enum replay_result verdict(const char *name, int status, bool any, struct error *error)
{
	if (WIFEXITED(status) && WEXITSTATUS(status) == FOREIGN_DONE)
		return REPLAY_DONE;
	if (WIFEXITED(status) && WEXITSTATUS(status) == FOREIGN_OTHER_MACHINE)
		error_set(error,
			  "'%s' comes from a big-endian or 32-bit kernel, which systrail cannot "
			  "read; use trace-cmd report",
			  name);
	else if (WIFEXITED(status) && WEXITSTATUS(status) == FOREIGN_OTHER_CALLS)
		error_set(error,
			  "'%s' has the syscalls of a processor other than x86-64 and arm64, which "
			  "systrail cannot name; use trace-cmd report",
			  name);
	else if (WIFEXITED(status) && WEXITSTATUS(status) == FOREIGN_JOINED)
		error_set(error, FOREIGN_IS_JOINED, name);
	else
		error_set(error, "'%s' is damaged or cut short: libtracecmd could %s", name,
			  any ? "read only the part that was replayed" : "read none of it");
	return REPLAY_DAMAGED;
}

enum replay_result foreign_run(const char *name, int fd, struct replay_consumer consumer,
			       struct progress *progress, struct error *error)
{
	int ends[2] = {-1, -1};
	pid_t child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
	uint64_t page_bytes = 0;
	int status = 0;

	if (!child) {
		close(ends[0]);
		become_disposable();
		_exit(foreign_translate(fd, ends[1]));
	}
	if (child < 0)
		error_set(error, "cannot start a process to read '%s': %m", name);
	close(ends[1]);
	enum receipt receipt =
		child < 0 ? CLOSED : pass_on(ends[0], consumer, progress, &page_bytes);

	close(ends[0]);
	if (child < 0)
		return REPLAY_DAMAGED;
	if (receipt != CLOSED)
		kill(child, SIGKILL);
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	return receipt == RECEIVED ? REPLAY_DONE : verdict(name, status, page_bytes != 0, error);
}

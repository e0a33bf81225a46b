#include "recording/format_trial.h"

#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"

#define SECONDS_PER_FORMAT 2
/* Each costs a process. A file with more is beyond use, and the rest of its formats are dropped. */
#define CRASHES_MAX 16

void become_disposable(void)
{
	int null = open("/dev/null", O_WRONLY);

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	dup2(null, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_DUMPABLE, 0);
}

void format_trial_add(struct format_trial *trial, const void *payload, size_t size)
{
	struct text note = {0};

	text_add(&note, payload, size);
	/* Both the system and the format end, whatever the payload holds. */
	text_repeat(&note, '\0', 2);
	ARRAY_PUSH(trial->notes, trial->count, note);
}

/* Writes a byte for each format that it survives. */
static _Noreturn void parse_from(const struct format_trial *trial, size_t first, int out)
{
	become_disposable();
	for (size_t i = first; i < trial->count; i++) {
		const char *system = trial->notes[i].data;
		const char *format = system + strlen(system) + 1;
		struct tep_handle *tep = tep_alloc();
		struct tep_event *event;

		alarm(SECONDS_PER_FORMAT);
		tep_set_long_size(tep, sizeof(long));
		tep_parse_format(tep, &event, format, strlen(format), system);
		tep_free(tep);
		if (write(out, "", 1) != 1)
			break;
	}
	_exit(0);
}

/* Returns the index of the format that killed the child. With no child, all are trusted. */
static size_t first_fatal(const struct format_trial *trial, size_t first)
{
	int ends[2];
	char bytes[256];

	if (pipe2(ends, O_CLOEXEC))
		return trial->count;
	pid_t child = fork();

	if (!child)
		parse_from(trial, first, ends[1]);
	close(ends[1]);
	for (ssize_t got;
	     (got = read(ends[0], bytes, sizeof(bytes))) && (got > 0 || errno == EINTR);)
		first += got > 0 ? (size_t)got : 0;
	close(ends[0]);
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		continue;
	return child < 0 ? trial->count : first;
}

void format_trial_run(struct format_trial *trial)
{
	trial->fatal = xcalloc(trial->count + 1, sizeof(bool));
	for (size_t at = 0, crashes = 0; at < trial->count; at++) {
		if (crashes++ < CRASHES_MAX)
			at = first_fatal(trial, at);
		trial->fatal[at] = true;
	}
}

bool format_trial_next_is_safe(struct format_trial *trial)
{
	return trial->asked < trial->count && !trial->fatal[trial->asked++];
}

void format_trial_free(struct format_trial *trial)
{
	for (size_t i = 0; i < trial->count; i++)
		text_free(&trial->notes[i]);
	free(trial->notes);
	free(trial->fatal);
}

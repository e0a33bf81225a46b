#include "output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/caller.h"
#include "base/file.h"
#include "base/own_files.h"
#include "base/units.h"

#define PRIVATE_MODE 0600
#define CANNOT_WRITE "cannot write the trace to '%s': %m; give -o another file"

static int spawn_shell(pid_t *pid, const char *command, int input)
{
	char *argv[] = {"sh", "-c", (char *)command, NULL};
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	int code = posix_spawn(pid, "/bin/sh", &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	return code;
}

static bool open_command(struct output *output, const char *command, struct error *error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return fail(error, "cannot make a pipe to '%s': %m", command);
	int code = spawn_shell(&output->command, command, ends[0]);

	close(ends[0]);
	if (code) {
		close(ends[1]);
		return fail(error, "cannot run '%s': %s", command, strerror(code));
	}
	output->fd = ends[1];
	return true;
}

void output_keep_private(const struct output *output)
{
	struct stat status;

	umask(~PRIVATE_MODE & DEFFILEMODE);
	if (output->is_named_file && !fstat(output->fd, &status) && S_ISREG(status.st_mode))
		fchmod(output->fd, PRIVATE_MODE);
}

static bool open_file(struct output *output, const char *path, unsigned how, struct error *error)
{
	bool append = how & OUTPUT_APPEND;
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (append ? O_APPEND : 0);
	mode_t mode = how & OUTPUT_PRIVATE ? PRIVATE_MODE : DEFFILEMODE;
	struct stat status;

	output->fd = how & OUTPUT_OWN ? own_file_open(path, flags, mode)
				      : caller_open(path, flags, mode);
	output->is_named_file = true;
	if (output->fd < 0 && errno == EEXIST)
		return fail(
			error,
			"will not write the trace to '%s', which is a link, another user's or no "
			"plain file; remove it, or give -o a folder that only you can write to",
			path);
	if (output->fd < 0)
		return fail(error, CANNOT_WRITE, path);
	output->holds_old_text =
		!append && !fstat(output->fd, &status) && S_ISREG(status.st_mode) && status.st_size;
	return true;
}

bool output_open(struct output *output, const char *name, unsigned how, struct error *error)
{
	*output = (struct output){.fd = STDERR_FILENO};
	if (name && !(*name == '|' || *name == '!' ? open_command(output, name + 1, error)
						   : open_file(output, name, how, error)))
		return false;
	output->name = xstrdup(name ? name : "standard error");
	output->terminal = isatty(output->fd);
	return true;
}

void output_use_stdout(struct output *output)
{
	free(output->name);
	*output = (struct output){.fd = STDOUT_FILENO,
				  .name = xstrdup("standard output"),
				  .terminal = isatty(STDOUT_FILENO)};
}

bool output_begin(struct output *output, struct error *error)
{
	return !output->holds_old_text || !ftruncate(output->fd, 0) ||
	       fail(error, CANNOT_WRITE, output->name);
}

void output_write(struct output *output, const char *bytes, size_t size)
{
	if (output->split)
		output->split(output->split_context, bytes, size);
	else if (!output->error && !file_write_all(output->fd, bytes, size))
		output->error = errno;
}

/* The file is opened only for each write. */
static void append_by_name(void *context, const char *bytes, size_t size)
{
	struct output *output = context;
	int fd = output->error ? -1 : own_file_open(output->name, O_WRONLY | O_APPEND, DEFFILEMODE);

	if (!output->error && (fd < 0 || !file_write_all(fd, bytes, size)))
		output->error = errno;
	if (fd >= 0)
		close(fd);
}

void output_spare_descriptor(struct output *output)
{
	if (output->fd < 0 || file_may_keep(output->fd))
		return;
	close(output->fd);
	output->fd = -1;
	output->divert = append_by_name;
	output->divert_context = output;
}

void output_flush(struct output *output)
{
	if (!output->text.len)
		return;
	if (output->divert)
		output->divert(output->divert_context, output->text.data, output->text.len);
	else
		output_write(output, output->text.data, output->text.len);
	output->text.len = 0;
}

static const char *write_advice(int code)
{
	if (code == ENOSPC || code == EDQUOT || code == EFBIG)
		return "; the trace is cut short: free some space, or give -o another file";
	return code == EPIPE ? "; its reader has gone" : "";
}

void output_describe_error(const struct output *output, struct error *error)
{
	errno = output->error;
	error_set(error, "cannot write to %s: %m%s", output->name, write_advice(output->error));
}

static void wait_for_command(struct output *output)
{
	uint64_t since = monotonic_ns();

	while (waitpid(output->command, NULL, 0) < 0 && errno == EINTR && file_may_wait(since))
		continue;
}

bool output_close(struct output *output, struct error *error)
{
	if (!output->name)
		return true;
	output_flush(output);
	if (output->fd > STDERR_FILENO && close(output->fd) && !output->error && errno != EINTR)
		output->error = errno;
	if (output->command && output->error != ECANCELED)
		wait_for_command(output);
	errno = output->error;
	if (output->error == ECANCELED)
		error_set(error, "the reader of %s has stalled, so the trace is cut short",
			  output->name);
	else if (output->error)
		output_describe_error(output, error);
	else if (output->refusal)
		error_set(error, "%s", output->refusal);
	bool ok = !output->error && !output->refusal;

	free(output->refusal);
	free(output->name);
	output->name = NULL;
	text_free(&output->text);
	return ok;
}

#include "output/rotation.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/own_files.h"

static bool begin_file(struct rotation *rotation, bool ours, struct error *error)
{
	struct output *output = rotation->output;

	if (!numbered_move_aside(&rotation->files, ours, error))
		return false;
	close(output->fd);
	output->fd = own_file_open(output->name, O_WRONLY | O_APPEND, DEFFILEMODE);
	rotation->written = 0;
	return output->fd >= 0 || fail(error, "cannot write the trace to '%s': %m", output->name);
}

/* A stack or a dump stays with its call. */
static bool can_split(const struct rotation *rotation, const char *bytes, size_t size, size_t at)
{
	return (at ? bytes[at - 1] == '\n' : rotation->written && !rotation->in_line) &&
	       !(at + 1 < size && bytes[at] == ' ' && strchr(">|*", bytes[at + 1]));
}

/* How much goes in the newest file: the lines that fit, or else as few as can be. */
static size_t share_of(const struct rotation *rotation, const char *bytes, size_t size)
{
	uint64_t room = rotation->limit - MIN(rotation->written, rotation->limit);
	size_t at;

	if (size <= room)
		return size;
	for (at = room + 1; at--;)
		if (can_split(rotation, bytes, size, at))
			return at;
	for (at = room + 1; at < size && !can_split(rotation, bytes, size, at); at++)
		continue;
	return at;
}

static void write_lines(void *context, const char *bytes, size_t size)
{
	struct rotation *rotation = context;
	struct output *output = rotation->output;
	struct error error;

	while (size && !output->error) {
		size_t share = share_of(rotation, bytes, size);

		if (!file_write_all(output->fd, bytes, share))
			output->error = errno;
		rotation->written += share;
		rotation->in_line = share && bytes[share - 1] != '\n';
		bytes += share;
		size -= share;
		if (size && !output->error && !begin_file(rotation, true, &error))
			output->error = error.code;
	}
}

bool rotation_begin(struct rotation *rotation, struct output *output, uint64_t limit,
		    uint32_t count, struct error *error)
{
	*rotation = (struct rotation){output,
				      {output->name, .keep = count},
				      limit,
				      .written = (uint64_t)MAX(lseek(output->fd, 0, SEEK_END), 0)};
	output->split = write_lines;
	output->split_context = rotation;
	return !output->holds_old_text || begin_file(rotation, false, error);
}

#include "prompt/front.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "prompt/commands.h"
#include "prompt/line_queue.h"

#define LINE_BYTES_MAX ((size_t)64 * 1024)

struct script {
	struct front front;
	struct dialogue *dialogue;
	struct line_queue input;
	size_t line_number;
	bool at_end;
	bool after_return;	/* the last byte of input was a CR */
	struct line_queue held; /* the trace, during a pause */
	bool mid_line;		/* stderr has an unfinished line of the trace */
};

static struct script *script_of(const struct front *front)
{
	return (struct script *)front;
}

static bool write_out(struct script *script, const char *bytes, size_t size)
{
	if (size)
		script->mid_line = bytes[size - 1] != '\n';
	return file_write_all(STDERR_FILENO, bytes, size);
}

static bool show(struct front *front, const char *bytes, size_t size)
{
	struct script *script = script_of(front);

	if (!script->dialogue->paused)
		return write_out(script, bytes, size);
	line_queue_add(&script->held, bytes, size);
	line_queue_bound(&script->held);
	return true;
}

static void release_held(struct script *script)
{
	struct line_queue *held = &script->held;
	struct text lines = {0};

	line_queue_take(held, SIZE_MAX, &lines);
	line_queue_copy_unfinished(held, &lines);
	write_out(script, lines.data, lines.len);
	text_free(&lines);
	text_free(&held->bytes);
	*held = (struct line_queue){0};
}

static void say(struct front *front, const char *lines)
{
	struct script *script = script_of(front);

	if (*lines && script->mid_line)
		write_out(script, "\n", 1);
	write_out(script, lines, strlen(lines));
}

static void run_line(struct script *script, const char *line)
{
	struct dialogue *dialogue = script->dialogue;
	struct error error;

	script->line_number++;
	if (!command_run(dialogue, line, &error))
		text_printf(&dialogue->reply, "systrail: line %zu: %s\n", script->line_number,
			    error.text);
	if (!dialogue->paused)
		release_held(script);
	say(&script->front, text_string(&dialogue->reply));
	dialogue->reply.len = 0;
}

/* A line ends in LF, in CR, or in both. */
static void add_input(struct script *script, const char *bytes, size_t size)
{
	for (const char *at = bytes; at < bytes + size; at++) {
		if (*at != '\n' || !script->after_return)
			line_queue_add(&script->input, *at == '\r' ? "\n" : at, 1);
		script->after_return = *at == '\r';
	}
}

static void read_input(struct script *script)
{
	char bytes[4096];
	ssize_t size = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (size > 0) {
		add_input(script, bytes, (size_t)size);
	} else if (!size || (errno != EAGAIN && errno != EINTR)) {
		line_queue_end_line(&script->input);
		script->at_end = true;
	}
	if (line_queue_unfinished(&script->input) > LINE_BYTES_MAX ||
	    (size > 0 && memchr(bytes, '\0', (size_t)size))) {
		say(&script->front,
		    "systrail: stdin has a NUL byte or a line of over 64 KiB, so no "
		    "more commands are read; give it text, one command a line\n");
		line_queue_keep_newest(&script->input, 0, 0);
		script->at_end = true;
	}
}

/* Nothing could start a command that is still held, or end a pause, once the input is over. */
static void end_input(struct script *script)
{
	const struct controls *controls = &script->dialogue->controls;

	if (controls->is_held(controls->context)) {
		say(&script->front, "systrail: stdin ended without 'run', so the command was not "
				    "started; add that line, or leave out --hold\n");
		run_line(script, "quit");
	}
	script->dialogue->paused = false;
	script->dialogue->ended = true;
	release_held(script);
}

static int prepare(struct front *front, struct pollfd fds[FRONT_FDS])
{
	struct script *script = script_of(front);

	if (script->dialogue->ended)
		return -1;
	if (line_queue_waiting(&script->input) || script->at_end)
		return 0;
	fds[0].fd = STDIN_FILENO;
	return -1;
}

/* One command a turn, so that the trace moves on between them. */
static void work(struct front *front, const struct pollfd fds[FRONT_FDS])
{
	struct script *script = script_of(front);
	struct text line = {0};

	if (script->dialogue->ended)
		return;
	if (fds[0].revents)
		read_input(script);
	if (line_queue_waiting(&script->input)) {
		line_queue_take(&script->input, 0, &line);
		run_line(script, text_string(&line));
		text_free(&line);
	} else if (script->at_end) {
		end_input(script);
	}
}

static void destroy(struct front *front)
{
	struct script *script = script_of(front);

	release_held(script);
	text_free(&script->input.bytes);
	free(script);
}

struct front *script_create(struct dialogue *dialogue)
{
	static const struct front_ops ops = {
		.show = show,
		.say = say,
		.prepare = prepare,
		.work = work,
		.destroy = destroy,
	};
	struct script *script = xcalloc(1, sizeof(*script));

	*script = (struct script){.front = {&ops, -1}, .dialogue = dialogue};
	return &script->front;
}

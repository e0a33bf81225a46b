#include "prompt/front.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "prompt/commands.h"
#include "prompt/editor.h"
#include "prompt/screen.h"
#include "prompt/terminal_restorer.h"

/* More than a pty holds. */
#define PTY_BYTES_MAX ((size_t)128 * 1024)

enum {
	WATCH_TERMINAL,
	WATCH_COMMAND
};

struct console {
	struct front front;
	struct dialogue *dialogue;
	struct terminal terminal;
	struct editor editor;
	struct screen screen;
	int master; /* of the command's pty */
	int lifeline;
};

static struct console *console_of(const struct front *front)
{
	return (struct console *)front;
}

static bool show(struct front *front, const char *bytes, size_t size)
{
	screen_add_trace(&console_of(front)->screen, bytes, size);
	return true;
}

static void say(struct front *front, const char *lines)
{
	screen_add_reply(&console_of(front)->screen, lines, strlen(lines));
}

static void say_and_clear(struct console *console, struct text *text)
{
	screen_add_reply(&console->screen, text->data, text->len);
	text->len = 0;
}

static void run_line(struct console *console, const char *line)
{
	struct error error;

	/* A slow command shows as one: Enter is taken, and there is no prompt until it is done. */
	editor_hide();
	terminal_write(&console->terminal);
	if (!command_run(console->dialogue, line, &error))
		text_printf(&console->dialogue->reply, "error: %s\n", error.text);
	editor_show();
	say_and_clear(console, &console->dialogue->reply);
	screen_set_paused(&console->screen, console->dialogue->paused);
}

static void interrupt(struct console *console)
{
	struct line_queue *replies = &console->screen.replies;
	bool typed = editor_cancel(&console->editor);

	if (line_queue_waiting(replies))
		line_queue_keep_newest(replies, 0, 0);
	else if (!typed)
		say(&console->front, "Use quit or Ctrl-D to leave, or pause to hold the screen.\n");
}

static void fit_to_terminal(struct console *console)
{
	struct terminal *terminal = &console->terminal;
	const struct winsize before = terminal->size;

	terminal_measure(terminal);
	if (!memcmp(&before, &terminal->size, sizeof(before)))
		return;
	ioctl(console->master, TIOCSWINSZ, &terminal->size);
	screen_resize(&console->screen, &console->editor);
}

/* Stops the whole job, the launched command too, as the terminal's own Ctrl-Z would. */
static void suspend(struct console *console)
{
	screen_erase(&console->screen);
	terminal_give_back(&console->terminal);
	kill(0, SIGTSTP);
	terminal_take(&console->terminal);
	editor_show();
	fit_to_terminal(console);
}

static void feed(struct console *console, int key)
{
	enum editor_result result = editor_feed(&console->editor, key);

	if (result != EDITOR_TYPING)
		run_line(console,
			 result == EDITOR_LINE ? text_string(&console->editor.line) : "quit");
	say_and_clear(console, &console->editor.choices);
}

static void take_key(struct console *console, int key)
{
	const cc_t *special = console->terminal.usual.c_cc;

	/* A control key may move the prompt, which would leave the rows above it standing. */
	if (key < ' ' && console->screen.open_rows) {
		screen_erase(&console->screen);
		editor_show();
	}
	if (key != _POSIX_VDISABLE && key == special[VINTR])
		interrupt(console);
	else if (key != _POSIX_VDISABLE && key == special[VSUSP])
		suspend(console);
	else
		feed(console, key);
}

static size_t read_command(struct console *console)
{
	char bytes[4096];
	ssize_t size = read(console->master, bytes, sizeof(bytes));

	if (size <= 0)
		return 0;
	screen_add_command(&console->screen, bytes, (size_t)size);
	return (size_t)size;
}

/* The launched command's output keeps coming if it has children that outlive the trace. */
static void drain_command(struct console *console, bool all)
{
	size_t total = 0, size = 1;

	while (size && total < PTY_BYTES_MAX && (all || screen_wants_command(&console->screen))) {
		size = read_command(console);
		total += size;
	}
}

static int prepare(struct front *front, struct pollfd fds[FRONT_FDS])
{
	struct console *console = console_of(front);
	const struct terminal *terminal = &console->terminal;
	uint64_t due = screen_due(&console->screen);

	if (terminal->gone)
		return console->dialogue->ended ? -1 : 0;
	fds[WATCH_TERMINAL].fd = terminal->fd;
	fds[WATCH_TERMINAL].events |= terminal->out.len ? POLLOUT : 0;
	if (screen_wants_command(&console->screen))
		fds[WATCH_COMMAND].fd = console->master;
	if (terminal->key_count && !console->dialogue->ended)
		return 0;
	return due && !terminal->out.len ? milliseconds_until(due) : -1;
}

static void work(struct front *front, const struct pollfd fds[FRONT_FDS])
{
	struct console *console = console_of(front);
	struct terminal *terminal = &console->terminal;

	if (fds[WATCH_TERMINAL].revents & ~POLLOUT)
		terminal_read(terminal);
	if (fds[WATCH_COMMAND].revents)
		drain_command(console, false);
	/* One pasted line a turn, so that each reply follows its command. */
	while (terminal->key_count && !console->dialogue->ended) {
		take_key(console, terminal_next_key(terminal));
		if (console->editor.result != EDITOR_TYPING)
			break;
	}
	if (terminal->gone && !console->dialogue->ended)
		run_line(console, "quit");
	terminal_write(terminal);
	screen_draw(&console->screen);
	terminal_write(terminal);
}

static void take_signal(struct front *front, int signal)
{
	struct console *console = console_of(front);

	if (signal == SIGCONT)
		terminal_take(&console->terminal);
	fit_to_terminal(console);
}

static void release(struct console *console)
{
	const int fds[] = {console->front.command_terminal, console->master, console->lifeline};

	for (size_t i = 0; i < COUNT_OF(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	screen_free(&console->screen);
	terminal_close(&console->terminal);
	free(console);
}

static void destroy(struct front *front)
{
	struct console *console = console_of(front);

	drain_command(console, true);
	screen_finish(&console->screen);
	editor_close(&console->editor);
	terminal_give_back(&console->terminal);
	release(console);
}

/* A pty and not a pipe, so that the command buffers and colours as it would on the terminal. */
static bool open_pty(struct console *console, struct error *error)
{
	const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
	struct termios modes = console->terminal.usual;

	console->master = posix_openpt(flags | O_NONBLOCK);
	if (console->master >= 0 && !unlockpt(console->master))
		console->front.command_terminal = ioctl(console->master, TIOCGPTPEER, flags);
	if (console->front.command_terminal < 0)
		return fail(error, "cannot open a pty for the prompt: %m; is /dev/pts mounted?");
	modes.c_oflag &= ~(tcflag_t)OPOST;
	tcsetattr(console->front.command_terminal, TCSANOW, &modes);
	ioctl(console->master, TIOCSWINSZ, &console->terminal.size);
	return true;
}

struct front *console_create(struct dialogue *dialogue, struct error *error)
{
	static const struct front_ops ops = {
		.show = show,
		.say = say,
		.prepare = prepare,
		.work = work,
		.destroy = destroy,
		.signal = take_signal,
	};
	struct console *console = xcalloc(1, sizeof(*console));

	*console = (struct console){
		.front = {&ops, -1},
		.dialogue = dialogue,
		.screen.terminal = &console->terminal,
		.master = -1,
		.lifeline = -1,
	};
	if (!terminal_open(&console->terminal, error)) {
		free(console);
		return NULL;
	}
	if (open_pty(console, error))
		console->lifeline =
			terminal_restorer_start(&console->terminal, console->master, error);
	if (console->lifeline < 0) {
		release(console);
		return NULL;
	}
	terminal_take(&console->terminal);
	editor_open(&console->editor, &console->terminal, &dialogue->controls);
	terminal_write(&console->terminal);
	return &console->front;
}

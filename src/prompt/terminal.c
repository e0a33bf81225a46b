#include "prompt/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/units.h"

#define READ_SIZE 1024
#define STUCK_NS (5 * NS_PER_SEC)

bool terminal_open(struct terminal *terminal, struct error *error)
{
	/* Opened anew, because O_NONBLOCK on stdin would reach the shell too. */
	const int flags = O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC;

	*terminal = (struct terminal){.fd = open("/proc/self/fd/0", flags)};
	if (terminal->fd < 0)
		terminal->fd = open("/dev/tty", flags);
	if (terminal->fd < 0 || tcgetattr(terminal->fd, &terminal->usual)) {
		error_set(error, "cannot open the terminal for the prompt: %m; "
				 "give --interactive its commands through a pipe");
		terminal_close(terminal);
		return false;
	}
	terminal->raw = terminal->usual;
	terminal->raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | IEXTEN);
	terminal->raw.c_iflag &= ~(tcflag_t)(ICRNL | INLCR | IXON);
	terminal->raw.c_oflag |= OPOST | ONLCR;
	terminal->raw.c_cc[VMIN] = 1;
	terminal->raw.c_cc[VTIME] = 0;
	/* As a signal, Ctrl-C would also reach the command. Ctrl-\ stays, as a way out. */
	terminal->raw.c_cc[VINTR] = _POSIX_VDISABLE;
	terminal->raw.c_cc[VSUSP] = _POSIX_VDISABLE;
	pace_init(&terminal->pace, monotonic_ns());
	text_put(&terminal->out, PACE_QUESTION);
	terminal_measure(terminal);
	return true;
}

void terminal_close(struct terminal *terminal)
{
	if (terminal->fd >= 0)
		close(terminal->fd);
	text_free(&terminal->out);
	text_free(&terminal->in);
}

static void set_modes(struct terminal *terminal, const struct termios *modes)
{
	while (tcsetattr(terminal->fd, TCSANOW, modes) && errno == EINTR)
		continue;
}

void terminal_take(struct terminal *terminal)
{
	set_modes(terminal, &terminal->raw);
}

void terminal_give_back(struct terminal *terminal)
{
	while (terminal->out.len && terminal_wait(terminal, monotonic_ns() + STUCK_NS))
		continue;
	while (terminal_wait(terminal, pace_answer_deadline(&terminal->pace)))
		continue;
	set_modes(terminal, &terminal->usual);
}

void terminal_measure(struct terminal *terminal)
{
	if (ioctl(terminal->fd, TIOCGWINSZ, &terminal->size) || !terminal->size.ws_col ||
	    !terminal->size.ws_row)
		terminal->size = (struct winsize){.ws_row = 24, .ws_col = 80};
}

static void drop_first(struct text *text, size_t size)
{
	text->len -= size;
	memmove(text->data, text->data + size, text->len);
}

void terminal_read(struct terminal *terminal)
{
	ssize_t size = read(terminal->fd, text_reserve(&terminal->in, READ_SIZE), READ_SIZE);

	if (size > 0)
		terminal->in.len += (size_t)size;
	else if (!size || (errno != EAGAIN && errno != EINTR))
		terminal->gone = true;
	terminal->key_count = pace_take_answers(&terminal->pace, &terminal->in, monotonic_ns());
}

int terminal_next_key(struct terminal *terminal)
{
	if (!terminal->key_count)
		return -1;

	unsigned char key = (unsigned char)terminal->in.data[0];

	terminal->key_count--;
	drop_first(&terminal->in, 1);
	return key;
}

void terminal_erase_above(struct terminal *terminal, size_t rows)
{
	while (rows--)
		text_put(&terminal->out, "\33[A\33[K");
}

void terminal_write(struct terminal *terminal)
{
	if (!terminal->out.len)
		return;

	ssize_t size = write(terminal->fd, terminal->out.data, terminal->out.len);

	if (size >= 0) {
		drop_first(&terminal->out, (size_t)size);
	} else if (errno != EAGAIN && errno != EINTR) {
		terminal->gone = true;
		terminal->out.len = 0;
	}
}

int milliseconds_until(uint64_t deadline)
{
	uint64_t now = monotonic_ns();

	return deadline > now ? (int)((deadline - now + NS_PER_MS - 1) / NS_PER_MS) : 0;
}

bool terminal_wait(struct terminal *terminal, uint64_t deadline)
{
	struct pollfd watch = {terminal->fd, POLLIN | (terminal->out.len ? POLLOUT : 0), 0};

	while (!terminal->gone && monotonic_ns() < deadline) {
		if (poll(&watch, 1, milliseconds_until(deadline)) <= 0)
			continue;
		terminal_read(terminal);
		terminal_write(terminal);
		return true;
	}
	return false;
}

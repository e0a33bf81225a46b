#include "prompt/terminal_restorer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum {
	LIFELINE,
	TERMINAL,
	MASTER,
	KEPT_COUNT
};

/* A copy of anything else, such as a ring or a pipe's end, would keep it from closing. */
static void keep_only(int kept[KEPT_COUNT])
{
	for (int i = 0; i < KEPT_COUNT; i++)
		kept[i] = fcntl(kept[i], F_DUPFD, KEPT_COUNT);
	for (int i = 0; i < KEPT_COUNT; i++)
		dup2(kept[i], i);
	closefrom(KEPT_COUNT);
}

/* Other modes than ours mean that systrail, or else the shell, has already seen to it. */
static void restore(const struct terminal *terminal)
{
	static const char reset[] = "\33[m\33[?7h\n";
	struct termios now;

	if (tcgetattr(TERMINAL, &now) || now.c_lflag != terminal->raw.c_lflag ||
	    now.c_cc[VINTR] != terminal->raw.c_cc[VINTR])
		return;
	tcsetattr(TERMINAL, TCSANOW, &terminal->usual);
	file_write_all(TERMINAL, reset, strlen(reset));
}

static void copy_output(void)
{
	struct pollfd watch = {.fd = MASTER, .events = POLLIN};
	char bytes[4096];

	for (;;) {
		ssize_t size = read(MASTER, bytes, sizeof(bytes));

		if (size < 0 && (errno == EAGAIN || errno == EINTR))
			poll(&watch, 1, -1);
		else if (size <= 0 || !file_write_all(TERMINAL, bytes, (size_t)size))
			return;
	}
}

static void outlive_owner(const struct terminal *terminal, int lifeline, int pty_master)
{
	sigset_t none;
	char byte;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_NAME, "systrail-tty");
	keep_only((int[]){[LIFELINE] = lifeline, [TERMINAL] = terminal->fd, [MASTER] = pty_master});
	while (read(LIFELINE, &byte, 1) < 0 && errno == EINTR)
		continue;
	restore(terminal);
	copy_output();
}

int terminal_restorer_start(const struct terminal *terminal, int pty_master, struct error *error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC)) {
		error_set(error, "cannot make a pipe for the prompt: %m");
		return -1;
	}

	pid_t child = fork();

	if (!child) {
		/* Its own session spares it signals to our group, and job control. */
		setsid();
		if (!fork())
			outlive_owner(terminal, ends[0], pty_master);
		_exit(0);
	}
	if (child < 0) {
		error_set(error, "cannot start the prompt's helper process: %m");
		close(ends[1]);
		ends[1] = -1;
	}
	close(ends[0]);
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		continue;
	return ends[1];
}

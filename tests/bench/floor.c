/*
 * The least that a trace can cost: takes systrail's arguments and sets the kernel up the same way,
 * but throws every page away undecoded.
 */
#include <poll.h>
#include <sys/wait.h>

#include "cli/options.h"
#include "session/interrupts.h"
#include "session/run.h"
#include "session/session.h"
#include "stream/spool.h"

static void drain(struct session *session)
{
	struct pollfd fds[] = {{spool_fd(session->spool), POLLIN, 0},
			       {session->interrupts, POLLIN, 0}};
	struct interrupt interrupt;
	struct text block = {0};

	while (!spool_is_done(session->spool)) {
		poll(fds, 2, -1);
		while (spool_take(session->spool, &block))
			continue;
		while (fds[1].revents && interrupts_next(&interrupt))
			if (session->command.pid <= 0 || command_has_ended(&session->command))
				session_stop(session);
	}
	text_free(&block);
}

int main(int argc, char **argv)
{
	struct config config;
	struct session session;
	struct error error;

	if (!options_parse(&config, argc, argv, &error) ||
	    !session_open(&session, &config, &error)) {
		run_say(&config, error.text);
		return 1;
	}
	/* The floor is raw_syscalls alone, without the events that tell a call's ABI. */
	if (session.instance)
		instance_write(session.instance, "events/syscalls/enable", "0", &error);
	drain(&session);
	session_close(&session);
	return WEXITSTATUS(session.command.status);
}

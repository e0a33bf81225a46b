#include "session/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"

/* Tools such as timeout(1) send a signal twice; a person who insists takes longer than this. */
#define INSIST_AFTER_NS (500 * NS_PER_MS)
#define PROD_EVERY_US 100000

/* A signal handler can reach nothing else. */
static struct {
	int pipe[2];
	bool may_insist;
	uint64_t first_fatal;
} state;

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static const int other_signals[] = {SIGCHLD, SIGWINCH, SIGCONT};

static void on_other(int signal, siginfo_t *info, void *context)
{
	struct interrupt interrupt = {signal, info->si_code == SI_KERNEL};
	int code = errno;

	(void)context;
	if (write(state.pipe[1], &interrupt, sizeof(interrupt)) < 0)
		errno = code;
}

void interrupts_prod(bool on)
{
	struct timeval period = {.tv_usec = on ? PROD_EVERY_US : 0};

	setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static void on_prod(int signal)
{
	(void)signal;
}

/* The loop may be stuck in a write to an output that nobody reads. */
static void on_fatal(int signal, siginfo_t *info, void *context)
{
	uint64_t now = monotonic_ns();

	if (!state.first_fatal)
		state.first_fatal = now;
	if (state.may_insist && now - state.first_fatal > INSIST_AFTER_NS)
		interrupts_die(signal);
	on_other(signal, info, context);
	interrupts_prod(true);
}

/* With SA_NOCLDSTOP, no record would tell that the command has stopped. */
static void handle(int signal, void (*handler)(int, siginfo_t *, void *), sigset_t *handled)
{
	struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};

	sigfillset(&action.sa_mask);
	sigaction(signal, &action, NULL);
	sigaddset(handled, signal);
}

int interrupts_catch(enum interruptible when, struct error *error)
{
	struct sigaction hangup;
	sigset_t handled;

	if (pipe2(state.pipe, O_CLOEXEC | O_NONBLOCK)) {
		error_set(error, "cannot make a pipe: %m");
		return -1;
	}
	state.may_insist = when == INTERRUPT_WAITING;
	sigemptyset(&handled);
	sigaction(SIGHUP, NULL, &hangup);
	for (size_t i = 0; when != INTERRUPT_ANYWHERE && i < COUNT_OF(fatal_signals); i++)
		if (fatal_signals[i] != SIGHUP || hangup.sa_handler != SIG_IGN) /* under nohup */
			handle(fatal_signals[i], on_fatal, &handled);
	for (size_t i = 0; i < COUNT_OF(other_signals); i++)
		handle(other_signals[i], on_other, &handled);
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_prod}, NULL);
	sigaddset(&handled, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &handled, NULL);
	/* A failed write says the same, and says which output it was. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (when == INTERRUPT_NEVER_TSTP)
		signal(SIGTSTP, SIG_IGN);
	return state.pipe[0];
}

void interrupts_catch_also(int signal)
{
	sigset_t handled;

	sigemptyset(&handled);
	handle(signal, on_other, &handled);
	sigprocmask(SIG_UNBLOCK, &handled, NULL);
}

bool interrupts_next(struct interrupt *interrupt)
{
	return read(state.pipe[0], interrupt, sizeof(*interrupt)) == sizeof(*interrupt);
}

void interrupts_die(int signal)
{
	sigset_t only;

	prctl(PR_SET_DUMPABLE, 0);
	sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	sigemptyset(&only);
	sigaddset(&only, signal);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(signal);
	/* The first process of a pid namespace cannot be killed from inside it. */
	_exit(128 + signal);
}

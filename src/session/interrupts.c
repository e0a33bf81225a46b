#include "session/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"

/* Tools such as timeout(1) send a signal twice; a person who insists takes longer than this. */
#define INSIST_AFTER_NS (500 * NS_PER_MS)
/* The loop has this long to look at the command for the last time, and pass a signal on itself. */
#define PASS_ON_AFTER_NS (400 * NS_PER_MS)
#define PROD_EVERY_US 100000

/* A signal handler can reach nothing else. Each runs with all signals blocked. */
static struct {
	int pipe[2];
	enum interruptible when;
	bool is_default; /* -I was not given */
	bool relays;	 /* a request to terminate that we would ignore goes to the command */
	const struct command *_Atomic command;
	uint64_t first_fatal;
	atomic_uint owed; /* a bit for each signal that the command has yet to get */
	uint64_t owed_since;
	_Atomic uint64_t brake_at; /* or 0 */
	struct brake brake;
	bool is_ending;
	bool is_terminating;
	volatile sig_atomic_t dump_came_early;
} state;

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static const int other_signals[] = {SIGCHLD, SIGWINCH, SIGCONT};

enum interruptible interrupts_when(const struct config *config)
{
	if (config->target.interruptible)
		return config->target.interruptible;
	/* As in strace: with the trace going to a file, the terminal's signals are the command's.
	 */
	return config->target.command && (config->output || config->record) && !config->interactive
		       ? INTERRUPT_NEVER
		       : INTERRUPT_WAITING;
}

static void post(struct interrupt interrupt)
{
	int code = errno;

	if (write(state.pipe[1], &interrupt, sizeof(interrupt)) < 0)
		errno = code;
}

static void on_other(int signal, siginfo_t *info, void *context)
{
	(void)info;
	(void)context;
	post((struct interrupt){.signal = signal});
}

static void set_prodding(bool on)
{
	struct timeval period = {.tv_usec = on ? PROD_EVERY_US : 0};
	struct timeval first = period;
	uint64_t from = state.brake_at;

	if (!on && from) {
		uint64_t now = monotonic_ns();
		uint64_t us = from > now ? (from - now) / 1000 + 1 : PROD_EVERY_US;

		first = (struct timeval){(time_t)(us / 1000000), (suseconds_t)(us % 1000000)};
	}
	setitimer(ITIMER_REAL, &(struct itimerval){period, first}, NULL);
}

/* Whether the command is still owed this signal. It is then the caller's to send. */
static bool claim(int signal)
{
	return atomic_fetch_and(&state.owed, ~(1U << signal)) & 1U << signal;
}

static bool has_command(void)
{
	return state.command && command_runs(state.command);
}

/* This thread has opened every event of perf. If the write fails, the loop's own will. */
static bool pull_brake(void)
{
	const struct brake *brake = &state.brake;

	state.brake_at = 0;
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	if (brake->calls)
		brake->calls->ops->run(brake->calls, false);
	return brake->tracing_on < 0 || write(brake->tracing_on, "0", 1) == 1;
}

/* This one interrupts a blocked write. */
static void on_prod(int signal)
{
	bool overdue = monotonic_ns() - state.owed_since > PASS_ON_AFTER_NS;
	int code = errno;

	(void)signal;
	if (state.brake_at && monotonic_ns() >= state.brake_at)
		pull_brake();
	for (size_t i = 0; overdue && i < COUNT_OF(fatal_signals); i++)
		if (claim(fatal_signals[i]) && has_command())
			command_signal(state.command, fatal_signals[i]);
	if (state.is_terminating && (state.is_ending || !has_command()))
		file_limit_waits();
	if (!state.is_terminating && !state.owed)
		set_prodding(false);
	errno = code;
}

static void on_fatal(int signal, siginfo_t *info, void *context)
{
	int code = errno;
	uint64_t now = monotonic_ns();
	bool terminates = signal == SIGTERM || signal == SIGHUP;
	bool running = has_command();
	bool ends = state.when < INTERRUPT_NEVER || (state.is_default && !running);
	/* What comes from the terminal has reached the whole process group. */
	bool is_owed = running && info->si_code != SI_KERNEL && !state.is_ending;

	(void)context;
	if (!state.first_fatal)
		state.first_fatal = now;
	if (state.when == INTERRUPT_WAITING && now - state.first_fatal > INSIST_AFTER_NS)
		interrupts_die(signal);
	if (ends || (state.relays && terminates)) {
		state.owed_since = state.owed ? state.owed_since : now;
		state.owed |= (unsigned)is_owed << signal;
		state.is_ending |= ends;
		state.is_terminating |= terminates;
		post((struct interrupt){signal, .ends = ends});
		set_prodding(true);
	}
	errno = code;
}

static void on_early_dump(int signal)
{
	(void)signal;
	state.dump_came_early = true;
}

/* An exec undoes a handler, but the command must go on ignoring what it was given to ignore. */
void interrupts_expect(const struct config *config)
{
	struct sigaction action = {.sa_handler = on_early_dump, .sa_flags = SA_RESTART};
	struct sigaction old;

	if (config->history.kept_bytes && !sigaction(SIGUSR1, NULL, &old) &&
	    old.sa_handler != SIG_IGN)
		sigaction(SIGUSR1, &action, NULL);
}

/* With SA_NOCLDSTOP, no record would tell that the command has stopped. */
static void handle(int signal, void (*handler)(int, siginfo_t *, void *), sigset_t *handled)
{
	struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};

	sigfillset(&action.sa_mask);
	sigaction(signal, &action, NULL);
	sigaddset(handled, signal);
}

int interrupts_catch(const struct config *config, const struct command *command,
		     struct error *error)
{
	enum interruptible when = interrupts_when(config);
	struct sigaction prod = {.sa_handler = on_prod};
	struct sigaction hangup;
	sigset_t handled;

	if (pipe2(state.pipe, O_CLOEXEC | O_NONBLOCK)) {
		error_set(error, "cannot make a pipe: %m");
		return -1;
	}
	state.when = when;
	state.is_default = !config->target.interruptible;
	state.relays = state.is_default && !config->as_strace;
	state.command = command;
	sigfillset(&prod.sa_mask);
	sigaction(SIGALRM, &prod, NULL);
	sigemptyset(&handled);
	sigaction(SIGHUP, NULL, &hangup);
	for (size_t i = 0; when != INTERRUPT_ANYWHERE && i < COUNT_OF(fatal_signals); i++)
		if (fatal_signals[i] != SIGHUP || hangup.sa_handler != SIG_IGN) /* under nohup */
			handle(fatal_signals[i], on_fatal, &handled);
	for (size_t i = 0; i < COUNT_OF(other_signals); i++)
		handle(other_signals[i], on_other, &handled);
	if (config->history.kept_bytes)
		handle(SIGUSR1, on_other, &handled);
	if (state.dump_came_early)
		post((struct interrupt){.signal = SIGUSR1});
	sigaddset(&handled, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &handled, NULL);
	/* A failed write says the same, and says which output it was. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (when == INTERRUPT_NEVER_TSTP)
		signal(SIGTSTP, SIG_IGN);
	return state.pipe[0];
}

bool interrupts_next(struct interrupt *interrupt)
{
	if (read(state.pipe[0], interrupt, sizeof(*interrupt)) != sizeof(*interrupt))
		return false;
	interrupt->passes_on = claim(interrupt->signal);
	return true;
}

void interrupts_brake_at(uint64_t time, struct brake brake)
{
	state.brake_at = 0;
	state.brake = brake;
	state.brake_at = time;
	set_prodding(state.is_terminating || state.owed);
}

void interrupts_end(void)
{
	state.brake_at = 0;
	state.command = NULL;
	set_prodding(false);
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

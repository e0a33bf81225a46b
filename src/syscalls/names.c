/* The names of errors, signals and signal codes. */
#include <errno.h>
#include <libaudit.h>
#include <signal.h>

#include "base/alloc.h"
#include "syscalls/newest.h"
#include "syscalls/syscall.h"

#define NAMED(constant) [constant] = #constant

/* The kernel's own errors, which no user header has. */
#define FIRST_KERNEL_ERROR 512
static const char *const kernel_errors[] = {
	"ERESTARTSYS",
	"ERESTARTNOINTR",
	"ERESTARTNOHAND",
	"ENOIOCTLCMD",
	"ERESTART_RESTARTBLOCK",
	"EPROBE_DEFER",
	"EOPENSTALE",
	"ENOPARAM",
	NULL,
	"EBADHANDLE",
	"ENOTSYNC",
	"EBADCOOKIE",
	"ENOTSUPP",
	"ETOOSMALL",
	"ESERVERFAULT",
	"EBADTYPE",
	"EJUKEBOX",
	"EIOCBQUEUED",
	"ERECALLCONFLICT",
};

#define REALTIME(tens) \
	"SIGRT_" #tens "0", "SIGRT_" #tens "1", "SIGRT_" #tens "2", "SIGRT_" #tens "3", \
		"SIGRT_" #tens "4", "SIGRT_" #tens "5", "SIGRT_" #tens "6", "SIGRT_" #tens "7", \
		"SIGRT_" #tens "8", "SIGRT_" #tens "9"

static const char *const signals[] = {
	NAMED(SIGHUP),	  NAMED(SIGINT),  NAMED(SIGQUIT),  NAMED(SIGILL),  NAMED(SIGTRAP),
	NAMED(SIGABRT),	  NAMED(SIGBUS),  NAMED(SIGFPE),   NAMED(SIGKILL), NAMED(SIGUSR1),
	NAMED(SIGSEGV),	  NAMED(SIGUSR2), NAMED(SIGPIPE),  NAMED(SIGALRM), NAMED(SIGTERM),
	NAMED(SIGSTKFLT), NAMED(SIGCHLD), NAMED(SIGCONT),  NAMED(SIGSTOP), NAMED(SIGTSTP),
	NAMED(SIGTTIN),	  NAMED(SIGTTOU), NAMED(SIGURG),   NAMED(SIGXCPU), NAMED(SIGXFSZ),
	NAMED(SIGVTALRM), NAMED(SIGPROF), NAMED(SIGWINCH), NAMED(SIGIO),   NAMED(SIGPWR),
	NAMED(SIGSYS),	  "SIGRTMIN",	  "SIGRT_1",	   "SIGRT_2",	   "SIGRT_3",
	"SIGRT_4",	  "SIGRT_5",	  "SIGRT_6",	   "SIGRT_7",	   "SIGRT_8",
	"SIGRT_9",	  REALTIME(1),	  REALTIME(2),	   "SIGRT_30",	   "SIGRT_31",
	"SIGRT_32",
};

#define CODE(signal, code) \
	{ \
		signal, code, #code \
	}

/* Signal 0 marks the codes that any signal can have. */
static const struct {
	int signal;
	int code;
	const char *name;
} codes[] = {
	CODE(0, SI_USER),
	CODE(0, SI_KERNEL),
	CODE(0, SI_QUEUE),
	CODE(0, SI_TIMER),
	CODE(0, SI_MESGQ),
	CODE(0, SI_ASYNCIO),
	CODE(0, SI_SIGIO),
	CODE(0, SI_TKILL),
	CODE(0, SI_DETHREAD),
	CODE(0, SI_ASYNCNL),
	CODE(SIGCHLD, CLD_EXITED),
	CODE(SIGCHLD, CLD_KILLED),
	CODE(SIGCHLD, CLD_DUMPED),
	CODE(SIGCHLD, CLD_TRAPPED),
	CODE(SIGCHLD, CLD_STOPPED),
	CODE(SIGCHLD, CLD_CONTINUED),
	CODE(SIGSEGV, SEGV_MAPERR),
	CODE(SIGSEGV, SEGV_ACCERR),
	CODE(SIGSEGV, SEGV_BNDERR),
	CODE(SIGSEGV, SEGV_PKUERR),
	CODE(SIGSEGV, SEGV_ACCADI),
	CODE(SIGSEGV, SEGV_ADIDERR),
	CODE(SIGSEGV, SEGV_ADIPERR),
	CODE(SIGSEGV, SEGV_MTEAERR),
	CODE(SIGSEGV, SEGV_MTESERR),
	CODE(SIGSEGV, SEGV_CPERR),
	CODE(SIGBUS, BUS_ADRALN),
	CODE(SIGBUS, BUS_ADRERR),
	CODE(SIGBUS, BUS_OBJERR),
	CODE(SIGBUS, BUS_MCEERR_AR),
	CODE(SIGBUS, BUS_MCEERR_AO),
	CODE(SIGILL, ILL_ILLOPC),
	CODE(SIGILL, ILL_ILLOPN),
	CODE(SIGILL, ILL_ILLADR),
	CODE(SIGILL, ILL_ILLTRP),
	CODE(SIGILL, ILL_PRVOPC),
	CODE(SIGILL, ILL_PRVREG),
	CODE(SIGILL, ILL_COPROC),
	CODE(SIGILL, ILL_BADSTK),
	CODE(SIGILL, ILL_BADIADDR),
	CODE(SIGFPE, FPE_INTDIV),
	CODE(SIGFPE, FPE_INTOVF),
	CODE(SIGFPE, FPE_FLTDIV),
	CODE(SIGFPE, FPE_FLTOVF),
	CODE(SIGFPE, FPE_FLTUND),
	CODE(SIGFPE, FPE_FLTRES),
	CODE(SIGFPE, FPE_FLTINV),
	CODE(SIGFPE, FPE_FLTSUB),
	CODE(SIGFPE, FPE_FLTUNK),
	CODE(SIGFPE, FPE_CONDTRAP),
	CODE(SIGTRAP, TRAP_BRKPT),
	CODE(SIGTRAP, TRAP_TRACE),
	CODE(SIGTRAP, TRAP_BRANCH),
	CODE(SIGTRAP, TRAP_HWBKPT),
	CODE(SIGTRAP, TRAP_UNK),
	CODE(SIGIO, POLL_IN),
	CODE(SIGIO, POLL_OUT),
	CODE(SIGIO, POLL_MSG),
	CODE(SIGIO, POLL_ERR),
	CODE(SIGIO, POLL_PRI),
	CODE(SIGIO, POLL_HUP),
	{SIGTRAP, 6, "TRAP_PERF"},
	{SIGSYS, 1, "SYS_SECCOMP"},
	{SIGSYS, 2, "SYS_USER_DISPATCH"},
};

const char *errno_name(int error)
{
	if (error >= FIRST_KERNEL_ERROR &&
	    error < FIRST_KERNEL_ERROR + (int)COUNT_OF(kernel_errors))
		return kernel_errors[error - FIRST_KERNEL_ERROR];
	/* libaudit prefers the other name of each of these. */
	if (error == EAGAIN)
		return "EAGAIN";
	if (error == EDEADLK)
		return "EDEADLK";
	return error > 0 ? audit_errno_to_name(error) : NULL;
}

const char *signal_name(int signal)
{
	return signal > 0 && signal < (int)COUNT_OF(signals) ? signals[signal] : NULL;
}

const char *signal_code_name(int signal, int code)
{
	for (size_t i = 0; i < COUNT_OF(codes); i++)
		if (codes[i].code == code && (!codes[i].signal || codes[i].signal == signal))
			return codes[i].name;
	return NULL;
}

const char *errno_restart_text(int error)
{
	static const char *const texts[] = {
		"To be restarted if SA_RESTART is set",
		"To be restarted",
		"To be restarted if no handler",
		NULL,
		"Interrupted by signal",
	};
	unsigned index = (unsigned)error - FIRST_KERNEL_ERROR;

	return index < COUNT_OF(texts) ? texts[index] : NULL;
}

bool errno_is_interruption(int error)
{
	return error == EINTR || errno_restart_text(error);
}

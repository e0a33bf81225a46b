/* Handles, blocks and waits for signals, and sets timers. */
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

static void handle(int signal)
{
	(void)signal;
}

static void signals(void)
{
	static char stack[65536];
	struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART | SA_ONSTACK};
	struct sigaction old;
	sigset_t before;
	sigset_t set;
	siginfo_t info;

	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
	sigaddset(&action.sa_mask, SIGINT);
	sigaddset(&action.sa_mask, SIGRTMIN + 3);
	sigaction(SIGUSR1, &action, &old);
	signal(SIGUSR2, SIG_IGN);
	sigfillset(&set);
	sigprocmask(SIG_BLOCK, &set, &before);
	raise(SIGUSR1);
	sigpending(&set);
	sigsuspend(&before);
	sigqueue(getpid(), SIGUSR1, (union sigval){.sival_ptr = (void *)42});
	sigtimedwait(&set, &info, &(struct timespec){1, 0});
	close(signalfd(-1, &set, SFD_NONBLOCK));
	kill(getpid(), 0);
}

static void timers(void)
{
	struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM};
	struct itimerspec every = {{100, 5}, {200, 0}};
	struct itimerval old;
	struct timespec now;
	timer_t timer;

	nanosleep(&(struct timespec){0, 1000}, &now);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){0, 1}, NULL);
	syscall(SYS_clock_gettime, CLOCK_BOOTTIME, &now);
	syscall(SYS_clock_getres, CLOCK_MONOTONIC, &now);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, &old);
	if (!timer_create(CLOCK_MONOTONIC, &event, &timer)) {
		timer_settime(timer, 0, &every, NULL);
		timer_delete(timer);
	}
	timerfd_settime(timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC), 0, &every, &every);
}

int main(void)
{
	signals();
	timers();
	return 0;
}

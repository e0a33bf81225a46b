/* Enters and leaves functions in every way that C has. The argument picks one. */
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static jmp_buf landing;

static int leaf(int value)
{
	return value + 1;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int descend(int depth)
{
	return depth ? descend(depth - 1) + 1 : (int)(getppid() < 0);
}

static void jump(void)
{
	longjmp(landing, 1);
}

static void middle(void)
{
	jump();
}

static int catcher(void)
{
	for (volatile int i = 0; i < 2; i++)
		if (!setjmp(landing))
			middle();
	return leaf(1);
}

static void handler(int signal)
{
	leaf(signal);
}

/* With SIGNAL_STACK the handler's stack lies above this frame, where a caller's would. */
static int interrupted(void *stack, size_t size)
{
#ifdef SIGNAL_STACK
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = size}, NULL);
#else
	memset(stack, 0, size);
#endif

	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK},
		  NULL);
	return raise(SIGUSR1) + 5;
}

static int replace(char *self)
{
	return execl(self, self, "leaf", NULL);
}

static int split(void)
{
	return fork() == 0;
}

static int await(void)
{
	char byte;

	return (int)read(0, &byte, 1);
}

static int nap(unsigned microseconds)
{
	return microseconds ? usleep(microseconds) : 0;
}

static int plug(const char *path)
{
#ifdef NO_PLUGINS
	return !path;
#else
	void *library = dlopen(path, RTLD_NOW);
	int (*function)(int) = library ? (int (*)(int))dlsym(library, "plugin_work") : NULL;

	return function ? function(3) != 6 : 1;
#endif
}

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "leaf";
	char stack[65536];

	if (!strcmp(what, "descend"))
		return descend((int)strtol(argv[2], NULL, 10)) < 0;
	if (!strcmp(what, "jump"))
		return catcher() != 2;
	if (!strcmp(what, "signal"))
		return interrupted(stack, sizeof(stack)) != 5;
	if (!strcmp(what, "exec"))
		return replace(argv[0]);
	if (!strcmp(what, "fork"))
		return split() ? 0 : wait(NULL) < 0;
	if (!strcmp(what, "nap"))
		return nap(0) + nap(1500000);
	if (!strcmp(what, "plug"))
		return plug(argv[2]);
	if (!strcmp(what, "strlen"))
		return strlen(argv[2]) != 4;
	while (!strcmp(what, "await") && await() > 0)
		leaf(0);
	return leaf(6) != 7;
}

/* Leaves functions in every way that reads, moves or skips a return address. It waits for a line.
 */
#include <dlfcn.h>
#include <execinfo.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define STACK_SIZE 65536

static sigjmp_buf landing;
static ucontext_t boss, workers[2];

APART static int awk_say(const char *what, long number)
{
	return printf("%s %ld\n", what, number);
}

APART static int awk_give_up(const void *left, const void *right)
{
	siglongjmp(landing, left != right);
}

APART static void awk_jump(void)
{
	int list[] = {2, 1};

	if (!sigsetjmp(landing, 1))
		qsort(list, 2, sizeof(*list), awk_give_up);
	awk_say("jumped", list[0]);
}

APART static void awk_clean_up(void *name)
{
	awk_say(name, 0);
}

APART static void *awk_thread(void *is_cancelled)
{
	pthread_cleanup_push(awk_clean_up, "cleaned up");
	if (is_cancelled) {
		pthread_cancel(pthread_self());
		sleep(100);
	}
	pthread_exit((void *)7);
	pthread_cleanup_pop(0);
}

APART static void awk_end_thread(void *is_cancelled)
{
	pthread_t thread;
	void *result;

	pthread_create(&thread, NULL, awk_thread, is_cancelled);
	pthread_join(thread, &result);
	awk_say("joined", (long)result);
}

APART static int awk_yield(int id)
{
	swapcontext(&workers[id], &boss);
	return id + 10;
}

APART static int awk_resume(int id)
{
	swapcontext(&boss, &workers[id]);
	return id + 20;
}

APART static void awk_worker(int id)
{
	awk_say("resumed", awk_yield(id));
}

APART static void awk_coroutines(void)
{
	static char stacks[2][STACK_SIZE];

	for (int id = 0; id < 2; id++) {
		getcontext(&workers[id]);
		workers[id].uc_stack = (stack_t){stacks[id], 0, STACK_SIZE};
		workers[id].uc_link = &boss;
		makecontext(&workers[id], (void (*)(void))awk_worker, 1, id);
	}
	for (int turn = 0; turn < 4; turn++) {
		awk_resume(turn % 2);
		usleep(turn == 1 ? 100000 : 0);
	}
}

#ifdef __x86_64__
void awk_swap(void **from, void *to);
__asm__(".text; .type awk_swap, @function; awk_swap: push %rbp; push %rbx; mov %rsp, (%rdi);"
	"mov %rsi, %rsp; pop %rbx; pop %rbp; ret; .size awk_swap, . - awk_swap");

static void *fiber, *home;

APART static void awk_fiber(void)
{
	for (;;) {
		awk_say("fiber", 0);
		awk_swap(&fiber, home);
	}
}

APART static void awk_fibers(void)
{
	static void *stack[STACK_SIZE / sizeof(void *)] __attribute__((aligned(16)));
	void **top = stack + STACK_SIZE / sizeof(void *) - 4;

	*top = (void *)awk_fiber;
	fiber = top - 2;
	awk_swap(&home, fiber);
	awk_swap(&home, fiber);
}

APART static int copied(int value)
{
	return value + 1;
}

APART static void awk_copy(void)
{
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	volatile size_t size = 32;

	memcpy(page, (void *)copied, size);
	awk_say("copied", ((int (*)(int))page)(1));
}
#endif

APART static void awk_handler(int signal)
{
	awk_say("handled", signal);
	if (signal == SIGUSR2)
		siglongjmp(landing, 1);
}

/* The handler's stack lies above the frames that it interrupts. */
APART static void awk_signals(void)
{
	struct sigaction action = {.sa_handler = awk_handler, .sa_flags = SA_ONSTACK};
	char stack[STACK_SIZE];

	sigaltstack(&(stack_t){stack, 0, sizeof(stack)}, NULL);
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGUSR2, &action, NULL);
	raise(SIGUSR1);
	if (!sigsetjmp(landing, 1))
		raise(SIGUSR2);
	sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

APART static void awk_vfork(void)
{
	int status;

	if (!vfork()) /* NOLINT(*insecureAPI.vfork) */
		_exit(3);
	wait(&status);
	awk_say("child", WEXITSTATUS(status));
}

APART static void awk_callers(void)
{
	void *frames[16];

	awk_say("frames", backtrace(frames, 16));
	awk_say("next", dlsym(RTLD_NEXT, "puts") != NULL);
}

/* Any call that the kernel's own probing made in this process would now kill it. */
APART static void awk_confine(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_write, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_exit_group, 1, 0),
		BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	awk_say("confined", prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
				  &(struct sock_fprog){sizeof(steps) / sizeof(*steps), steps}));
}

APART static int awk_double(int value)
{
	return 2 * value;
}

static int (*volatile chosen)(int) = awk_double;

APART static int tail_inner(int value)
{
	return value + 1;
}

APART static int tail_direct(int value)
{
	return tail_inner(value + 10);
}

APART static long tail_import(const char *text)
{
	return strtol(text, NULL, 10);
}

APART static int tail_pointer(int value)
{
	return chosen(value + 1);
}

APART static void awk_tail_calls(void)
{
	int (*volatile unseen)(int) = tail_pointer;

	awk_say("inner", tail_inner(1));
	awk_say("direct", tail_direct(1));
	awk_say("other", strtol("8", NULL, 10));
	awk_say("import", tail_import("9"));
	awk_say("pointer", tail_pointer(1));
	awk_say("unseen", unseen(2));
}

int main(void)
{
	char byte;

	if (read(0, &byte, 1) < 0)
		return 1;
	awk_jump();
	awk_end_thread(NULL);
	awk_end_thread(&byte);
	awk_coroutines();
#ifdef __x86_64__
	awk_fibers();
	awk_copy();
#endif
	awk_signals();
	awk_vfork();
	awk_callers();
	awk_tail_calls();
	awk_confine();
	fflush(stdout);
	_exit(5);
}

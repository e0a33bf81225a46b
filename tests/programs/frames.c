/* Makes calls from known places, for the tests of stacks, samples and watchpoints. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

volatile int balance = 100;
volatile double ratio;
volatile char letters[64];

static void wait_for_cue(void)
{
	close(creat("ready", 0600));
	while (access("go", F_OK))
		usleep(10000);
}

APART static void inner(void)
{
	getppid();
}

INLINED void middle(void)
{
	inner();
}

APART static void outer(void)
{
	middle();
}

APART static void handler(int number)
{
	(void)number;
	inner();
}

APART static void interrupted(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
}

APART static void interrupted_aside(void)
{
	static char room[65536];

	sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof(room)}, NULL);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK},
		  NULL);
	raise(SIGUSR1);
}

/* The vdso leaves this clock to the kernel. */
APART static void through_vdso(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
}

APART static void descend(int depth) /* NOLINT(misc-no-recursion) */
{
	volatile char room[1000];

	room[0] = 1;
	if (depth)
		descend(depth - room[0]);
	else
		inner();
}

APART static void too_deep(void)
{
	descend(1000);
}

/* A function that keeps a frame pointer and calls its argument. */
static void (*compile(const char *path, const char *name))(void (*)(void))
{
#ifdef __aarch64__
	static const uint32_t code[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#else
	static const uint8_t code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
#endif
	static char *page;
	FILE *map = fopen(path, "a");

	if (!page)
		page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	fprintf(map, "%jx %zx %s\n", (uintmax_t)(uintptr_t)page, sizeof(code), name);
	fclose(map);
	return (void (*)(void (*)(void)))page;
}

APART static void compiled(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	unlink(path);
	compile(path, "Script::hot loop")(inner);
	usleep(30000);
	compile(path, "Script::successor")(inner);
	wait_for_cue();
	unlink(path);
}

APART static void on_cue(void)
{
	wait_for_cue();
	outer();
}

APART static void *heir(void *unused)
{
	on_cue();
	return unused;
}

APART static void leaderless(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, heir, NULL);
	pthread_exit(NULL);
}

/* As programs do to get huge pages. */
APART static void moved(void)
{
	extern char first_code[] __asm__("_init"), etext[];
	size_t page = (size_t)getpagesize();
	char *start = first_code - (uintptr_t)first_code % page;
	size_t size = ((size_t)(etext - start) + page - 1) / page * page;
	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(copy, start, size);
	mprotect(copy, size, PROT_READ | PROT_EXEC);
	mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start);
	wait_for_cue();
}

APART static void *sleeper(void *unused)
{
	sleep(1234);
	return unused;
}

APART static void stuck(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, sleeper, NULL);
	close(creat("ready", 0600));
	pthread_join(thread, NULL);
}

/* Each mapping is a record for the tracer. The library comes after far too many of them. */
APART static void after_many_mappings(void)
{
	int fd = open("/proc/self/exe", O_RDONLY);

	wait_for_cue();
	for (int i = 0; i < 20000; i++)
		munmap(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE, fd, 0), 1);
	int (*work)(int) = dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "plugin_work");

	close(creat("loaded", 0600));
	while (access("again", F_OK))
		usleep(10000);
	work(1);
}

APART static void slow_and_failing(void)
{
	usleep(60000);
	close(-1);
}

APART static void mixed(void)
{
	usleep(1);
	close(dup(1));
	slow_and_failing();
}

/*
 * Computes for 250 ms, and prints how many it really took. An emulator may stand still, and its
 * timers then skip beats, so no step counts as more than 5.
 */
APART static void burn(void)
{
	const clock_t millisecond = CLOCKS_PER_SEC / 1000;
	clock_t start = clock(), last = start;

	for (clock_t counted = 0, step; counted < 250 * millisecond; last += step) {
		for (volatile int i = 0; i < 100000; i++)
			continue;
		step = clock() - last;
		counted += step < 5 * millisecond ? step : 5 * millisecond;
	}
	printf("%ld\n", (long)((last - start) / millisecond));
}

APART static void busy(void)
{
	burn();
}

APART static void withdraw(int amount)
{
	balance -= amount;
}

APART static int audit(void)
{
	return balance;
}

APART static void *thief(void *unused)
{
	withdraw(1000);
	return unused;
}

APART static void account(void)
{
	pthread_t thread;

	withdraw(30);
	withdraw(90);
	ratio = audit() / 8.0;
	pthread_create(&thread, NULL, thief, NULL);
	pthread_join(thread, NULL);
}

APART static void account_on_cue(void)
{
	wait_for_cue();
	account();
}

#define SCENE(name) \
	{ \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {SCENE(outer),    SCENE(interrupted), SCENE(through_vdso),
		      SCENE(too_deep), SCENE(compiled),	   SCENE(on_cue),
		      SCENE(stuck),    SCENE(mixed),	   SCENE(after_many_mappings),
		      SCENE(busy),     SCENE(account),	   SCENE(account_on_cue),
		      SCENE(moved),    SCENE(leaderless),  SCENE(interrupted_aside)};

	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	return 2;
}

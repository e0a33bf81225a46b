/* Two processes on one CPU, of which one keeps taking it from the other in the midst of its work.
 */
#pragma once

#include <err.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define URGENT_STEPS 200

/* Repeats busy() until a real-time child has woken for each of its steps. */
static inline void contend(void (*busy)(void), void (*urgent)(int step))
{
	volatile int *done =
		mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "sched_setaffinity");
	if (!fork()) {
		if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}))
			warn("sched_setscheduler");
		for (int step = 0; step < URGENT_STEPS; step++) {
			usleep(1000);
			urgent(step);
		}
		*done = 1;
		_exit(0);
	}
	while (!*done)
		busy();
	wait(NULL);
}

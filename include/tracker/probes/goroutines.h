/*
 * The open calls of Go functions. A goroutine moves between threads and its stack moves in memory,
 * so its calls wait here for their returns, and not on a thread.
 */
#pragma once

#include "tracker/probes/probe_sites.h"

/* Starts as all zeros. */
struct goroutines {
	struct map all;	    /* those with an open call */
	struct map entered; /* by a thread's serial: the key of the one that it last entered a call
			       in */
};

void goroutines_enter(struct goroutines *goroutines, struct thread *thread, struct site *site,
		      const struct record *record);
void goroutines_leave(struct goroutines *goroutines, struct thread *thread, struct exit_user exit,
		      const struct record *record);
/* Takes the stack of the call that the thread has entered last. NULL if that has ended. */
struct call *goroutines_stack(struct goroutines *goroutines, const struct thread *thread);
/* Ends all the calls of the thread's process, the oldest goroutine's first. */
void goroutines_end(struct goroutines *goroutines, struct thread *thread, enum call_end end,
		    uint64_t time);
void goroutines_free(struct goroutines *goroutines);

/*
 * The signals that systrail itself gets, turned into something that a poll loop can read. The loop
 * may be stuck in a write that nobody reads, so what cannot wait is done here: the command gets its
 * signal, and after a request to terminate such a write is given up.
 */
#pragma once

#include "model/config.h"
#include "source/call_source.h"
#include "targets/launch.h"

struct interrupt {
	int signal;
	bool ends;	/* the trace */
	bool passes_on; /* the taker has to send it to the command */
};

/* When a signal ends the trace: the value of -I, or its default. */
enum interruptible interrupts_when(const struct config *config);
/* Keeps a request for a dump that comes before interrupts_catch(). The command sees no change. */
void interrupts_expect(const struct config *config);
/* Returns a descriptor that is readable while interrupts_next() has something. */
int interrupts_catch(const struct config *config, const struct command *command,
		     struct error *error);
bool interrupts_next(struct interrupt *interrupt);
/* Ends the timer and forgets the command, which can then be freed. */
void interrupts_end(void);
/* Ends the process as this signal would, but leaves no core file. */
_Noreturn void interrupts_die(int signal);

/* What turns the kernel's tracers off, in ways that a signal handler may use. */
struct brake {
	int tracing_on;		   /* of the instance, or -1 */
	struct call_source *calls; /* or NULL */
};

/* Pulls it at this time, even if the loop is held up by its output. A time of 0 is never. */
void interrupts_brake_at(uint64_t time, struct brake brake);

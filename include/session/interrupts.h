/* The signals that systrail itself gets, turned into something that a poll loop can read. */
#pragma once

#include "model/config.h"

struct interrupt {
	int signal;
	bool from_terminal; /* then the whole process group has had it */
};

/* Returns a descriptor that is readable while interrupts_next() has something. */
int interrupts_catch(enum interruptible when, struct error *error);
bool interrupts_next(struct interrupt *interrupt);
/* While this is on, a blocked write is interrupted now and then. A fatal signal turns it on. */
void interrupts_prod(bool on);
/* Ends the process as this signal would, but leaves no core file. */
_Noreturn void interrupts_die(int signal);
/* After interrupts_catch(): has one more signal come through its descriptor. */
void interrupts_catch_also(int signal);

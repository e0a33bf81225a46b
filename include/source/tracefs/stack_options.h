/* Makes the kernel follow each record of an instance with a stack. */
#pragma once

#include "source/tracefs/instance.h"

/* Also announces the formats of the stack records. Does nothing if neither is wanted. */
bool stack_options_enable(struct instance *instance, bool user, bool kernel, struct error *error);
/* Turns only the user stacks on or off. */
bool stack_options_switch_user(struct instance *instance, bool on, struct error *error);

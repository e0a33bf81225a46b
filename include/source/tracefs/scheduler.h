/* The scheduler's events, for --why-slow. */
#pragma once

#include "source/tracefs/instance.h"

/* Call it once the pid list is set. Post NOTE_START with START_WHY_SLOW too. */
bool scheduler_enable(struct instance *instance, struct error *error);
/* The name that the kernel kept of a thread that ran lately beside those events, even a dead one.
 */
bool scheduler_saved_name(int32_t kernel_tid, char *name, size_t size);
/* Undoes scheduler_enable(). */
bool scheduler_disable(struct instance *instance, struct error *error);

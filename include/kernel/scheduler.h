/* The scheduler's events, for --why-slow. */
#pragma once

#include "kernel/instance.h"

/* Call it once the pid list is set. Post NOTE_START with START_WHY_SLOW too. */
bool scheduler_enable(struct instance *instance, struct error *error);

/* Samples the stacks of threads while they run, by the clock of their CPU time. */
#pragma once

#include "source/source.h"

#define SAMPLE_HZ_DEFAULT 999
#define SAMPLE_HZ_MAX 10000

/* A source that samples the threads that are added and all that they create. 0 Hz takes none. */
struct source *sampler_create(const struct notes *notes, uint32_t hz);
/* Stops sampling. Threads that are added from now on are sampled at this rate. */
void sampler_restart(struct source *source, uint32_t hz);
/* Samples every process, in place of added threads. */
bool sampler_add_machine(struct source *source, struct error *error);

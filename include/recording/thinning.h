/*
 * Leaves the records of syscalls that the filters hide out of a recording. Each record waits in a
 * queue until its call has ended, or for a quarter of a second at most.
 */
#pragma once

#include "model/sink.h"
#include "stream/merge.h"

struct sieve;
struct tracker;

/* out gets the records that stay, and the marks. */
struct sieve *sieve_create(struct merge_consumer out);
/* To be put behind the filter. The sieve owns it. */
struct sink *sieve_sink(struct sieve *sieve);
/* Takes a record that the tracker has just been given. */
void sieve_add(struct sieve *sieve, struct tracker *tracker, const struct record *record);
/* The stream has come to this time. */
void sieve_advance(struct sieve *sieve, uint64_t time);
/* Gives out all that waits. The calls that are open stay whole, whatever becomes of them. */
void sieve_drain(struct sieve *sieve);
/* Accepts NULL. */
void sieve_destroy(struct sieve *sieve);

/*
 * Leaves the syscalls that the filters hide out of a recording. Each record waits in a queue until
 * its call has ended, or for a quarter of a second at most. A hidden call that the tracker needs,
 * or that has waited too long, stays without what its pointers point at.
 */
#pragma once

#include "model/sink.h"
#include "wire/record.h"

struct thinning;
struct tracker;

/* out gets the records that stay, and the marks. */
struct thinning *thinning_create(struct record_sink out);
/* To be put behind the filter. The thinning owns it. */
struct sink *thinning_sink(struct thinning *self);
/* Takes a record that the tracker has just been given. */
void thinning_add(struct thinning *self, struct tracker *tracker, const struct record *record);
/* The stream has come to this time. */
void thinning_advance(struct thinning *self, uint64_t time);
/* Gives out all that waits. The calls that are open stay, whatever becomes of them. */
void thinning_drain(struct thinning *self);
/* After that: whether a record of a checkpoint has the memory of a call that is not shown yet. */
bool thinning_hides(struct thinning *self, struct tracker *tracker, const struct record *record);
/* Accepts NULL. */
void thinning_destroy(struct thinning *self);

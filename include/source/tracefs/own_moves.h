/*
 * When a target last began to rename or remove a file. The reader keeps this, so it is known before
 * the stream has got that far.
 */
#pragma once

#include <stdatomic.h>

#include "model/syscall_set.h"
#include "source/tracefs/instance.h"

#define OWN_MOVES_MAX 8

/* Starts as all zeros. */
struct own_moves {
	uint16_t events[OWN_MOVES_MAX];
	atomic_size_t count;
	_Atomic uint64_t latest;
};

/* Turns on the entry events of these calls. It does nothing the second time. */
void own_moves_watch(struct own_moves *moves, struct instance *instance,
		     const struct syscall_set *calls);
/* For the reader. */
void own_moves_see(struct own_moves *moves, const struct record *record);

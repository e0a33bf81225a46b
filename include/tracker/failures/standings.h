/*
 * Follows the ids and limits of each traced thread through its calls. A process that fails has
 * often ended before its failure is decoded, and then /proc has nothing on it.
 */
#pragma once

#include "host/standing.h"
#include "model/sink.h"
#include "model/syscall_set.h"

struct thread_standing {
	struct standing now;
	bool is_seen;	   /* it was traced before its present call began */
	bool spawns_apart; /* its clone gives the child new namespaces */
};

/* The sink must get every call and every thread, whatever the filters are. */
struct sink *standings_create(void);
const struct thread_standing *standings_of(struct sink *standings, const struct task *task);
/* Adds the calls that it must see. */
void standings_needed_calls(struct syscall_set *set);

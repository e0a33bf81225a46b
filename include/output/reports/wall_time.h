/*
 * Shares out each thread's life among the nodes of a stack tree, so that all of it counts once.
 * Lives and calls are measured. Samples only say how the running part of each is divided.
 */
#pragma once

#include "model/sink.h"
#include "output/reports/stack_tree.h"

/* Starts as all zeros but for the tree. */
struct wall_time {
	struct stack_tree *tree;
	struct map lives;
	struct table periods;
	struct table shares;
};

/* These three take what the sink functions of the same names receive. */
void wall_time_leave(struct wall_time *wall, const struct call *call);
void wall_time_sample(struct wall_time *wall, const struct call *sample);
void wall_time_task(struct wall_time *wall, const struct task_event *event);
/* Ends the lives that are left at this time, and gives the nodes their own times. */
void wall_time_finish(struct wall_time *wall, uint64_t time);
void wall_time_free(struct wall_time *wall);

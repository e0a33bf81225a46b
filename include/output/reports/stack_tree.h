/* Stacks merged into one tree of names, with the time spent under each. */
#pragma once

#include "model/call.h"
#include "output/reports/table.h"

enum node_kind {
	NODE_COMMAND,
	NODE_USER_FRAME,
	NODE_KERNEL_FRAME,
	NODE_PROBE,
	NODE_SYSCALL,
	/* The rest are tips, which say why the thread was not running. */
	NODE_OFF_CPU,
	NODE_RUNNABLE,
	NODE_BLOCKED,
	NODE_KINDS,
};

#define NODE_FIRST_WAIT NODE_OFF_CPU

struct node {
	struct table_row row;
	struct node *parent;
	struct map by_address; /* children by the address of their name */
	const char *name;      /* printable ASCII, with no semicolon */
	enum node_kind kind;
	uint32_t depth; /* 0 for the root */
	uint64_t own_ns;
	const struct frame
		*unnamed;  /* a frame that has this node to itself until the end; or NULL */
	struct node *heir; /* takes its place once all frames have their names; or NULL */
	/* These are set by stack_tree_finish(). */
	uint64_t total_ns;
	uint64_t waits_ns[NODE_KINDS - NODE_FIRST_WAIT]; /* the parts of that in each kind of tip */
	struct node *first_child;
	struct node *next_sibling;
};

/* Starts as all zeros. */
struct stack_tree {
	struct node root;
	struct table nodes;
	struct text key;
	struct node *command; /* the one asked for last */
	char comm[16];
};

/* Each of these four returns a node, and adds the path to it if that is new. */
struct node *stack_tree_command(struct stack_tree *tree, const struct task *task);
/* Under its thread's name, its frames and the calls around it. */
struct node *stack_tree_call(struct stack_tree *tree, const struct call *call);
/* Under its thread's name, its user frames, the syscall that it was in, and its kernel frames. */
struct node *stack_tree_sample(struct stack_tree *tree, const struct call *sample);
/* The tip for one kind of wait. */
struct node *stack_tree_wait(struct stack_tree *tree, struct node *parent, enum node_kind kind);

/* Adds up the totals, and orders children by the share of their time that waits, then by name. */
void stack_tree_finish(struct stack_tree *tree);
void stack_tree_free(struct stack_tree *tree);

/* Walks a finished tree, parents first, until NULL. */
const struct node *node_next(const struct node *node);
/* The part of a finished node's total in which the thread was not running. */
uint64_t node_waiting(const struct node *node);

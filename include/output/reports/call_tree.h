/* Time by stack: a sink that merges each call's command, frames and outer calls into one tree. */
#pragma once

#include "output/reports/common.h"
#include "output/reports/table.h"

enum node_kind {
	NODE_COMMAND,
	NODE_USER_FRAME,
	NODE_KERNEL_FRAME,
	NODE_PROBE,
	NODE_SYSCALL,
	NODE_KINDS,
};

struct node {
	struct table_row row;
	struct node *parent;
	struct node *first_child; /* these two go by name, and are set at the end */
	struct node *next_sibling;
	struct map by_address; /* children by the address of their name */
	const char *name;      /* printable ASCII, with no semicolon */
	enum node_kind kind;
	uint32_t depth; /* 0 for the root */
	uint64_t own_ns;
	uint64_t total_ns; /* set at the end */
};

typedef void call_tree_render(const struct report *report, const struct node *root);

/* A sink that builds the tree, and calls render with it at the end. */
struct sink *call_tree_create(const struct config *config, struct output *output,
			      call_tree_render *render);
/* Walks the tree, parents first, until NULL. */
const struct node *node_next(const struct node *node);

/* Time by stack: the sink behind the folded stacks and the flame graph. */
#pragma once

#include "output/reports/common.h"
#include "output/reports/stack_tree.h"

/* If sampled, the tree holds all the threads' wall time; else only that inside traced calls. */
typedef void call_tree_render(const struct report *report, const struct node *root, bool sampled);

/* A sink that builds the tree, and calls render with it at the end. */
struct sink *call_tree_create(const struct config *config, struct output *output,
			      call_tree_render *render);

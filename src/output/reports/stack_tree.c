#include "output/reports/stack_tree.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/escape.h"

/* Of calls inside calls. Past this, the outer ones are left out. */
#define NESTING_MAX 512

/* The name is in tree->key, after room for the parent. */
static struct node *child_by_key(struct stack_tree *tree, struct node *parent, enum node_kind kind,
				 const struct frame *unnamed)
{
	struct text *key = &tree->key;
	uintptr_t owner = (uintptr_t)parent;

	memcpy(key->data, &owner, sizeof(owner));
	/* A probe and the frame of its function are one node; a syscall and its wrapper are two. */
	text_char(key, '\0');
	text_char(key, kind >= NODE_SYSCALL ? 's' : 'f');
	if (unnamed)
		text_add(key, &unnamed, sizeof(const struct frame *));
	struct node *node = table_row(&tree->nodes, sizeof(*node), key->data, key->len);

	node->parent = parent;
	node->name = (const char *)node->row.key + sizeof(owner);
	node->kind = node->kind > kind ? node->kind : kind;
	node->depth = parent->depth + 1;
	node->unnamed = unnamed;
	return node;
}

static struct text *begin_key(struct stack_tree *tree)
{
	tree->key.len = 0;
	text_repeat(&tree->key, '\0', sizeof(uintptr_t));
	return &tree->key;
}

static struct node *child_named(struct stack_tree *tree, struct node *parent, const char *name,
				enum node_kind kind)
{
	struct text *key = begin_key(tree);

	if (kind == NODE_PROBE || kind == NODE_SYSCALL)
		text_put(key, name);
	else
		escape_name(key, *name ? name : "[unnamed]");
	for (size_t i = sizeof(uintptr_t); i < key->len; i++)
		if (key->data[i] == ';')
			key->data[i] = ':';
	return child_by_key(tree, parent, kind, NULL);
}

/* For a name that keeps its address. */
static struct node *child_of(struct stack_tree *tree, struct node *parent, const char *name,
			     enum node_kind kind)
{
	struct node *node = map_get(&parent->by_address, (uintptr_t)name);

	if (!node) {
		node = child_named(tree, parent, name, kind);
		map_put(&parent->by_address, (uintptr_t)name, node);
	}
	return node;
}

static const char *frame_name(const struct frame *frame)
{
	if (frame->function)
		return frame->function;
	if (!frame->object)
		return "[unknown]";
	const char *slash = strrchr(frame->object, '/');

	return slash ? slash + 1 : frame->object;
}

/* Counted from the outermost. */
static const struct frame *outer_frame(const struct call *call, uint32_t index)
{
	return call->frames[call->frame_count - 1 - index];
}

static bool same_name(const char *a, const char *b)
{
	return a == b || !strcmp(a, b);
}

/* How many of the call's outer frames the path to the call around it has covered. */
static uint32_t frames_covered(const struct call *call)
{
	const struct call *outer = call->parent;
	uint32_t count = 0;

	if (!outer)
		return 0;
	for (uint32_t i = call->frame_count; outer->kind == CALL_PROBE && i > 0; i--) {
		bool own_frame = i == call->frame_count && call->kind == CALL_PROBE &&
				 same_name(frame_name(call->frames[0]), call->name);

		if (!own_frame && same_name(frame_name(outer_frame(call, i - 1)), outer->name))
			return i;
	}
	while (count < call->frame_count && count < outer->frame_count &&
	       same_name(frame_name(outer_frame(call, count)),
			 frame_name(outer_frame(outer, count))))
		count++;
	return count;
}

static struct node *child_for(struct stack_tree *tree, struct node *parent,
			      const struct frame *frame)
{
	if (frame->awaits_name) {
		begin_key(tree);
		return child_by_key(tree, parent, NODE_USER_FRAME, frame);
	}
	return child_of(tree, parent, frame_name(frame),
			frame->kernel ? NODE_KERNEL_FRAME : NODE_USER_FRAME);
}

static struct node *descend(struct stack_tree *tree, struct node *node, const struct call *call)
{
	for (uint32_t i = frames_covered(call); i < call->frame_count; i++) {
		const struct frame *frame = outer_frame(call, i);

		if (i + 1 == call->frame_count && call->kind == CALL_PROBE &&
		    same_name(frame_name(frame), call->name))
			break;
		node = child_for(tree, node, frame);
	}
	return child_of(tree, node, call->name,
			call->kind == CALL_SYSCALL ? NODE_SYSCALL : NODE_PROBE);
}

struct node *stack_tree_command(struct stack_tree *tree, const struct task *task)
{
	if (!tree->command || memcmp(tree->comm, task->comm, sizeof(tree->comm)) != 0) {
		memcpy(tree->comm, task->comm, sizeof(tree->comm));
		tree->command = child_named(tree, &tree->root, tree->comm, NODE_COMMAND);
	}
	return tree->command;
}

struct node *stack_tree_call(struct stack_tree *tree, const struct call *call)
{
	struct node *node = stack_tree_command(tree, call->task);
	const struct call *chain[NESTING_MAX];
	size_t depth = 0;

	for (const struct call *outer = call; outer && depth < NESTING_MAX; outer = outer->parent)
		chain[depth++] = outer;
	while (depth)
		node = descend(tree, node, chain[--depth]);
	return node;
}

static struct node *descend_side(struct stack_tree *tree, struct node *node,
				 const struct call *call, bool kernel)
{
	for (uint32_t i = 0; i < call->frame_count; i++)
		if (outer_frame(call, i)->kernel == kernel)
			node = child_for(tree, node, outer_frame(call, i));
	return node;
}

struct node *stack_tree_sample(struct stack_tree *tree, const struct call *sample)
{
	const struct call *syscall = sample->parent;

	while (syscall && syscall->kind != CALL_SYSCALL)
		syscall = syscall->parent;
	/* An execve or a sigreturn has another stack by now than the one that made it. */
	struct node *node = syscall && syscall->frame_count && !outer_frame(syscall, 0)->kernel
				    ? stack_tree_call(tree, syscall)
				    : NULL;

	if (!node) {
		node = descend_side(tree, stack_tree_command(tree, sample->task), sample, false);
		node = syscall ? child_of(tree, node, syscall->name, NODE_SYSCALL) : node;
	}
	return descend_side(tree, node, sample, true);
}

struct node *stack_tree_wait(struct stack_tree *tree, struct node *parent, enum node_kind kind)
{
	static const char *const names[NODE_KINDS] = {
		[NODE_OFF_CPU] = "[off CPU]",
		[NODE_RUNNABLE] = "[waiting for a CPU]",
		[NODE_BLOCKED] = "[blocked]",
	};

	return child_of(tree, parent, names[kind], kind);
}

uint64_t node_waiting(const struct node *node)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < COUNT_OF(node->waits_ns); i++)
		ns += node->waits_ns[i];
	return ns;
}

static double waiting_share(const struct node *node)
{
	return node->total_ns ? (double)node_waiting(node) / (double)node->total_ns : 0;
}

static int last_child_first(const void *left, const void *right, const void *context)
{
	const struct node *a = left;
	const struct node *b = right;

	(void)context;
	if (waiting_share(a) != waiting_share(b))
		return waiting_share(a) > waiting_share(b) ? -1 : 1;
	if (a->kind != b->kind && MAX(a->kind, b->kind) >= NODE_FIRST_WAIT)
		return (int)b->kind - (int)a->kind;
	return strcmp(b->name, a->name);
}

/* Moves the time of each unnamed frame, and of all that lies on it, to where its name belongs. */
static void take_last_names(struct stack_tree *tree)
{
	for (size_t i = 0, count = tree->nodes.count; i < count; i++) {
		struct node *node = tree->nodes.rows[i];
		struct node *parent = node->parent->heir ?: node->parent;

		if (node->unnamed) {
			node->heir =
				child_named(tree, parent, frame_name(node->unnamed), node->kind);
		} else if (node->parent->heir) {
			text_put(begin_key(tree), node->name);
			node->heir = child_by_key(tree, parent, node->kind, NULL);
		} else {
			continue;
		}
		node->heir->own_ns += node->own_ns;
		node->own_ns = 0;
	}
}

void stack_tree_finish(struct stack_tree *tree)
{
	take_last_names(tree);
	tree->root.name = "all";
	/* A node is always made after its parent. */
	for (size_t i = tree->nodes.count; i-- > 0;) {
		struct node *node = tree->nodes.rows[i];

		if (node->kind >= NODE_FIRST_WAIT)
			node->waits_ns[node->kind - NODE_FIRST_WAIT] += node->own_ns;
		node->total_ns += node->own_ns;
		node->parent->total_ns += node->total_ns;
		for (size_t kind = 0; kind < COUNT_OF(node->waits_ns); kind++)
			node->parent->waits_ns[kind] += node->waits_ns[kind];
	}
	void **nodes = table_sorted(&tree->nodes, last_child_first, NULL);

	for (size_t i = 0; nodes[i]; i++) {
		struct node *node = nodes[i];

		if (node->heir)
			continue;
		node->next_sibling = node->parent->first_child;
		node->parent->first_child = node;
	}
	free(nodes);
}

void stack_tree_free(struct stack_tree *tree)
{
	for (size_t i = 0; i < tree->nodes.count; i++)
		map_free(&((struct node *)tree->nodes.rows[i])->by_address, NULL);
	table_free(&tree->nodes);
	text_free(&tree->key);
}

const struct node *node_next(const struct node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node && !node->next_sibling)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

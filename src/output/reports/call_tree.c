#include "output/reports/call_tree.h"

#include <stdlib.h>

/* Of calls inside calls. Past this, the outer ones are left out. */
#define NESTING_MAX 512

struct call_tree {
	struct report report;
	struct node root;
	struct table nodes;
	struct text key;
	struct node *command; /* that of the latest call */
	char comm[16];
	call_tree_render *render;
};

static struct node *child_named(struct call_tree *tree, struct node *parent, const char *name,
				enum node_kind kind)
{
	struct text *key = &tree->key;
	uintptr_t owner = (uintptr_t)parent;

	key->len = 0;
	text_add(key, &owner, sizeof(owner));
	if (kind == NODE_PROBE || kind == NODE_SYSCALL)
		text_put(key, name);
	else
		escape_name(key, *name ? name : "[unnamed]");
	for (size_t i = sizeof(owner); i < key->len; i++)
		if (key->data[i] == ';')
			key->data[i] = ':';
	/* A probe and the frame of its function are one node; a syscall and its wrapper are two. */
	text_char(key, '\0');
	text_char(key, kind == NODE_SYSCALL ? 's' : 'f');
	struct node *node = table_row(&tree->nodes, sizeof(*node), key->data, key->len);

	node->parent = parent;
	node->name = (const char *)node->row.key + sizeof(owner);
	node->kind = node->kind > kind ? node->kind : kind;
	node->depth = parent->depth + 1;
	return node;
}

/* For a name that keeps its address. */
static struct node *child_of(struct call_tree *tree, struct node *parent, const char *name,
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

static struct node *descend(struct call_tree *tree, struct node *node, const struct call *call)
{
	for (uint32_t i = frames_covered(call); i < call->frame_count; i++) {
		const struct frame *frame = outer_frame(call, i);

		if (i + 1 == call->frame_count && call->kind == CALL_PROBE &&
		    same_name(frame_name(frame), call->name))
			break;
		node = child_of(tree, node, frame_name(frame),
				frame->kernel ? NODE_KERNEL_FRAME : NODE_USER_FRAME);
	}
	return child_of(tree, node, call->name,
			call->kind == CALL_SYSCALL ? NODE_SYSCALL : NODE_PROBE);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct call_tree *tree = (struct call_tree *)sink;
	const struct call *chain[NESTING_MAX];
	size_t depth = 0;

	if (!call_own_time(call))
		return;
	if (!tree->command || memcmp(tree->comm, call->task->comm, sizeof(tree->comm)) != 0) {
		memcpy(tree->comm, call->task->comm, sizeof(tree->comm));
		tree->command = child_named(tree, &tree->root, tree->comm, NODE_COMMAND);
	}
	for (const struct call *outer = call; outer && depth < NESTING_MAX; outer = outer->parent)
		chain[depth++] = outer;
	struct node *node = tree->command;

	while (depth)
		node = descend(tree, node, chain[--depth]);
	node->own_ns += call_own_time(call);
}

static int by_name_reversed(const void *left, const void *right, const void *context)
{
	(void)context;
	return strcmp(((const struct node *)right)->name, ((const struct node *)left)->name);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct call_tree *tree = (struct call_tree *)sink;
	void **nodes = table_sorted(&tree->nodes, by_name_reversed, NULL);

	(void)time;
	for (size_t i = 0; nodes[i]; i++) {
		struct node *node = nodes[i];

		node->next_sibling = node->parent->first_child;
		node->parent->first_child = node;
	}
	free(nodes);
	/* A node is always made after its parent. */
	for (size_t i = tree->nodes.count; i-- > 0;) {
		struct node *node = tree->nodes.rows[i];

		node->total_ns += node->own_ns;
		node->parent->total_ns += node->total_ns;
	}
	tree->render(&tree->report, &tree->root);
}

static void on_destroy(struct sink *sink)
{
	struct call_tree *tree = (struct call_tree *)sink;

	for (size_t i = 0; i < tree->nodes.count; i++)
		map_free(&((struct node *)tree->nodes.rows[i])->by_address, NULL);
	table_free(&tree->nodes);
	text_free(&tree->key);
	free(tree);
}

struct sink *call_tree_create(const struct config *config, struct output *output,
			      call_tree_render *render)
{
	static const struct sink_ops ops = {
		.leave = on_leave,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct call_tree *tree = report_alloc(sizeof(*tree), &ops, config, output);

	tree->root.name = "all";
	tree->render = render;
	return &tree->report.sink;
}

const struct node *node_next(const struct node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node && !node->next_sibling)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

/* Collapsed stacks: a line for each, with the nanoseconds spent at its tip. */
#include "output/reports/call_tree.h"
#include "output/reports/kinds.h"

/* The names are met innermost first, so the line is filled from its end. */
static void put_stack(struct text *out, const struct node *tip)
{
	size_t len = 0;

	for (const struct node *node = tip; node->parent; node = node->parent)
		len += strlen(node->name) + 1;
	char *at = text_reserve(out, len) + len;

	for (const struct node *node = tip; node->parent; node = node->parent) {
		size_t size = strlen(node->name);

		*--at = node == tip ? ' ' : ';';
		at -= size;
		memcpy(at, node->name, size);
	}
	out->len += len;
}

static void render(const struct report *report, const struct node *root)
{
	struct text *out = &report->output->text;

	for (const struct node *node = root; node; node = node_next(node)) {
		if (!node->own_ns)
			continue;
		put_stack(out, node);
		text_uint(out, node->own_ns);
		text_char(out, '\n');
		output_commit(report->output);
	}
	/* The format has no comments, but a stack with no weight harms no reader. */
	if (report_has_losses(report)) {
		text_char(out, '[');
		report_losses(report, out);
		text_put(out, "] 0\n");
	}
}

struct sink *folded_create(const struct config *config, struct output *output)
{
	return call_tree_create(config, output, render);
}

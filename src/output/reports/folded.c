/* Collapsed stacks: a line for each, with the nanoseconds spent at its tip. */
#include <stdlib.h>

#include "output/json_value.h"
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

static void put_json(struct text *out, const struct node *tip, bool sampled)
{
	static const char *const states[NODE_KINDS] = {[NODE_OFF_CPU] = "off_cpu",
						       [NODE_RUNNABLE] = "runnable",
						       [NODE_BLOCKED] = "blocked"};
	const char *state = states[tip->kind];
	const struct node *last = state ? tip->parent : tip;
	const char **names = xcalloc(last->depth, sizeof(*names));

	for (const struct node *node = last; node->parent; node = node->parent)
		names[node->depth - 1] = node->name;
	text_put(out, "{\"type\":\"stack\",\"names\":[");
	for (uint32_t i = 0; i < last->depth; i++) {
		text_put(out, i ? "," : "");
		json_name(out, names[i]);
	}
	text_put(out, "],\"state\":");
	json_name(out, state || !sampled ? state : "running");
	text_put(out, ",\"own_ns\":");
	text_uint(out, tip->own_ns);
	text_char(out, '}');
	free(names);
}

static void render(const struct report *report, const struct node *root, bool sampled)
{
	struct text *out = &report->output->text;

	for (const struct node *node = root; node; node = node_next(node)) {
		if (!node->own_ns)
			continue;
		if (report->config->json) {
			put_json(out, node, sampled);
		} else {
			put_stack(out, node);
			text_uint(out, node->own_ns);
		}
		text_char(out, '\n');
		output_commit(report->output);
	}
	if (report->config->json) {
		report_loss_line(report, out);
	} else if (report_has_losses(report)) {
		/* The format has no comments, but a stack with no weight harms no reader. */
		text_char(out, '[');
		report_losses(report, out);
		text_put(out, "] 0\n");
	}
}

struct sink *folded_create(const struct config *config, struct output *output)
{
	return call_tree_create(config, output, render);
}

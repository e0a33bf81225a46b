/* The call tree as an SVG flame graph, with no script and nothing fetched from elsewhere. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "output/reports/call_tree.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"

/* In pixels. */
#define IMAGE_WIDTH 1200
#define MARGIN 10
#define HEADING_HEIGHT 56
#define ROW_HEIGHT 18
#define CHARACTER_WIDTH 7.3
#define NARROWEST_BOX 0.1

static const struct {
	const char *label;
	uint8_t red, green, blue;
} palette[NODE_KINDS] = {
	[NODE_COMMAND] = {"command", 190, 196, 204},
	[NODE_USER_FRAME] = {"user frame", 232, 200, 96},
	[NODE_KERNEL_FRAME] = {"kernel frame", 128, 180, 226},
	[NODE_PROBE] = {"probe", 136, 200, 124},
	[NODE_SYSCALL] = {"syscall", 232, 128, 88},
};

static void put_xml(struct text *out, const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		if (strchr("<>&\"'", text[i]))
			text_printf(out, "&#%d;", text[i]);
		else
			text_char(out, text[i]);
	}
}

/* The shade follows from the name, so that neighbours differ and a function keeps its colour. */
static void put_rectangle(struct text *out, double x, uint32_t y, double width, enum node_kind kind,
			  const char *name)
{
	unsigned shade = 0;

	for (; *name; name++)
		shade = (shade * 7 + (uint8_t)*name) % 23;
	text_printf(out,
		    "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" "
		    "fill=\"#%02x%02x%02x\"/>",
		    x, y, width, ROW_HEIGHT - 1, palette[kind].red + shade,
		    palette[kind].green + shade, palette[kind].blue + shade);
}

static void put_label(struct text *out, double x, uint32_t y, double width, const char *name)
{
	size_t room = width > 6 ? (size_t)((width - 6) / CHARACTER_WIDTH) : 0;
	size_t len = strlen(name);

	if (len > room && room < 4)
		return;
	text_printf(out, "<text x=\"%.2f\" y=\"%u\">", x + 3, y + 13);
	put_xml(out, name, len > room ? room - 2 : len);
	text_put(out, len > room ? "..</text>" : "</text>");
}

static double share(uint64_t ns, const struct node *root)
{
	return root->total_ns ? MIN((double)ns / (double)root->total_ns, 1.0) : 0;
}

static double pixels(uint64_t ns, const struct node *root)
{
	return share(ns, root) * (IMAGE_WIDTH - 2 * MARGIN);
}

static void put_box(struct text *out, const struct node *node, const struct node *root, double x,
		    uint32_t y)
{
	double width = pixels(node->total_ns, root);

	text_put(out, "<g><title>");
	put_xml(out, node->name, strlen(node->name));
	text_put(out, ": ");
	text_duration(out, node->total_ns);
	text_printf(out, ", %.2f%%</title>", 100 * share(node->total_ns, root));
	put_rectangle(out, x, y, width > 2 ? width - 0.5 : width, node->kind, node->name);
	put_label(out, x, y, width, node->name);
	text_put(out, "</g>\n");
}

static void put_heading(const struct report *report, const struct node *root, uint32_t height)
{
	struct text *out = &report->output->text;
	double x = MARGIN;

	text_printf(out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		    "viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"12\">\n"
		    "<style>g:hover rect { stroke: black }</style>\n"
		    "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
		    "<text x=\"%d\" y=\"20\" font-size=\"15\">Wall time in traced calls: ",
		    IMAGE_WIDTH, height, IMAGE_WIDTH, height, MARGIN);
	text_duration(out, root->total_ns);
	if (report_has_losses(report)) {
		text_put(out, " (incomplete: ");
		report_losses(report, out);
		text_char(out, ')');
	}
	text_put(out, "</text>\n");
	for (enum node_kind kind = 0; kind < NODE_KINDS; kind++) {
		double width = (double)strlen(palette[kind].label) * CHARACTER_WIDTH + 7;

		put_rectangle(out, x, 28, width, kind, "");
		put_label(out, x, 28, width, palette[kind].label);
		x += width + 6;
	}
	text_char(out, '\n');
}

static void render(const struct report *report, const struct node *root)
{
	uint32_t deepest = 0;

	for (const struct node *node = root->first_child; node; node = node_next(node))
		if (pixels(node->total_ns, root) >= NARROWEST_BOX)
			deepest = MAX(deepest, node->depth);
	/* For each depth, the time to the left of its next box. */
	uint64_t *left = xcalloc((size_t)deepest + 2, sizeof(*left));

	put_heading(report, root, HEADING_HEIGHT + (deepest + 1) * ROW_HEIGHT + MARGIN);
	for (const struct node *node = root; node; node = node_next(node)) {
		if (node->depth > deepest)
			continue;
		if (pixels(node->total_ns, root) >= NARROWEST_BOX)
			put_box(&report->output->text, node, root,
				MARGIN + pixels(left[node->depth], root),
				HEADING_HEIGHT + (deepest - node->depth) * ROW_HEIGHT);
		left[node->depth + 1] = left[node->depth];
		left[node->depth] += node->total_ns;
		output_commit(report->output);
	}
	text_put(&report->output->text, "</svg>\n");
	free(left);
}

struct sink *flamegraph_create(const struct config *config, struct output *output)
{
	return call_tree_create(config, output, render);
}

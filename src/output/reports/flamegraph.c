/* The call tree as an SVG flame graph, with its script inside and nothing fetched from elsewhere.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "output/reports/call_tree.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"

/* In pixels. */
#define IMAGE_WIDTH 1200
#define MARGIN 10
#define HEADING_HEIGHT 58
#define FOOTER_HEIGHT 28
#define ROW_HEIGHT 18
#define SEARCH_WIDTH 220
#define CHARACTER_WIDTH 7.3
/* As shares of the width: below these a box has no label, and is left out. */
#define NARROW 0.02
#define NARROWEST 0.00005

static const char *const script[] = {
#include "flamegraph_script.h"
};

/* Warm colours run, and cold ones wait. */
static const struct {
	const char *label;
	uint8_t red, green, blue;
} palette[NODE_KINDS] = {
	[NODE_COMMAND] = {"thread", 226, 208, 176},
	[NODE_USER_FRAME] = {"user code", 232, 200, 96},
	[NODE_KERNEL_FRAME] = {"kernel code", 232, 160, 72},
	[NODE_PROBE] = {"probe", 196, 204, 92},
	[NODE_SYSCALL] = {"syscall", 232, 120, 92},
	[NODE_OFF_CPU] = {"off CPU", 176, 204, 220},
	[NODE_RUNNABLE] = {"waiting for a CPU", 176, 156, 226},
	[NODE_BLOCKED] = {"blocked", 100, 160, 230},
};

static void put_xml(struct text *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("<>&\"'", *text))
			text_printf(out, "&#%d;", *text);
		else
			text_char(out, *text);
	}
}

static double share(uint64_t part, uint64_t whole)
{
	return whole ? MIN((double)part / (double)whole, 1.0) : 0;
}

/*
 * Fills a box from this share of its width on. The shade follows from the name, so that neighbours
 * differ and a function keeps its colour.
 */
static void put_fill(struct text *out, double from, enum node_kind kind, const char *name)
{
	unsigned shade = 0;

	for (; *name && kind < NODE_FIRST_WAIT; name++)
		shade = (shade * 7 + (uint8_t)*name) % 23;
	text_printf(out,
		    "<rect x=\"%.5g%%\" width=\"100%%\" height=\"%d\" fill=\"#%02x%02x%02x\"/>",
		    100 * from, ROW_HEIGHT - 1, palette[kind].red + shade,
		    palette[kind].green + shade, palette[kind].blue + shade);
}

static void put_fills(struct text *out, const struct node *node)
{
	uint64_t left = node->total_ns - node_waiting(node);

	if (left)
		put_fill(out, 0, node->kind, node->name);
	for (enum node_kind kind = NODE_FIRST_WAIT; kind < NODE_KINDS; kind++) {
		if (node->waits_ns[kind - NODE_FIRST_WAIT])
			put_fill(out, share(left, node->total_ns), kind, node->name);
		left += node->waits_ns[kind - NODE_FIRST_WAIT];
	}
}

static void put_parts(struct text *out, const struct node *node)
{
	text_put(out, "running ");
	text_duration(out, node->total_ns - node_waiting(node));
	for (enum node_kind kind = NODE_KINDS; kind-- > NODE_FIRST_WAIT;) {
		if (node->waits_ns[kind - NODE_FIRST_WAIT]) {
			text_printf(out, ", %s ", palette[kind].label);
			text_duration(out, node->waits_ns[kind - NODE_FIRST_WAIT]);
		}
	}
}

/* A box is an <svg> of its own, which clips its label at any zoom. */
static void put_box(struct text *out, const struct node *node, const struct node *root,
		    uint64_t start, uint32_t y)
{
	double width = share(node->total_ns, root->total_ns);

	text_printf(out,
		    "<svg x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%d\"%s data-depth=\"%u\" "
		    "data-start=\"%" PRIu64 "\" data-size=\"%" PRIu64 "\"><title>",
		    100 * share(start, root->total_ns), y, 100 * width, ROW_HEIGHT - 1,
		    width < NARROW ? " class=\"narrow\"" : "", node->depth, start, node->total_ns);
	put_xml(out, node->name);
	text_put(out, ": ");
	text_duration(out, node->total_ns);
	text_printf(out, ", %.2f%%", 100 * width);
	if (node_waiting(node) && node->kind < NODE_FIRST_WAIT) {
		text_put(out, " (");
		put_parts(out, node);
		text_char(out, ')');
	}
	text_put(out, "</title>");
	put_fills(out, node);
	text_put(out, "<text x=\"4\" y=\"13\">");
	put_xml(out, node->name);
	text_printf(out, "</text><path d=\"M0 0v%d\"/></svg>\n", ROW_HEIGHT);
}

static void put_legend(struct text *out, enum node_kind end)
{
	double x = MARGIN;

	for (enum node_kind kind = 0; kind < end; kind++) {
		double width = (double)strlen(palette[kind].label) * CHARACTER_WIDTH + 8;

		x += kind == NODE_FIRST_WAIT ? 24 : 0;
		text_printf(out, "<svg x=\"%.1f\" y=\"30\" width=\"%.1f\">", x, width);
		put_fill(out, 0, kind, "");
		text_printf(out, "<text x=\"4\" y=\"13\">%s</text></svg>\n", palette[kind].label);
		x += width + 6;
	}
}

static void put_heading(const struct report *report, const struct node *root, bool sampled,
			uint32_t height)
{
	struct text *out = &report->output->text;

	text_printf(out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		    "viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"12\">\n"
		    "<style>#graph { cursor: pointer } #graph svg:hover { font-weight: bold } "
		    "path { stroke: white } .narrow text, .narrow path { display: none } "
		    ".caller { opacity: 0.5 } .unmatched { opacity: 0.25 }</style>\n"
		    "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
		    "<text x=\"%d\" y=\"20\" font-size=\"15\">Wall time %s: ",
		    IMAGE_WIDTH, height, IMAGE_WIDTH, height, MARGIN,
		    sampled ? "of all threads" : "in traced calls");
	text_duration(out, root->total_ns);
	if (sampled) {
		text_put(out, "; ");
		put_parts(out, root);
	}
	if (report_has_losses(report)) {
		text_put(out, " (incomplete: ");
		report_losses(report, out);
		text_char(out, ')');
	}
	text_put(out, "</text>\n");
	put_legend(out, sampled ? NODE_KINDS : NODE_FIRST_WAIT);
}

static void put_controls(struct text *out, uint32_t height)
{
	int x = IMAGE_WIDTH - MARGIN - SEARCH_WIDTH;

	text_printf(
		out,
		"<g id=\"controls\" display=\"none\">\n"
		"<text id=\"matched\" x=\"%d\" y=\"43\" text-anchor=\"end\"/>\n"
		"<foreignObject x=\"%d\" y=\"27\" width=\"%d\" height=\"24\">"
		"<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" type=\"search\" "
		"placeholder=\"Search\" style=\"width: 100%%\"/></foreignObject>\n"
		"<text id=\"details\" x=\"%d\" y=\"%u\">"
		"Click a box to zoom. Press / to search, and Esc to see everything again.</text>\n"
		"</g>\n<script><![CDATA[\n",
		x - MARGIN, x, SEARCH_WIDTH, MARGIN, height - MARGIN);
	for (size_t i = 0; i < COUNT_OF(script); i++)
		text_put(out, script[i]);
	text_put(out, "]]></script>\n");
}

static bool is_drawn(const struct node *node, const struct node *root)
{
	return share(node->total_ns, root->total_ns) >= NARROWEST;
}

static void render(const struct report *report, const struct node *root, bool sampled)
{
	struct text *out = &report->output->text;
	uint32_t deepest = 0;

	for (const struct node *node = root->first_child; node; node = node_next(node))
		if (is_drawn(node, root))
			deepest = MAX(deepest, node->depth);
	/* For each depth, the time to the left of its next box. */
	uint64_t *left = xcalloc((size_t)deepest + 2, sizeof(*left));
	uint32_t height = HEADING_HEIGHT + (deepest + 1) * ROW_HEIGHT + FOOTER_HEIGHT;

	put_heading(report, root, sampled, height);
	text_printf(out, "<svg id=\"graph\" x=\"%d\" y=\"%d\" width=\"%d\" data-narrow=\"%g\">\n",
		    MARGIN, HEADING_HEIGHT, IMAGE_WIDTH - 2 * MARGIN, NARROW);
	for (const struct node *node = root; node; node = node_next(node)) {
		if (node->depth > deepest)
			continue;
		if (is_drawn(node, root))
			put_box(out, node, root, left[node->depth],
				(deepest - node->depth) * ROW_HEIGHT);
		left[node->depth + 1] = left[node->depth];
		left[node->depth] += node->total_ns;
		output_commit(report->output);
	}
	text_put(out, "</svg>\n");
	put_controls(out, height);
	text_put(out, "</svg>\n");
	free(left);
}

struct sink *flamegraph_create(const struct config *config, struct output *output)
{
	return call_tree_create(config, output, render);
}

#include "output/reports/call_tree.h"

#include <stdlib.h>

#include "output/reports/wall_time.h"

struct call_tree {
	struct report report;
	struct stack_tree stacks;
	struct wall_time wall;
	bool sampled;
	call_tree_render *render;
};

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	(void)time;
	((struct call_tree *)sink)->sampled |= start->flags & START_SAMPLES;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct call_tree *tree = (struct call_tree *)sink;

	if (tree->sampled)
		wall_time_leave(&tree->wall, call);
	else if (call_own_time(call))
		stack_tree_call(&tree->stacks, call)->own_ns += call_own_time(call);
}

static void on_sample(struct sink *sink, const struct call *sample)
{
	struct call_tree *tree = (struct call_tree *)sink;

	if (tree->sampled)
		wall_time_sample(&tree->wall, sample);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct call_tree *tree = (struct call_tree *)sink;

	if (tree->sampled)
		wall_time_task(&tree->wall, event);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct call_tree *tree = (struct call_tree *)sink;

	wall_time_finish(&tree->wall, time);
	stack_tree_finish(&tree->stacks);
	tree->render(&tree->report, &tree->stacks.root, tree->sampled);
}

static void on_destroy(struct sink *sink)
{
	struct call_tree *tree = (struct call_tree *)sink;

	wall_time_free(&tree->wall);
	stack_tree_free(&tree->stacks);
	free(tree);
}

struct sink *call_tree_create(const struct config *config, struct output *output,
			      call_tree_render *render)
{
	static const struct sink_ops ops = {
		.start = on_start,
		.leave = on_leave,
		.sample = on_sample,
		.task = on_task,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct call_tree *tree = report_alloc(sizeof(*tree), &ops, config, output);

	tree->wall.tree = &tree->stacks;
	tree->render = render;
	return &tree->report.sink;
}

#include "output/reports/function_times.h"

#include <stdlib.h>

#include "output/reports/common.h"

/* Its key is its frames. */
struct waiting_stack {
	struct table_row row;
	uint64_t ns;
};

static void add_to_key(struct text *key, const char *name)
{
	text_put(key, name ? name : "");
	text_char(key, '\0');
}

static struct function_time *function_of(struct function_times *times, const struct frame *frame)
{
	struct function_time *function = map_get(&times->by_frame, (uintptr_t)frame);
	struct text *key = &times->key;

	if (function)
		return function;
	key->len = 0;
	add_to_key(key, frame->function);
	add_to_key(key, frame->interpreted ? frame->file : frame->object);
	text_char(key, (char)(frame->kernel | frame->inlined << 1));
	function = table_row(&times->functions, sizeof(*function), key->data, key->len);
	function->frame = *frame;
	if (frame->interpreted)
		function->frame.object = frame->file;
	map_put(&times->by_frame, (uintptr_t)frame, function);
	return function;
}

static void add_line(struct function_times *times, struct function_time *function,
		     const struct frame *frame, uint64_t ns)
{
	struct text *key = &times->key;

	if (!frame->file || (frame->interpreted && !frame->line))
		return;
	key->len = 0;
	text_add(key, &function, sizeof(function));
	text_add(key, &frame->line, sizeof(frame->line));
	text_put(key, frame->file);
	struct line_time *line = table_row(&times->lines, sizeof(*line), key->data, key->len);

	line->file = frame->file;
	line->line = frame->line;
	line->ns += ns;
	if (!function->hottest || line->ns > function->hottest->ns)
		function->hottest = line;
}

static struct caller_time *add_caller(struct function_times *times, struct caller_time *callee,
				      const struct function_time *function, uint64_t ns)
{
	const void *key[] = {callee, function};
	struct caller_time *caller = table_row(&times->callers, sizeof(*caller), key, sizeof(key));

	caller->function = function;
	caller->callee = callee;
	caller->ns += ns;
	return caller;
}

static void add_stack(struct function_times *times, const struct frame *const *frames, size_t count,
		      uint64_t ns)
{
	struct caller_time *callee = NULL;

	times->stacks++;
	for (size_t i = 0; i < count; i++) {
		struct function_time *function = function_of(times, frames[i]);

		if (function->latest_stack != times->stacks) {
			function->latest_stack = times->stacks;
			function->total_ns += ns;
		}
		if (callee) {
			callee = add_caller(times, callee, function, ns);
		} else if (!frames[i]->inlined || i + 1 == count) {
			function->own_ns += ns;
			function->callers = callee = add_caller(times, NULL, function, ns);
			add_line(times, function, frames[frames[i]->interpreted ? i : 0], ns);
		}
	}
}

void function_times_add(struct function_times *times, const struct call *sample)
{
	static const struct frame nowhere;
	static const struct frame *const no_stack[] = {&nowhere};
	const struct frame *const *frames = sample->frame_count ? sample->frames : no_stack;
	size_t count = sample->frame_count ? sample->frame_count : 1;
	uint64_t ns = sample->period_ns;

	times->samples++;
	times->ns += ns;
	times->cut_ns += sample->frames_cut || sample->frames_broken ? ns : 0;
	for (size_t i = 0; i < count; i++) {
		if (frames[i]->awaits_name) {
			struct waiting_stack *stack =
				table_row(&times->waiting, sizeof(*stack), frames,
					  count * sizeof(const struct frame *));

			stack->ns += ns;
			return;
		}
	}
	add_stack(times, frames, count, ns);
}

static int shortest_first(const void *left, const void *right, const void *context)
{
	(void)context;
	return descending(((const struct caller_time *)right)->ns,
			  ((const struct caller_time *)left)->ns);
}

static int by_own_time(const void *left, const void *right, const void *context)
{
	const struct function_time *a = left;
	const struct function_time *b = right;

	(void)context;
	return a->own_ns == b->own_ns ? descending(a->total_ns, b->total_ns)
				      : descending(a->own_ns, b->own_ns);
}

void **function_times_finish(struct function_times *times)
{
	for (size_t i = 0; i < times->waiting.count; i++) {
		const struct waiting_stack *stack = times->waiting.rows[i];

		add_stack(times, (const void *)stack->row.key,
			  stack->row.key_size / sizeof(const struct frame *), stack->ns);
	}
	void **callers = table_sorted(&times->callers, shortest_first, NULL);

	for (size_t i = 0; callers[i]; i++) {
		struct caller_time *caller = callers[i];

		if (caller->callee) {
			caller->next = caller->callee->first_caller;
			caller->callee->first_caller = caller;
		}
	}
	free(callers);
	return table_sorted(&times->functions, by_own_time, NULL);
}

void function_times_free(struct function_times *times)
{
	table_free(&times->functions);
	table_free(&times->lines);
	table_free(&times->callers);
	table_free(&times->waiting);
	map_free(&times->by_frame, NULL);
	text_free(&times->key);
}

#include "output/levels.h"

/* 1 more than the depth of a call that the sink saw begin; else 0. */
static uint32_t *level_of(struct levels *levels, const struct call *call)
{
	return call_table_item(&levels->table, call, sizeof(uint32_t));
}

const struct call *levels_outer(struct levels *levels, const struct call *call)
{
	const struct call *outer = call->parent;

	while (outer && !*level_of(levels, outer))
		outer = outer->parent;
	return outer;
}

uint32_t levels_depth(struct levels *levels, const struct call *call)
{
	if (!call->parent)
		return 0;
	if (*level_of(levels, call))
		return *level_of(levels, call) - 1;
	const struct call *outer = levels_outer(levels, call);

	return outer ? *level_of(levels, outer) : 0;
}

void levels_enter(struct levels *levels, const struct call *call)
{
	uint32_t depth = levels_depth(levels, call);

	*level_of(levels, call) = depth + 1;
}

void levels_leave(struct levels *levels, const struct call *call)
{
	*level_of(levels, call) = 0;
}

void levels_free(struct levels *levels)
{
	call_table_free(&levels->table);
}

#include "symbols/rule_draft.h"

#include "base/alloc.h"

void rule_add(struct text *steps, enum unwind_action action, uint64_t reg, uint64_t number)
{
	struct unwind_step step = {(int64_t)number,
				   reg < UNWIND_REGISTERS ? action : UNWIND_UNKNOWN, (uint32_t)reg};

	text_add(steps, &step, sizeof(step));
}

struct unwind_rule *rule_finish(struct text *steps, const struct unwind_rule *head)
{
	struct unwind_rule *rule = xcalloc(1, sizeof(*head) + steps->len);

	*rule = *head;
	rule->count = (uint32_t)(steps->len / sizeof(*rule->steps));
	if (steps->len)
		memcpy(rule->steps, steps->data, steps->len);
	text_free(steps);
	return rule;
}

/* Builds a rule of wire/unwind_rule.h in a text that starts empty. */
#pragma once

#include "base/text.h"
#include "wire/unwind_rule.h"

void rule_add(struct text *steps, enum unwind_action action, uint64_t reg, uint64_t number);
/* Frees the steps, and returns the head with them, for the caller to free. */
struct unwind_rule *rule_finish(struct text *steps, const struct unwind_rule *head);
